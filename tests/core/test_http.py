"""The guarded client. Every URL here leads to the test's own server, or nowhere."""

import time

import pytest

from core import http
from tests.own_server import ADDRESS, own_server

# The server's own address in IPv6 form: were it let through, it would reach only that server.
MAPPED = f"::ffff:{ADDRESS}"


@pytest.fixture
def server(monkeypatch):
    with own_server(monkeypatch) as server:
        yield server


def test_only_public_addresses_count_as_public():
    """This only classifies: nothing is connected to."""
    closed = """127.0.0.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.8
        224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::
        2001::1 fc00::1 fe80::1 fec0::1 ff0e::1"""
    assert [address for address in closed.split() if http.is_public(address)] == []
    assert all(map(http.is_public, ["11.0.0.1", "2a00::1"]))


def test_it_follows_three_redirects_and_no_more(server):
    def answer(request):
        left = int(request.path[1:])
        request.reply(302, Location=f"/{left - 1}") if left else request.reply(200, b"here")

    server.answer = answer
    response = http.get(f"{server.url}/3")
    assert (response.url, response.status, response.body) == (f"{server.url}/0", 200, b"here")
    assert server.requests[0].headers["Host"] == server.url.removeprefix("http://")
    with pytest.raises(http.FetchRefused, match="more than 3"):
        http.get(f"{server.url}/4")
    assert http.post(f"{server.url}/1", b"x", headers={}).status == 302


@pytest.mark.parametrize("host", ["inside.test", "both.test", f"[{MAPPED}]"])
def test_a_redirect_cannot_lead_to_an_address_that_is_not_public(server, host):
    server.names |= {"inside.test": [MAPPED], "both.test": [ADDRESS, MAPPED]}
    inside = f"http://{host}:{server.server_port}/inside"
    server.answer = lambda request: request.reply(302, Location=inside)
    with pytest.raises(http.FetchRefused, match="public"):
        http.get(server.url)
    assert [request.path for request in server.requests] == ["/"]


@pytest.mark.parametrize(
    "url", ["", "ftp://x.test", "http://", "http://[", "http://a:b@x.test", "http://x.test:99999"]
)
def test_a_bad_url_is_refused(server, url):
    with pytest.raises(http.FetchRefused):
        http.get(url)


@pytest.mark.parametrize("declared", [True, False])
def test_an_answer_may_be_five_megabytes(server, declared):
    def answer(request):
        size = http.MOST_BYTES + int(request.path[1:])
        request.reply(200, b"x" * size, **({"Content_Length": size} if declared else {}))

    server.answer = answer
    assert len(http.get(f"{server.url}/0").body) == http.MOST_BYTES
    with pytest.raises(http.FetchRefused, match="5 MB"):
        http.get(f"{server.url}/1")


def test_half_an_answer_is_a_failure(server):
    server.answer = lambda request: request.reply(200, b"half", Content_Length=8)
    with pytest.raises(http.FetchFailed, match="IncompleteRead"):
        http.get(server.url)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nSlow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_cut_off(monkeypatch, tmp_path, start):
    monkeypatch.setattr(http, "MOST_SECONDS", 0.5)
    finished = []

    def drip(request):
        request.wfile.write(start)
        for _ in range(200):
            request.wfile.write(b"x")
            time.sleep(0.05)
        finished.append(request)

    with own_server(monkeypatch, tls_folder=tmp_path) as server:
        server.answer = drip
        with pytest.raises(http.FetchFailed, match="took more than"):
            http.get(server.url)
        assert finished == []


def test_a_slow_resolver_counts_against_the_deadline(server, monkeypatch):
    monkeypatch.setattr(http, "MOST_SECONDS", 0.1)
    monkeypatch.setattr(http, "resolve", lambda host: time.sleep(2) or [ADDRESS])
    with pytest.raises(http.FetchFailed, match="took more than"):
        http.get(server.url)


def test_a_certificate_must_be_for_the_name(monkeypatch, tmp_path):
    with own_server(monkeypatch, tls_folder=tmp_path) as server:
        server.names["other.test"] = [ADDRESS]
        assert http.get(server.url).status == 201
        with pytest.raises(http.FetchFailed, match="mismatch"):
            http.get(f"https://other.test:{server.server_port}")


@pytest.mark.parametrize("is_chunked", [True, False])
def test_an_endless_body_is_refused(server, is_chunked):
    piece = b"x" * 0x10000
    head = b"HTTP/1.1 200 OK\r\n" + b"Transfer-Encoding: chunked\r\n" * is_chunked + b"\r\n"
    finished = []

    def pour(request):
        request.wfile.write(head)
        for _ in range(2000):  # 25 times the limit, and more than any socket buffers
            request.wfile.write(b"10000\r\n%b\r\n" % piece if is_chunked else piece)
        finished.append(request)

    server.answer = pour
    with pytest.raises(http.FetchRefused, match="5 MB"):
        http.get(server.url)
    assert finished == []


def test_a_caller_can_shorten_the_deadline_which_spans_redirects(server):
    server.answer = lambda request: (time.sleep(0.2), request.reply(302, Location="/again"))
    with pytest.raises(http.FetchFailed, match="took more than"):
        http.get(server.url, seconds=0.3)


def test_a_name_is_resolved_once_so_it_cannot_change_after_the_check(server, monkeypatch):
    answers = [[MAPPED], [ADDRESS]]
    monkeypatch.setattr(http, "resolve", lambda host: answers.pop())
    assert (http.get(server.url).status, answers) == (201, [[MAPPED]])


@pytest.mark.parametrize(
    ("statuses", "moved_to"), [((301, 308), "/2"), ((301, 302), "/1"), ((307, 301), "")]
)
def test_a_move_is_permanent_up_to_the_first_redirect_that_is_not(server, statuses, moved_to):
    def answer(request):
        step = int(request.path[1:])
        request.reply((*statuses, 200)[step], Location=f"/{step + 1}")

    server.answer = answer
    assert http.get(f"{server.url}/0").moved_to.removeprefix(server.url) == moved_to
