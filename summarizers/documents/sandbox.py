"""Reading untrusted files in a child process, which can run out of time or memory without taking its parent."""

import gc
import multiprocessing
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from summarizers.documents.layout import ocr
from summarizers.documents.readers import read_document
from summarizers.documents.versions import ReadVersion, read_version
from summarizers.errors import BadInput
from summarizers.io.sources import SourceFile
from summarizers.types import Document

SECONDS = 120
MEMORY_BYTES = 4 * 1024**3
SELDOM = (20_000, 10, 10)

Result = TypeVar("Result")


class Exhausted(Exception):
    """The child ran out of time or memory, and is gone."""


class Sandbox:
    """The child is kept between calls, since starting one costs more than reading most documents."""

    def __init__(self) -> None:
        self._child: tuple[BaseProcess, Connection] | None = None

    def read_file(self, file: SourceFile) -> Document:
        return self.read(file.read(), file.name)

    def read(self, data: bytes, name: str, media_type: str = "", encoding: str | None = None) -> Document:
        return self._read(read_document, data, name, media_type, encoding)

    def read_version(self, data: bytes, name: str, media_type: str) -> ReadVersion:
        return self._read(read_version, data, name, media_type)

    def _read(self, read: Callable[..., Result], data: bytes, name: str, *more: Any) -> Result:
        try:
            return self.call(SECONDS, read, data, name, *more)
        except Exhausted:
            raise BadInput(
                f"{name} could not be read within {SECONDS} seconds and the memory allowed. Paste its text instead."
            ) from None

    def call(self, seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
        """The function is one that the child can import by its name."""
        if self._child is None or not self._child[0].is_alive():
            self._child = _start()
        process, pipe = self._child
        answer = None
        try:
            with suppress(EOFError, OSError):
                pipe.send((function, arguments))
                while answer is None and pipe.poll(seconds):
                    answer = pipe.recv()
        finally:
            if answer is None:
                process.kill()
                process.join()
        if answer is None:
            raise Exhausted
        result, error = answer
        if error:
            raise error
        return result


def _start() -> tuple[BaseProcess, Connection]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose end closes the pipe.
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    usual = gc.get_threshold()
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            # A scan has the whole time again for each of its pages.
            ocr.watchers[:] = [partial(pipe.send, None)] if function in (read_document, read_version) else []
            # The collector would keep walking all that is remembered of a history.
            gc.set_threshold(*(SELDOM if function is read_version else usual))
            try:
                pipe.send((function(*arguments), None))
            except BadInput as error:
                pipe.send((None, error))
            except MemoryError:
                return
            except Exception as error:  # A parser's own exception may not survive the pipe.
                pipe.send((None, RuntimeError(f"{function.__name__}: {error!r}")))
