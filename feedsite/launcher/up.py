"""`feedsite up`: the whole site, as children of one process."""

import http.client
import os
import socket
from contextlib import ExitStack, closing
from pathlib import Path

from feedsite.datadir import DataDir
from feedsite.launcher import processes, static_files, stores
from feedsite.launcher.errors import LaunchError
from feedsite.launcher.locks import Lock, hold
from feedsite.launcher.processes import DJANGO, allow_many_sockets, check_port, run_django
from feedsite.launcher.programs import program
from feedsite.launcher.supervisor import Child, Supervisor

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def up(data: DataDir, *, host: str, port: int, demo: bool) -> None:
    stores.make_folders(data)
    allow_many_sockets()
    with ExitStack() as running:
        with hold(data, Lock.STARTING):
            if not running.enter_context(hold(data, Lock.OWNER, wait=False)):
                raise LaunchError(
                    f"Feedsite or one of its commands is already running on {data.path}."
                )
            check_port(host, port)
            address = _set_environment(data, host, port)
            supervisor = running.enter_context(Supervisor())
            stores.start(supervisor, data)
            run_django("migrate", "--verbosity=0")
        static_files.collect(data)
        if demo:
            run_django("make_demo")

        supervisor.start(*app_children(data, demo=demo))
        supervisor.start(_caddy(data, host, port))
        supervisor.wait_until(lambda: _is_ready(data, host, port), what="The site")
        print(f"Feedsite is running, with its data in {data.path}. Ctrl-C stops it.")
        print(address, flush=True)
        supervisor.keep_running()


def _set_environment(data: DataDir, host: str, port: int) -> str:
    """Tell the children how they are being served, and return the site's address."""
    name = EVERY_ADDRESS.get(host, host)
    own_address = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    address = os.environ.get("FEEDSITE_URL") or own_address
    if host in EVERY_ADDRESS and not os.environ.get("FEEDSITE_URL"):
        print("Other machines cannot sign in until FEEDSITE_URL is the address that they use.")
    data.address_file.write_text(address)
    os.environ["FEEDSITE_BEHIND_PROXY"] = "on"
    return address


def app_children(data: DataDir, *, demo: bool) -> list[Child]:
    web = processes.web(f"--uds={data.socket('web')}")
    sockets = processes.sockets(f"--unix-socket={data.socket('sockets')}")
    children = [
        Child("The web server", web, socket=data.socket("web"), has_children=True),
        Child("The socket server", sockets, socket=data.socket("sockets")),
        Child("The worker", processes.worker("default")),
        Child("The worker for long jobs", processes.worker("long")),
        Child("The worker for calls to other servers", processes.worker("outside")),
        Child("The scheduler", processes.scheduler()),
    ]
    if demo:
        children.append(Child("The demo's tweeters", [*DJANGO, "run_demo"]))
    return children


def _caddy(data: DataDir, host: str, port: int) -> Child:
    config = Path(__file__).with_name("Caddyfile")
    return Child(
        "Caddy",
        [program("caddy"), "run", "--config", config],
        log=data.logs / "caddy.log",
        environment={
            "CADDY_HOST": host,
            "CADDY_PORT": str(port),
            "CADDY_WEB_UPSTREAM": str(data.socket("web")),
            "CADDY_SOCKETS_UPSTREAM": str(data.socket("sockets")),
            "XDG_DATA_HOME": str(data.path),
            "XDG_CONFIG_HOME": str(data.path),
        },
    )


def _is_ready(data: DataDir, host: str, port: int) -> bool:
    site = http.client.HTTPConnection(EVERY_ADDRESS.get(host, host), port, timeout=10)
    try:
        with closing(site), socket.socket(socket.AF_UNIX) as sockets:
            sockets.connect(str(data.socket("sockets")))
            site.request("GET", "/readyz")
            return site.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
