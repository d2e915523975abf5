"""Requests to an OpenAI-compatible endpoint, with time-outs, retries, a cache and a cap."""

import json
import os
import time
from contextlib import closing, suppress
from typing import Any

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader

from summarizers.disk_cache import DiskCache
from summarizers.errors import BadInput
from summarizers.outside.prompts import KEY, PATH, URL, address_of
from summarizers.text import limits
from summarizers.text.decoding import clean
from summarizers.types import Progress, silent

RETRIED = frozenset({408, 409, 429, 500, 502, 503, 504, 529})
TRIES = 5
FIRST_WAIT = 1.0
LONGEST_WAIT = 600
SHOWN_OF_AN_ERROR = 300
SHORTEST_SECRET = 16


class Endpoint:
    """`requests` caps what is sent, retries included. An answer from the cache is free."""

    def __init__(self, url: str, timeout: float, requests: int) -> None:
        usual = os.environ.get(URL, "")
        self.url, self._timeout, self._cap, self._sent = address_of(url or usual), timeout, requests, 0
        # Where the operator has said whose key it is, no other endpoint gets it.
        self._key = os.environ.get(KEY, "").strip() if not usual or address_of(usual) == self.url else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput(f"{KEY} holds a character that no key has. Set it again.")
        self._pool = urllib3.PoolManager(retries=False)

    def ask(self, body: dict[str, Any], progress: Progress = silent) -> str:
        """The raw reply, which is known to hold a message."""
        request = json.dumps(body, sort_keys=True)
        with closing(DiskCache(f"chat:{self.url}")) as cache:
            if stored := cache.get([request]):
                return stored[request].decode()
            reply = self._send(request.encode(), progress)
            message_in(reply, self.url)
            cache.put({request: reply.encode()})
        return reply

    def _send(self, request: bytes, progress: Progress) -> str:
        for attempt in range(1, TRIES + 1):
            if self._sent >= self._cap:
                raise BadInput(
                    f"chat reached its cap of {self._cap:,} requests. The replies so far are cached, so run it again "
                    "to go on, or raise requests=."
                )
            self._sent += 1
            wait = FIRST_WAIT * 2 ** (attempt - 1)
            try:
                response, text = self._post(request)
            except (HTTPError, TimeoutError) as error:
                refused = isinstance(error, urllib3.exceptions.NewConnectionError)
                late = isinstance(error, urllib3.exceptions.TimeoutError | TimeoutError) and not refused
                problem = f"did not answer in {self._timeout:g} seconds" if late else "could not be reached"
            else:
                if response.status == 200:
                    return text
                problem = f"answered {response.status}: {' '.join(text.split())[:SHOWN_OF_AN_ERROR]}"
                if response.status not in RETRIED:
                    remedy = f"Check {KEY} on the worker" if response.status in (401, 403) else "Check url= and model="
                    raise BadInput(f"{self.url} {problem}. {remedy}.")
                wait = _retry_after(response.headers.get("Retry-After", ""), wait)
            if wait > LONGEST_WAIT:
                raise BadInput(f"{self.url} asks for a wait of {wait:,.0f} seconds. Run it again then.")
            if attempt < TRIES:
                _sleep(wait, progress, f"The endpoint {problem}. Trying again")
        raise BadInput(f"After {TRIES} tries, {self.url} {problem}. The replies so far are cached, so run it again.")

    def _post(self, request: bytes) -> tuple[urllib3.BaseHTTPResponse, str]:
        headers = {
            "Content-Type": "application/json",
            **({"Authorization": f"Bearer {self._key}"} if self._key else {}),
        }
        deadline, data = time.monotonic() + self._timeout, bytearray()
        response = self._pool.request(
            "POST",
            self.url + PATH,
            request,
            headers=headers,
            timeout=self._timeout,
            redirect=False,
            preload_content=False,
        )
        with closing(response):
            while part := response.read1(65536, decode_content=True):
                data += part
                limits.check_size("The endpoint's reply", len(data))
                if time.monotonic() > deadline:  # A reply that trickles in never trips the socket's time-out.
                    raise TimeoutError
        text = data.decode(errors="replace").replace("\0", "")
        # Some errors repeat the key. A short one is a local server's placeholder, and may be a word of the summary.
        is_hidden = self._key and (response.status != 200 or len(self._key) >= SHORTEST_SECRET)
        return response, text.replace(self._key, "[key]") if is_hidden else text


def message_in(reply: str, url: str) -> tuple[str, str, str]:
    """Its text, the id of the model that wrote it, and why it ended. A refusal is an empty text."""
    with suppress(ValueError, KeyError, IndexError, TypeError, AttributeError, RecursionError):
        data = json.loads(reply)
        choice = data["choices"][0]
        if isinstance(text := choice["message"]["content"] or "", str):
            model, ending = (
                "".join(filter(str.isprintable, str(name or "")))
                for name in (data.get("model"), choice.get("finish_reason"))
            )
            return clean(text), model, ending
    raise BadInput(f"{url} did not answer as a chat endpoint does: {' '.join(reply.split())[:SHOWN_OF_AN_ERROR]}")


def _retry_after(header: str, otherwise: float) -> float:
    """Seconds, which some endpoints give with a fraction, or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(InvalidHeader):
        return urllib3.Retry(retry_after_max=10**9).parse_retry_after(header)
    return otherwise


def _sleep(seconds: float, progress: Progress, step: str) -> None:
    """In short naps, so that the job can be cancelled."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(0, f"{step} in {left:.0f} s")
        time.sleep(min(1, left))
