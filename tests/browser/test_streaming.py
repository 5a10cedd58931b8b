"""Streams through Caddy and daphne, which the in-process tests leave out."""

import json
import os
import secrets
import signal
import socket
import urllib.request
from contextlib import ExitStack

import pytest

from tests.real_site import eventually

client = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")

UPGRADE = (
    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
)


@pytest.fixture
def token(site):
    name = f"app_{secrets.token_hex(4)}"
    with site.database() as database:
        database.execute("INSERT INTO accounts_account (username) VALUES (%s)", [name])
    return site.tokens(name)[name]


def websocket(site, token):
    url = f"ws://127.0.0.1:{site.port}/api/v1/streaming?stream=user"
    return client.connect(url, subprotocols=[token], proxy=None, max_queue=None)


def test_both_kinds_of_stream_pass_through_the_proxy_at_once(site, token):
    assert site.request("/api/v1/streaming/health").read() == b"OK"
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "gzip"}
    request = urllib.request.Request(f"{site.url}/api/v1/streaming/user", headers=headers)
    with (
        urllib.request.urlopen(request, timeout=10) as events,
        websocket(site, token) as ws,
    ):
        assert ws.subprotocol == token
        assert events.readline() == b":thump\n"
        id = site.api(token, "statuses", {"status": "hello"})["id"]
        assert events.readline() == b"event: update\n"
        assert json.loads(events.readline()[6:])["id"] == id
        assert json.loads(json.loads(ws.recv(10))["payload"])["id"] == id


def test_a_client_that_stops_reading_is_dropped_and_one_that_reads_is_not(site, token):
    def stall(headers):
        # Straight to daphne, so that the proxy's own buffers need not be filled first.
        stalled = stack.enter_context(socket.socket(socket.AF_UNIX))
        stalled.settimeout(10)
        stalled.connect(str(site.data.socket("sockets")))
        path = f"/api/v1/streaming?stream=user&access_token={token}"
        stalled.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
        assert stalled.recv(12) in (b"HTTP/1.1 200", b"HTTP/1.1 101")
        return stalled

    def bytes_until_closed(stalled):
        return sum(map(len, iter(lambda: stalled.recv(1 << 16), b"")))

    with ExitStack() as stack:
        stalled = [stall(""), stall(UPGRADE)]
        reader = stack.enter_context(websocket(site, token))
        # A link counts as 23 characters, and is in a status twice: this makes 2 MB in all.
        tweet = {"status": "https://example.org/" + "a" * 9500, "visibility": "private"}
        ids = {site.api(token, "statuses", tweet)["id"] for _ in range(105)}
        assert {json.loads(json.loads(reader.recv(20))["payload"])["id"] for _ in ids} == ids
        for one in stalled:
            assert bytes_until_closed(one) < 1 << 20


def test_a_token_in_an_address_stays_out_of_the_logs(site, token):
    with site.request(f"/api/v1/streaming/user?access_token={token}") as events:
        events.readline()
        os.kill(site.child("daphne"), signal.SIGKILL)
        log = site.data.logs / "caddy.log"
        eventually(lambda: "/api/v1/streaming/user?" in log.read_text(), 10)
    assert token not in log.read_text() + site.output()
    eventually(lambda: site.request("/api/v1/streaming/health").status == 200)
