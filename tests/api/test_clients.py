"""Real Mastodon clients, unchanged, against a running site on loopback."""

import json
import os
import queue
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.factories import PASSWORD, picture
from tests.real_site import RealSite, eventually

pytestmark = pytest.mark.slow

mastodon = pytest.importorskip("mastodon", reason="Mastodon.py is not installed")
pytest.importorskip("toot", reason="toot is not installed")


@pytest.fixture(scope="module")
def site():
    with RealSite(FEEDSITE_RATE_LIMITS="off") as site:
        yield site.start()


def new_app(site):
    """It refuses any call that the version which the site claims would not have."""
    id, secret = mastodon.Mastodon.create_app("Test", api_base_url=site.url)
    return mastodon.Mastodon(
        id, secret, api_base_url=site.url, version_check_mode="created", request_timeout=60
    )


def join(site, name):
    app = new_app(site)
    app.create_account(name, PASSWORD, f"{name}@example.org", agreement=True)
    return app


@contextmanager
def streamed_to(app):
    arrived = queue.Queue()
    listener = mastodon.CallbackStreamListener(update_handler=arrived.put)
    stream = app.stream_user(listener, run_async=True, reconnect_async=False)
    try:
        eventually(stream.is_receiving)
        yield arrived
    finally:
        stream.close()


def test_mastodon_py(site):
    join(site, "ana")
    ana, ben = new_app(site), join(site, "ben")
    code = site.consent(ana.auth_request_url(allow_http=True), "ana", PASSWORD)
    ana.log_in(code=code, allow_http=True)
    assert (ana.me().acct, ana.app_verify_credentials().name) == ("ana", "Test")
    assert ana.instance().configuration.statuses.max_characters == 280
    assert ana.instance_nodeinfo().software.name == "feedsite"
    [found] = ana.account_search("be")
    assert ana.account_follow(found).following

    upload = ana.media_post(picture().read(), "image/jpeg", description="Teal")
    photo = ana.status_post("Look", media_ids=[upload])
    [attached] = ben.status(photo).media_attachments
    assert (attached.description, site.request(attached.url).status) == ("Teal", 200)

    posted = [photo, *(ben.status_post(f"Number {n}") for n in range(6))]
    pages = [ana.timeline_home(limit=3)]
    while page := ana.fetch_next(pages[-1]):
        pages.append(page)
    assert [len(page) for page in pages] == [3, 3, 1]
    assert [status.id for page in pages for status in page] == [one.id for one in posted[::-1]]

    reply = ben.status_reply(photo, "Lovely")
    assert [status.id for status in ana.status_context(photo).descendants] == [reply.id]
    assert ben.status_favourite(photo).favourites_count == 1
    poll = ana.status_post("Which?", poll=ana.make_poll(["Tea", "Coffee"], 600)).poll
    ben.poll_vote(poll, 1)
    assert [option.votes_count for option in ana.poll(poll).options] == [0, 1]
    eventually(lambda: len(ana.notifications()) == 2)
    assert {(one.type, one.status.id) for one in ana.notifications()} == {
        ("mention", reply.id),
        ("favourite", photo.id),
    }

    site.manage("drain")
    with streamed_to(ana) as arrived:
        live = ben.status_post("Live")
        assert arrived.get(timeout=30).id == live.id

    token = ana.access_token
    ana.revoke_access_token(allow_http=True)
    assert site.request("/api/v1/timelines/home", token=token).status == 401


class Toot:
    def __init__(self, home):
        self.command = [sys.executable, "-m", "toot", "--no-color"]
        self.environment = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONUNBUFFERED": "1"}
        self.environment["LINES"] = "1000"  # or its pager would wait for a key

    def start(self, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **pipes)

    def __call__(self, *arguments):
        with self.start(*arguments) as process:
            output, _ = process.communicate(timeout=60)
        assert process.returncode == 0, output
        return output

    def log_in(self, site, username):
        with self.start("login", "--instance", site.url) as process:
            url = next(line for line in process.stdout if line.startswith(site.url)).strip()
            code = site.consent(url, username, PASSWORD)
            output, _ = process.communicate(f"n\n{code}\n", timeout=60)
        assert "Successfully logged in" in output


def test_toot(site, tmp_path):
    join(site, "cy")
    toot, dee = Toot(tmp_path), join(site, "dee")
    toot.log_in(site, "cy")
    assert "now following dee" in toot("follow", "dee")

    (tmp_path / "teal.jpg").write_bytes(picture().read())
    posted = toot("post", "Look", "--media", tmp_path / "teal.jpg", "--description", "Teal")
    [photo] = dee.search(re.search(r"http://\S+", posted)[0]).statuses
    assert photo.media_attachments[0].description == "Teal"

    numbered = [dee.status_post(f"Number {n}") for n in range(4)]
    shown = toot("timelines", "home", "--limit", 2)
    assert re.findall(r"Number \d|Look", shown) == [
        "Number 3",
        "Number 2",
        "Number 1",
        "Number 0",
        "Look",
    ]

    reply = json.loads(toot("post", "@dee Indeed", "--reply-to", numbered[0].id, "--json"))
    assert reply["in_reply_to_id"] == numbered[0].id
    toot("favourite", numbered[0].url)
    assert dee.status(numbered[0]).favourites_count == 1
    poll = dee.status_post("Which?", poll=dee.make_poll(["Tea", "Coffee"], 600)).poll
    toot("polls", "vote", poll.id, 1)
    assert [option.votes_count for option in dee.poll(poll).options] == [0, 1]

    dee.status_favourite(photo)
    eventually(lambda: "@dee favourited your status" in toot("notifications"))
