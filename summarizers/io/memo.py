"""Successive versions of a policy share nearly all their text, so what is worked out from one is kept for the next.

Nothing is kept except while a memo is `in_use`. Whatever goes through it must depend on its key alone.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

CHARACTERS = 12_000_000
# What an entry costs beside its text.
OVERHEAD = 200

Result = TypeVar("Result")

_in_use: ContextVar["Memo | None"] = ContextVar("memo", default=None)


class Memo:
    """It keeps two generations of results. When the newer is full, whatever only the older has is forgotten."""

    def __init__(self, characters: int = CHARACTERS) -> None:
        self.characters, self._used = characters, 0
        self._newer: dict[Hashable, Any] = {}
        self._older: dict[Hashable, Any] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    def recall(self, key: Hashable, size: int, work: Callable[..., Result], *arguments: Any) -> Result:
        """Return the result that is kept for the key, or else do the work. `size` is about that of both."""
        if (result := self._newer.get(key, self)) is not self:
            return result
        if (result := self._older.get(key, self)) is self:
            result = work(*arguments)
        self._used += size + OVERHEAD
        if self._used > self.characters:
            self._older, self._newer, self._used = self._newer, {}, size
        self._newer[key] = result
        return result


def memo_in_use() -> Memo | None:
    return _in_use.get()


def remembered(work: Callable[..., Result]) -> Callable[..., Result]:
    """Decorate a function of a text, whose result nobody changes. Its arguments are given by position."""

    @wraps(work)
    def recalled(text: str, *more: Hashable) -> Result:
        memo = _in_use.get()
        return memo.recall((work, text, *more), 2 * len(text), work, text, *more) if memo else work(text, *more)

    return recalled
