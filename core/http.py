"""The one way to call another server. Its address may have come from anyone, so it is guarded.

A name is resolved once, every answer must be public or in FEEDSITE_PRIVATE_NETWORKS, and the
connection goes to that very address. It is built on `http.client` because only the owner of the
socket can hold a server that drips its answer to one deadline. It uses no proxy, keeps no cookies
and asks for no compression.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from email.message import Message
from functools import cache
from http.client import HTTPConnection, HTTPException, IncompleteRead
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from django.conf import settings
from django.utils.http import parse_http_date_safe
from django.utils.translation import gettext as _

from core.ids import parse_id

MOST_SECONDS = 10.0
MOST_BYTES = 5 * 1024 * 1024
MOST_REDIRECTS = 3
LONGEST_URL = 2000
LONGEST_RETRY_SECONDS = 24 * 3600

PORTS = {"http": 80, "https": 443}
REDIRECTS = (301, 302, 303, 307, 308)
PERMANENT = (301, 308)
# Outside this lie the IPv6 forms that wrap an IPv4 address: mapped, compatible and NAT64.
GLOBAL_UNICAST = ip_network("2000::/3")
# Tunnels and special uses that some versions of Python take for global.
SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


class FetchFailed(Exception):
    """The server did not answer properly. It may later."""


class FetchRefused(FetchFailed):
    """The address or the answer breaks a limit, so trying again will not help."""


@dataclass(frozen=True)
class Response:
    url: str  # after any redirects
    status: int
    headers: Message
    body: bytes
    moved_to: str = ""  # as far as the redirects from the first URL were all permanent

    @property
    def retry_seconds(self) -> int:
        """How long `Retry-After` asks us to wait, up to a day. It may be seconds or a date."""
        asked = str(self.headers.get("Retry-After", "")).strip()
        if (seconds := parse_id(asked)) is None:
            seconds = (parse_http_date_safe(asked) or 0) - int(time.time())
        return max(0, min(seconds, LONGEST_RETRY_SECONDS))


class Target(NamedTuple):
    scheme: str
    host: str
    port: int
    path: str

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == PORTS[self.scheme] else f"{host}:{self.port}"


def get(
    url: str, *, headers: Mapping[str, str] | None = None, seconds: float | None = None
) -> Response:
    """`headers` go to every server that it is redirected to, so they must hold no secret."""
    deadline = time.monotonic() + min(seconds or MOST_SECONDS, MOST_SECONDS)
    moved_to, is_permanent = "", True
    for _hop in range(MOST_REDIRECTS + 1):
        response = _exchange("GET", url, headers or {}, None, deadline)
        if response.status not in REDIRECTS or "Location" not in response.headers:
            return replace(response, moved_to=moved_to)
        try:
            url = urljoin(url, response.headers["Location"])
        except ValueError:
            raise FetchRefused(_("It redirects to something that is not a URL.")) from None
        if is_permanent := is_permanent and response.status in PERMANENT:
            moved_to = url
    raise FetchRefused(_("It redirects more than %(most)s times.") % {"most": MOST_REDIRECTS})


def post(url: str, body: bytes, *, headers: Mapping[str, str]) -> Response:
    """It follows no redirect: what is sent is meant for this server alone."""
    return _exchange("POST", url, headers, body, time.monotonic() + MOST_SECONDS)


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and ip not in GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in SPECIAL)


def in_private_networks(address: str) -> bool:
    """Has the admin listed this IP address in FEEDSITE_PRIVATE_NETWORKS?"""
    ip = ip_address(address)
    # Or a wide IPv6 range would open every IPv4 address too.
    is_mapped = isinstance(ip, IPv6Address) and ip.ipv4_mapped is not None
    return not is_mapped and any(ip in network for network in settings.PRIVATE_NETWORKS)


def parse(url: str) -> Target:
    """Refuses what can be told from the URL alone, without asking anyone."""
    if len(url) > LONGEST_URL:
        raise FetchRefused(
            _("A URL can be at most %(most)s characters.") % {"most": f"{LONGEST_URL:,}"}
        )
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise FetchRefused(_("This is not a URL.")) from None
    if parts.scheme not in PORTS or not host or " " in host or not url.isprintable():
        raise FetchRefused(_("This is not an http or https URL."))
    if parts.username is not None:
        raise FetchRefused(_("A URL cannot hold a name or a password."))
    with suppress(ValueError):  # a name is judged when it has been resolved
        _check_reachable(host)
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    path = quote(path, safe="%/?:@!$&'()*+,;=[]")
    return Target(parts.scheme, host, port or PORTS[parts.scheme], path)


def _check_reachable(address: str) -> None:
    if not (is_public(address) or in_private_networks(address)):
        raise FetchRefused(
            _("Only public addresses, and networks that the admins have listed, can be reached.")
        )


def _exchange(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None, deadline: float
) -> Response:
    target = parse(url)
    own = {
        "Host": target.authority,
        "User-Agent": f"Feedsite/{settings.VERSION} (+{settings.SITE_URL})",
        "Connection": "close",
    }
    try:
        with (
            _connect(target, deadline) as plain,
            _cut_off_at(deadline, plain),
            closing(HTTPConnection(target.host, target.port)) as connection,
        ):
            connection.sock = (
                _tls().wrap_socket(plain, server_hostname=target.host)
                if target.scheme == "https"
                else plain
            )
            connection.request(method, target.path, body, {**headers, **own})
            with connection.getresponse() as answer:
                content = b"" if (answer.length or 0) > MOST_BYTES else answer.read(MOST_BYTES + 1)
                missing = answer.length or 0
                if len(content) + missing > MOST_BYTES:
                    raise FetchRefused(
                        _("The answer is larger than %(most)s MB.") % {"most": MOST_BYTES >> 20}
                    )
                if missing:
                    raise IncompleteRead(content, missing)
    except (OSError, HTTPException, ValueError) as error:
        _time_left(deadline)
        raise FetchFailed(f"{target.host} did not answer properly: {error!r}") from error
    _time_left(deadline)  # an answer that was cut off can look whole
    return Response(url, answer.status, answer.headers, content)


def _time_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise FetchFailed("It took more than the time allowed.")
    return left


def _connect(target: Target, deadline: float) -> socket.socket:
    addresses = _resolve_by(deadline, target.host)
    for address in addresses:
        _check_reachable(address)
    *others, last = addresses[:3]
    for address in others:
        with suppress(OSError):
            return _dial(address, target.port, _time_left(deadline) / 3)
    return _dial(last, target.port, _time_left(deadline))


def _dial(address: str, port: int, seconds: float) -> socket.socket:
    connected = socket.create_connection((address, port), seconds)
    connected.settimeout(MOST_SECONDS)
    return connected


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _resolve_by(deadline: float, host: str) -> list[str]:
    """The system's resolver has no time limit, so it runs in a thread that can be left behind."""
    answer: Future[list[str]] = Future()

    def ask() -> None:
        try:
            answer.set_result(resolve(host))
        except (OSError, ValueError) as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    return answer.result(_time_left(deadline))


@contextmanager
def _cut_off_at(deadline: float, connected: socket.socket) -> Iterator[None]:
    with connected.dup() as handle:  # TLS takes the original over

        def cut_off() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_time_left(deadline), cut_off)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
