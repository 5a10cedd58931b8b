"""The demo is backed up as it runs, and restored in another folder under an HTTPS name."""

import http.client
import os
import pwd
import signal
import stat
import subprocess
from contextlib import closing, contextmanager
from itertools import takewhile
from types import SimpleNamespace

import psutil
import pytest
from websockets.sync.client import connect

from feedsite.launcher.backups import archive
from feedsite.launcher.programs import program
from feedsite.launcher.supervisor import as_user
from tests.feedsite.on_the_demo.crawl import every_row, everything_seen
from tests.real_site import RealSite, eventually, free_port

SIGN_IN = """
from django.test import Client
from web.auth import TwoFactorAdapter
user = Account.objects.named("demo").get().user
browser = Client()
browser.force_login(user)
print(browser.cookies["sessionid"].value, TwoFactorAdapter().encrypt("a 2FA secret"))
"""
OLD_NIGHTS = ["nightly-20200101T033000Z.zip", "nightly-20200102T033000Z.zip"]


@contextmanager
def standing_still(site):
    """The residents are paused between two of their writes, and no periodic task comes due."""
    residents = site.child("run_demo")
    with site.database() as database:
        put_off = "UPDATE core_taskrun SET queued_at = now() + interval '1 day'"
        eventually(lambda: database.execute(put_off).rowcount)

        def pause():
            os.kill(residents, signal.SIGSTOP)
            writing = "SELECT FROM pg_stat_activity WHERE backend_xid IS NOT NULL"
            return not database.execute(writing).rowcount or os.kill(residents, signal.SIGCONT)

        try:
            eventually(pause)
            site.manage("drain")
            yield database
        finally:
            os.kill(residents, signal.SIGCONT)


@pytest.fixture(scope="module")
def move(site, tmp_path_factory):
    file = tmp_path_factory.mktemp("move") / "site.zip"
    session, secret = site.manage("shell", "-v0", "-c", SIGN_IN).split()
    visitor = {"token": site.tokens("demo")["demo"], "session": session}
    with standing_still(site) as database:
        site.manage("backup", file)
        before = every_row(database), everything_seen(site, **visitor)
    with RealSite(FEEDSITE_BACKUP_AT="03:30", FEEDSITE_BACKUPS_KEPT="2") as new:
        new.manage("restore", file)
        new.data.backups.mkdir()
        for name in [*OLD_NIGHTS, "mine.zip"]:
            (new.data.backups / name).touch()
        http_port = free_port()
        new.start_with_https("--http-port", str(http_port))
        with new.database() as database:
            after = every_row(database), everything_seen(new, **visitor)
        yield SimpleNamespace(
            file=file, new=new, before=before, after=after, secret=secret, port=http_port, **visitor
        )


def difference(name, *values):
    one, other = map(str, values)
    same = sum(1 for _ in takewhile(bool, map(str.__eq__, one, other)))
    start = max(0, same - 40)
    return f"{name}: {one[start : start + 100]} became {other[start : start + 100]}"


def test_every_row_and_everything_that_a_person_sees_is_the_same(move):
    for before, after in zip(move.before, move.after, strict=True):
        assert before.keys() == after.keys()
        changed = [name for name in before if after[name] != before[name]]
        assert not changed, "\n".join(difference(n, before[n], after[n]) for n in changed)
    seen = move.after[1]
    assert len(seen["home"]) > 100
    assert len(seen["files"]) > 20
    assert "Bookmarks" in seen["/bookmarks"][1]  # the browser is still signed in
    assert seen["/api/v1/instance"][0] == seen["/api/v1/notifications"][0] == 200


def test_the_keys_come_along_and_stay_private(move):
    read = f"from web.auth import *; print(TwoFactorAdapter().decrypt({move.secret!r}))"
    assert move.new.manage("shell", "-v0", "-c", read) == "a 2FA secret\n"
    for file in (move.file, move.new.data.path / "secret-key"):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert list(move.file.parent.iterdir()) == [move.file]


def test_the_restored_site_takes_tweets_and_tells_secure_sockets(move):
    new = move.new
    url = f"wss://localhost:{new.port}/ws/live?stream=home"
    cookie = {"Cookie": f"sessionid={move.session}"}
    with connect(url, ssl=new.trust, origin=new.url, additional_headers=cookie, proxy=None) as live:
        live.recv(30)
        tweet = new.api(move.token, "statuses", {"status": "We moved: https://example.org/a"})
        eventually(lambda: tweet["id"] in live.recv(30))
    assert new.api(move.token, "links")[0]["short_url"].startswith(f"{new.url}/l/")
    assert new.api(move.token, "timelines/home")[0]["id"] == tweet["id"]


def test_https_comes_with_hsts_secure_cookies_and_a_clean_check(move):
    headers = move.new.request("/auth/login/").headers
    assert headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "; Secure" in headers["Set-Cookie"]
    assert "no issues (2 silenced)" in move.new.manage("check", "--deploy")


def test_plain_http_only_redirects(move):
    with closing(http.client.HTTPConnection("127.0.0.1", move.port)) as client:
        client.request("GET", "/public?a=1", headers={"X-Forwarded-Proto": "https"})
        response = client.getresponse()
    assert (response.status, response.headers["Location"]) == (308, f"{move.new.url}/public?a=1")


def test_a_forged_address_is_not_believed(move):
    forged = {"X-Forwarded-For": "192.0.2.1"}
    assert move.new.request("/api/v1/timelines/public", headers=forged).status == 200
    assert move.new.store("queue").keys("*rate:anonymous:*") == [b"fs1:rate:anonymous:127.0.0.1"]


def test_a_missed_nightly_backup_is_made_and_only_old_nightly_ones_go(move):
    folder = move.new.data.backups
    eventually(lambda: not (folder / OLD_NIGHTS[0]).exists(), 120)
    mine, older, newest = sorted(folder.iterdir())
    assert (mine.name, older.name) == ("mine.zip", OLD_NIGHTS[1])
    with archive.reading(newest) as (_, manifest):
        assert manifest.address == move.new.url


def test_a_restore_over_a_site_is_refused(move):
    result = move.new.run("restore", move.file)
    assert (result.returncode, "is not empty" in result.stderr) == (1, True)


def test_no_other_user_of_the_machine_gets_into_a_bundled_server(move):
    data = move.new.data
    for folder in (data.postgres_sockets, data.socket("web").parent, data.media, data.logs):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    with move.new.database() as database:
        assert database.execute("SHOW listen_addresses").fetchone() == ("",)
        assert database.execute("SELECT system_user").fetchone()[0].startswith("peer:")
    family = {child.pid for child in psutil.Process(move.new.process.pid).children(recursive=True)}
    listening = {
        tuple(one.laddr) for one in psutil.net_connections() if one.pid in family and not one.raddr
    }
    assert listening == {("127.0.0.1", move.new.port), ("127.0.0.1", move.port)}
    if os.geteuid() == 0:  # then PostgreSQL's folder is this user's
        psql = [program("psql"), data.database_url, "-c", "SELECT"]
        other = as_user(pwd.getpwnam("nobody"))
        refusal = subprocess.run(psql, capture_output=True, text=True, check=False, **other)
        assert "Peer authentication failed" in refusal.stderr
