import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeVar

from urllib3 import BaseHTTPResponse, Retry, exceptions

from summarizers.io import limits

Result = TypeVar("Result")

HEADERS = {"User-Agent": "PrivSum (privacy-policy research)", "Accept-Language": "en, *;q=0.5"}
LONGEST_WAIT = 600
RETRY = Retry(4, status_forcelist={408, 409, 429, *range(500, 600)}, allowed_methods=None, backoff_factor=1)
CHUNK = 2**16


class Unreachable(Exception):
    """The message says why, in words that follow an address. `response` is the host's, if it answered."""

    def __init__(self, reason: str, response: BaseHTTPResponse | None = None, *, is_final: bool = False) -> None:
        super().__init__(reason)
        self.is_final = is_final or bool(response and not RETRY.is_retry("GET", response.status))
        self.status = response.status if response else 0
        self.headers: Mapping[str, str] = response.headers if response else {}


@contextmanager
def reaching() -> Iterator[None]:
    """Turn a failure of the network into Unreachable, whose `__cause__` it becomes."""
    try:
        yield
    except (exceptions.HTTPError, TimeoutError, ConnectionError) as error:
        cause = (error.reason if isinstance(error, exceptions.MaxRetryError) else None) or error
        if isinstance(cause, exceptions.ProxyError):
            raise Unreachable("could not be reached through the proxy") from cause
        if isinstance(cause, exceptions.SSLError):
            raise Unreachable("has a certificate that cannot be trusted") from cause
        raise Unreachable("did not answer") from cause


def body_of(response: BaseHTTPResponse, name: str, deadline: float) -> bytes:
    return b"".join(chunks_of(response, name, deadline))


def chunks_of(
    response: BaseHTTPResponse, name: str, deadline: float, limit: int = limits.DOCUMENT_BYTES
) -> Iterator[bytes]:
    size = 0
    while chunk := response.read1(CHUNK, decode_content=True):
        size += len(chunk)
        limits.check_size(name, size, limit)
        if time.monotonic() > deadline:  # A reply that trickles in never trips the socket's time-out.
            raise TimeoutError
        yield chunk


def with_retries(
    attempt: Callable[[], Result], say: Callable[[str], None], when_limited: Retry | None = None
) -> Result:
    """Repeat a whole attempt, so that a broken or empty body counts too. `say` hears of each second of waiting."""
    retries = {False: RETRY, True: when_limited or RETRY}
    while True:
        try:
            return attempt()
        except Unreachable as problem:
            kind, asked = bool(when_limited) and problem.status == 429, asked_wait(problem)
            if problem.is_final or retries[kind].total == 0:
                raise
            if asked and asked > LONGEST_WAIT:
                problem.args = (f"asks for a wait of {asked / 60:,.0f} minutes",)
                raise
            retry = retries[kind] = retries[kind].increment()
            usual = retry.get_backoff_time() or retry.backoff_factor
            wait(usual if asked is None else max(asked, usual * kind), f"The host {problem}", say)


def wait(seconds: float, why: str, say: Callable[[str], None]) -> None:
    """`say` is told of each second, and may raise to cancel."""
    while seconds > 0:
        say(f"{why}. Going on in {seconds:.0f} s")
        time.sleep(min(1, seconds))
        seconds -= 1


def asked_wait(problem: Unreachable) -> float | None:
    """Hosts give seconds, a fraction, a date or the time itself, and ToS;DR has a header of its own."""
    header = problem.headers.get("Retry-After") or (problem.status == 429 and problem.headers.get("X-RateLimit-Reset"))
    with suppress(ValueError):
        seconds = float(header or "")
        return max(0, seconds - time.time() if seconds > 10**9 else seconds)
    with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
        return Retry(retry_after_max=10**9).parse_retry_after(header or "")
    return None
