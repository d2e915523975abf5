"""Fetching as a robot should: by its own name, where robots.txt allows it, and with a pause after each request."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import NamedTuple, Protocol
from urllib.parse import urljoin

from protego import Protego
from urllib3 import BaseHTTPResponse
from urllib3.util import Url

from summarizers.errors import BadInput
from summarizers.io import fetching, limits
from summarizers.io.fetching import REDIRECTS, Request, parse_address
from summarizers.io.http import LONGEST_WAIT, Unreachable, asked_wait, chunks_of, reaching

NAME = "PrivSum"
# In seconds.
PAUSE = 5.0
PAUSE_IF_OVERLOADED = 600
LONGEST_RETRY_AFTER = 30 * 24 * 3600
LONGEST_CRAWL_DELAY = 23 * 3600  # With more, each turn would go to reading robots.txt again.
PATIENCE = 20
ARCHIVE_SECONDS = 3600
ROBOTS_BYTES = 512 * 1024
LONGEST_VALIDATOR = 500


class Disallowed(BadInput):
    pass


class HostIsBusy(Exception):
    """Nothing is wrong, but the visit has to be made so many `seconds` later."""

    def __init__(self, host: str, seconds: float) -> None:
        super().__init__(host)
        self.host, self.seconds = host, seconds


class Hosts(Protocol):
    """What all visitors know of each host, wherever they run."""

    def take_turn(self, host: str, patience: float) -> None:
        """Wait until nobody else uses the host and its pause is over, or raise HostIsBusy."""

    def keep_turn(self, host: str) -> None: ...

    def end_turn(self, host: str) -> None: ...

    def pause(self, host: str, seconds: float) -> None: ...

    def robots(self, origin: str) -> str | None:
        """Return its robots.txt, if that was read within a day."""

    def keep_robots(self, origin: str, text: str) -> None: ...


class Validators(NamedTuple):
    """They hold only for the `url` that gave them, which is where any redirects led."""

    url: str = ""
    etag: str = ""
    modified: str = ""

    def headers_for(self, url: str) -> dict[str, str]:
        asked = {"If-None-Match": self.etag, "If-Modified-Since": self.modified}
        return {name: value for name, value in asked.items() if value and url == self.url}


@dataclass(frozen=True)
class Answer:
    """Its status is 200, or else it `is_unchanged`."""

    url: str
    response: BaseHTTPResponse
    keep_turn: Callable[[], None]

    @property
    def is_unchanged(self) -> bool:
        return self.response.status == 304

    @property
    def is_framed(self) -> bool:
        """Say whether HTTP would show it if the body were cut short."""
        return any(name in self.response.headers for name in ("Content-Length", "Transfer-Encoding"))

    @property
    def validators(self) -> Validators:
        given = (self.response.headers.get(name, "") for name in ("ETag", "Last-Modified"))
        return Validators(self.url, *(one * (one.isprintable() and len(one) < LONGEST_VALIDATOR) for one in given))

    def chunks(self, *, is_archive: bool = False) -> Iterator[bytes]:
        seconds, limit = (
            (ARCHIVE_SECONDS, limits.ARCHIVE_BYTES) if is_archive else (fetching.SECONDS, limits.DOCUMENT_BYTES)
        )
        try:
            with reaching():
                for chunk in chunks_of(self.response, self.url, time.monotonic() + seconds, limit):
                    self.keep_turn()
                    yield chunk
        except Unreachable:
            raise BadInput(f"{self.url} broke off its answer, or took too long over it.") from None


def user_agent() -> str:
    """PRIVSUM_CONTACT tells a host's owner whom to write to."""
    contact = "".join(one for one in os.environ.get("PRIVSUM_CONTACT", "") if " " <= one <= "~" and one not in "()")
    return f"{NAME}/{version('privsum')} (privacy-policy research{'; ' * bool(contact)}{contact})"


