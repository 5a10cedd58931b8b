"""`feedsite up` and `bin/start`, as real processes."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from tests.real_site import CHECKOUT, RealSite, eventually, free_port, only_line


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False
    )
    return bool(state.stdout.strip()) and not state.stdout.strip().startswith("Z")


@pytest.mark.parametrize("spelling", ["--version", "version"])
def test_the_version_is_feedsites_and_heads_the_changelog(spelling):
    newest = re.search(r"^## (\S+)", (CHECKOUT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    with RealSite() as site:
        assert site.manage(spelling) == f"Feedsite {newest}\n"


def test_a_busy_port_gets_one_line():
    with RealSite() as site, socket.create_server(("127.0.0.1", site.port)):
        assert f"port {site.port} of 127.0.0.1: address already in use" in only_line(
            site.run("up", "--port", site.port)
        )


@pytest.mark.parametrize("variable", ["DATABASE_URL", "REDIS_URL"])
def test_an_unreachable_database_gets_one_line_without_its_password(variable):
    scheme = "postgres" if variable == "DATABASE_URL" else "redis"
    with RealSite(**{variable: f"{scheme}://me:hunter2@127.0.0.1:{free_port()}/0"}) as site:
        for command in (["up", "--port", site.port], ["drain"]):
            line = only_line(site.run(*command))
            assert (variable in line, "refused" in line, "hunter2" in line) == (True, True, False)


def without_network(folder):
    """Sends every download to a port of ours on which nothing listens."""
    proxy = f"http://127.0.0.1:{free_port()}"
    proxies = dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), proxy)
    return proxies | {"NO_PROXY": "", "no_proxy": "", "RATTLER_CACHE_DIR": str(folder / "cache")}


def test_a_failed_download_gets_one_line(tmp_path):
    with RealSite(FEEDSITE_PROGRAMS_DIR=str(tmp_path), **without_network(tmp_path)) as site:
        result = site.run("up", "--port", site.port)
    assert result.returncode == 1
    starting, failure = result.stderr.splitlines()
    assert starting.startswith("Downloading")
    assert "could not download PostgreSQL, Valkey and Caddy" in failure


def test_an_old_python_gets_one_line(tmp_path):
    shutil.copytree(CHECKOUT / "bin", tmp_path / "bin")
    old = tmp_path / "old-python"
    old.write_text('#!/bin/sh\n[ "$1" = -V ] && echo Python 3.9.18 || exit 1\n')
    old.chmod(0o755)
    environment = os.environ | {"PYTHON": str(old)}
    result = subprocess.run(
        [tmp_path / "bin/start"], env=environment, capture_output=True, text=True, check=False
    )
    assert re.search(r"Python 3.11 or newer is needed, but .* is Python 3.9.18", only_line(result))


@pytest.mark.slow
def test_data_outlives_stops_of_every_kind_and_a_later_start_needs_no_network(tmp_path):
    follows = tmp_path / "follows.csv"
    follows.write_text("follower,followee\nada,bo\n")
    with RealSite(**without_network(tmp_path)) as site:
        site.manage("import_follows", follows)  # while the site is not running
        tokens = site.tokens("ada", "bo")
        posted = []
        for how, status in [(signal.SIGKILL, -9), (signal.SIGINT, 0), (signal.SIGTERM, 0)]:
            site.start()
            posted.insert(0, site.api(tokens["bo"], "statuses", {"status": how.name})["id"])
            assert list(site.pages(tokens["ada"], "timelines/home")) == [posted]
            children = site.children()
            assert site.stop(how) == status
            eventually(lambda children=children: not any(map(is_alive, children)))
        assert "Traceback" not in site.output()


STOPPED_WHILE_POLLING = """
import os, signal, threading
from feedsite.launcher import cli
from feedsite.launcher.supervisor import Child, Supervisor

class Unlucky:
    lock = threading.Lock()
    release, __enter__, __exit__ = lock.release, lock.__enter__, lock.__exit__

    def acquire(self, blocking):
        is_taken = self.lock.acquire(blocking)
        os.kill(os.getpid(), signal.SIGTERM)
        return is_taken

cli._exit_on_signals(status=0)
with Supervisor() as supervisor:
    supervisor.start(child := Child("A sleeper", ["sleep", "60"]))
    child.process._waitpid_lock = Unlucky()
    supervisor.keep_running()
"""


def test_a_stop_that_arrives_while_a_child_is_polled_does_not_hang():
    command = [sys.executable, "-c", STOPPED_WHILE_POLLING]
    subprocess.run(command, cwd=CHECKOUT, check=True, timeout=8)
