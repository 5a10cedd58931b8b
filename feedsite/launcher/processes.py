"""The command line of each kind of process, for `feedsite up` and `feedsite run` alike."""

import os
import resource
import socket
import subprocess
import sys
from contextlib import suppress

from feedsite.launcher.errors import LaunchError

PYTHON = [sys.executable, "-P", "-u", "-m"]
DJANGO = [*PYTHON, "django"]
QUEUES = ("default", "long", "outside")
MOST_PROCESSES = 64  # of one kind


def web(*flags: str) -> list[str]:
    workers = number("FEEDSITE_WEB_WORKERS", default=min(cores(), 8))
    return [*PYTHON, "feedsite.launcher.web_server", f"--workers={workers}", *flags]


def sockets(*flags: str) -> list[str]:
    quiet_and_patient = ["--verbosity=0", "--websocket_timeout=-1"]
    return [*PYTHON, "daphne", *flags, *quiet_and_patient, "feedsite.asgi:application"]


def worker(*queues: str) -> list[str]:
    return [*DJANGO, "rqworker", "--verbosity=0", *queues]


def scheduler() -> list[str]:
    return [*DJANGO, "run_scheduler"]


def cores() -> int:
    """Those that we may use, which can be fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def number(variable: str, *, default: int, least: int = 1, most: int = MOST_PROCESSES) -> int:
    text = os.environ.get(variable) or str(default)
    if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
        raise LaunchError(f"{variable} must be a number from {least} to {most}, not {text}.")
    return int(text)


def run_django(*arguments: str) -> None:
    """Run a management command, which says for itself what is wrong if it fails."""
    if status := subprocess.run([*DJANGO, *arguments], check=False).returncode:
        sys.exit(status)


def allow_many_sockets() -> None:
    """Each open page is a file to the socket server, and the usual limit is 1,024."""
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower ceiling than it reports
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, min(most, 65_536)), most))


def check_port(host: str, port: int, *, flag: str = "--port") -> None:
    # Caddy and granian bind with SO_REUSEPORT, and would share a port without a word.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise LaunchError(
            f"cannot listen on port {port} of {host}: {cause.lower()}. Choose another with {flag}."
        ) from error