class Visitor:
    """A visitor makes the requests of one check. Every one passes the guard of `fetching`."""

    def __init__(self, hosts: Hosts, allowed: Callable[[str], bool] = fetching.is_allowed) -> None:
        self._hosts, self._allowed, self._has_begun = hosts, allowed, False

    @contextmanager
    def open(self, url: str, request: Request | None = None, known: Validators | None = None) -> Iterator[Answer]:
        """Follow redirects, asking each site's robots.txt first. Any failure is a BadInput."""
        request, location = request or Request(), url
        for _ in range(REDIRECTS + 1):
            parts = parse_address(location)
            robots = self._robots(parts)
            if not robots.can_fetch(parts.url, NAME):
                raise Disallowed(f"The site's robots.txt does not allow {NAME} to fetch {location}.")
            conditions = known.headers_for(location) if known else {}
            asked = replace(request, headers={**request.headers, **conditions})
            with self._sent(location, asked, _crawl_delay(robots)) as answer:
                self._has_begun = True
                if following := _redirect(answer):
                    location = following
                    continue
                if answer.response.status != 200 and not (conditions and answer.is_unchanged):
                    raise _refusal(answer)
                yield answer
                return
        raise BadInput(f"{url} redirects more than {REDIRECTS} times.")

    def _robots(self, parts: Url) -> Protego:
        origin = Url(parts.scheme, host=parts.host, port=parts.port).url
        if (text := self._hosts.robots(origin)) is not None:
            return Protego.parse(text)
        text = self._read_robots(f"{origin}/robots.txt")
        self._hosts.keep_robots(origin, text)
        self._hosts.pause(host_of(origin), _crawl_delay(robots := Protego.parse(text)))
        return robots

    def _read_robots(self, url: str) -> str:
        """By RFC 9309, a file that is not there allows everything, and a server's error nothing."""
        location = url
        for hop in range(REDIRECTS + 1):
            with self._sent(location, Request(), 0, is_midway=hop > 0) as answer:
                status, data = answer.response.status, bytearray()
                if following := _redirect(answer):
                    location = following
                    continue
                if 400 <= status < 500 and status not in (408, 429):
                    return ""
                if not 200 <= status < 300:
                    raise BadInput(f"{_refusal(answer)} Nothing is fetched from a site whose rules cannot be read.")
                for chunk in answer.chunks():
                    data += chunk
                    if len(data) > ROBOTS_BYTES:  # Half of a rule could allow more than the whole.
                        del data[data.rfind(b"\n", 0, ROBOTS_BYTES) + 1 :]
                        break
                return data.decode("utf-8-sig", errors="replace").replace("\0", "")
        raise BadInput(f"{url} redirects more than {REDIRECTS} times.")

    @contextmanager
    def _sent(self, url: str, request: Request, delay: float, *, is_midway: bool = False) -> Iterator[Answer]:
        parts, host, pause = parse_address(url), host_of(url), max(PAUSE, delay)
        self._take_turn(host, is_midway or self._has_begun)
        request = replace(request, headers={"User-Agent": user_agent(), **request.headers})
        try:
            with reaching(), fetching.send(parts, request, url, self._allowed) as response:
                pause = max(pause, _asked_pause(response))
                yield Answer(url, response, lambda: self._hosts.keep_turn(host))
        except Unreachable as problem:
            raise BadInput(f"{url} {problem}.") from None
        finally:
            self._hosts.pause(host, pause)
            self._hosts.end_turn(host)

    def _take_turn(self, host: str, is_midway: bool) -> None:
        """A visit that was put off midway would start again, and never get further. So it waits longer, or fails."""
        try:
            self._hosts.take_turn(host, LONGEST_WAIT if is_midway else PATIENCE)
        except HostIsBusy:
            if not is_midway:
                raise
            minutes = LONGEST_WAIT // 60
            raise BadInput(f"This takes another request, and {host} allows none within {minutes} minutes.") from None


def host_of(url: str) -> str:
    return str(parse_address(url).host).rstrip(".")


def _redirect(answer: Answer) -> str:
    if not (location := answer.response.get_redirect_location()):
        return ""
    try:
        return parse_address(urljoin(answer.url, location))._replace(fragment=None).url
    except (ValueError, BadInput):
        raise BadInput(f"{answer.url} redirects to something that is not a web address.") from None


def _crawl_delay(robots: Protego) -> float:
    return min(robots.crawl_delay(NAME) or 0, LONGEST_CRAWL_DELAY)


def _asked_pause(response: BaseHTTPResponse) -> float:
    if response.status < 300:
        return 0
    if (asked := asked_wait(Unreachable("", response))) is not None:
        return min(asked, LONGEST_RETRY_AFTER)
    return PAUSE_IF_OVERLOADED * (response.status in (429, 503))


def _refusal(answer: Answer) -> BadInput:
    minutes = _asked_pause(answer.response) / 60
    wait = f" Its host is left alone for {minutes:,.0f} minutes." * (minutes >= 2)
    return BadInput(f"{answer.url} answered with status {answer.response.status}.{wait}")
