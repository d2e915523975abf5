import ipaddress
import os
import socket
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from typing import Any
from urllib.parse import urljoin

import urllib3
from urllib3.exceptions import LocationParseError, ProxyError
from urllib3.util import Url, parse_url

from summarizers.errors import BadInput
from summarizers.io.http import HEADERS, Unreachable, body_of, reaching
from summarizers.io.proxies import proxy_for, through

REDIRECTS = 5
SECONDS = 30
TIMEOUT = urllib3.Timeout(connect=8, read=SECONDS / 2)
NAT64 = ipaddress.ip_network("64:ff9b::/96")


@dataclass(frozen=True)
class Fetched:
    data: bytes
    media_type: str
    encoding: str | None


@dataclass(frozen=True)
class Request:
    """With a `body`, it is a POST."""

    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    timeout: urllib3.Timeout | None = None

    def arguments(self, **headers: str) -> dict[str, Any]:
        return {
            "method": "GET" if self.body is None else "POST",
            "body": self.body,
            "headers": {**HEADERS, **self.headers, **headers},
            "timeout": self.timeout or TIMEOUT,
            "redirect": False,
            "retries": False,
            "preload_content": False,
        }


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        carried = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour
        if carried:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def is_guarded() -> bool:
    return os.environ.get("PRIVSUM_FETCH_PRIVATE") != "1"


def is_allowed(address: str) -> bool:
    return not is_guarded() or is_public(address)


def parse_address(url: str) -> Url:
    try:
        parts = parse_url(url)
    except LocationParseError:
        parts = Url()
    if parts.scheme not in ("http", "https") or not parts.host:
        raise BadInput(f"{url} is not a web address. It should begin with https:// or http://.")
    return parts


def fetch(url: str, allowed: Callable[[str], bool] = is_allowed) -> Fetched:
    """Every hop is resolved once, checked, and then reached at the very address that was checked."""
    deadline = time.monotonic() + SECONDS
    location = url
    for _ in range(REDIRECTS + 1):
        parts = parse_address(location)
        try:
            with reaching(), send(parts, Request(), url, allowed) as response:
                if redirect := response.get_redirect_location():
                    location = urljoin(location, redirect)
                    continue
                if response.status != 200:
                    raise Unreachable(f"answered with status {response.status}")
                return Fetched(body_of(response, url, deadline), *type_of(response))
        except Unreachable as problem:
            why = f"took more than {SECONDS} seconds" if time.monotonic() > deadline else problem
            raise BadInput(f"{url} {why}. Check the address, or save the page and upload it.") from None
    raise BadInput(f"{url} redirects more than {REDIRECTS} times. Save the page and upload it instead.")


def send(parts: Url, request: Request, url: str, allowed: Callable[[str], bool]) -> urllib3.BaseHTTPResponse:
    """Send one request, if its host has no address but allowed ones. A refusal names `url`."""
    proxy = proxy_for(parts)
    if proxy and not is_guarded():
        bare = parts._replace(auth=None, fragment=None).url
        return through(proxy).urlopen(url=bare, **request.arguments())
    addresses = _addresses(parts, url, allowed, is_proxied=bool(proxy))
    # A proxy looks up a plain request's host again, and may be told another address. Only a tunnel goes to ours.
    return _send_to(addresses, parts._replace(scheme="https") if proxy else parts, request, proxy)


def _addresses(parts: Url, url: str, allowed: Callable[[str], bool], *, is_proxied: bool) -> list[str]:
    try:
        found = socket.getaddrinfo(str(parts.host).strip("[]"), None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        remedy = " If only the proxy can look up names, an admin can leave that to it with PRIVSUM_FETCH_PRIVATE=1."
        raise BadInput(
            f"{url}: the host {parts.host} was not found. Check the address and the network.{remedy * is_proxied}"
        ) from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not all(map(allowed, addresses)):
        raise BadInput(f"{url} leads to a private address. An admin can allow that with PRIVSUM_FETCH_PRIVATE=1.")
    return addresses


def _send_to(addresses: list[str], parts: Url, request: Request, proxy: Url | None) -> urllib3.BaseHTTPResponse:
    address, *others = addresses
    named = {"server_hostname": str(parts.host).strip("[]")} if parts.scheme == "https" else {}
    pool = through(proxy, timeout=TIMEOUT).connection_from_host(
        f"[{address}]" if ":" in address else address, parts.port, parts.scheme, pool_kwargs=named
    )
    host = f"{parts.host}:{parts.port}" if parts.port else str(parts.host)
    try:
        return pool.urlopen(url=parts.request_uri, **request.arguments(Host=host))
    except (urllib3.exceptions.ConnectTimeoutError, ProxyError):
        if not others:
            raise
        return _send_to(others[:2], parts, request, proxy)


def type_of(response: urllib3.BaseHTTPResponse) -> tuple[str, str | None]:
    """Return its media type and its encoding."""
    header = Message()
    header["Content-Type"] = response.headers.get("Content-Type", "")
    # Servers call Markdown, and anything they do not know, plain text or bytes: then the name decides.
    vague = header.get_content_type() in ("text/plain", "application/octet-stream")
    return "" if vague else header.get_content_type(), header.get_content_charset()
