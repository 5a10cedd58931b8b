"""What `feedsite up --demo` says, serves and keeps running."""

import os
import re
import signal

import pytest

from tests.real_site import eventually, free_port, only_line


def test_it_ends_by_printing_a_sign_in_and_the_address(site):
    assert site.first_words.splitlines()[-1] == site.url
    assert re.search(r"username demo, password \S{16}", site.first_words)


def test_pages_static_files_and_pictures_are_served(site):
    page = site.request("/").read().decode()
    files = re.findall(r'(?:src|href)="(/(?:static|media)/[^"]+)"', page)
    assert {file.rpartition(".")[2] for file in files} == {"svg", "png", "css", "js", "webp"}
    for file in files:
        # An attachment dies with its tweet, so only the rest may be kept for good.
        is_lasting = file.startswith(("/static/", "/media/public/"))
        kept = "immutable" if is_lasting else "private, max-age=3600"
        assert kept in site.request(file).headers["Cache-Control"]
    for hidden in (
        "/media/public/",
        "/media/public/%2e%2e/%2e%2e/secret-key",
        "/static/../secret-key",
    ):
        assert site.request(hidden).status in (400, 404)


def test_an_oversized_body_is_refused_in_words(site):
    token = site.tokens("demo")["demo"]
    response = site.request("/api/v1/statuses", {"status": "x" * 1_500_000}, token=token)
    assert (response.status, b"1 MB" in response.read()) == (413, True)


def test_residents_keep_tweeting(site):
    # The other tests post as `demo`.
    since = """SELECT FROM tweets_tweet tweet JOIN accounts_account author ON author.id = author_id
               WHERE tweet.id > %s AND username <> 'demo'"""
    with site.database() as database:
        eventually(lambda: database.execute(since, [site.started_at_id]).rowcount, 120)


def test_a_second_start_on_the_same_data_is_refused(site):
    assert "already running" in only_line(site.run("up", "--port", free_port()))


@pytest.mark.parametrize("child", ["web_server", "daphne", "rqworker.*default", "caddy"])
def test_a_child_that_dies_is_restarted(site, child):
    pid = site.child(child)
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: site.child(child) not in (pid, None))
    eventually(site.is_ready)
