"""A parcel carries a share to its worker, which may be on a machine that cannot see the job's own files."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.core.files.base import File

from annotations.jobs import uploads
from annotations.jobs.uploads import Source

ABOUT = "about.json"


class Parcel(NamedTuple):
    """`about` is JSON, and `read` gives each of the named contents."""

    about: Any
    names: Iterable[str]
    read: Callable[[str], bytes]


def send(parcel: Parcel) -> Source:
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(ABOUT, json.dumps(parcel.about))
            for name in parcel.names:
                archive.writestr(name, parcel.read(name))
        return uploads.keep(File(file), "a share of the work")


@contextmanager
def received(source: Source) -> Iterator[Parcel]:
    with uploads.on_disk(source) as path, zipfile.ZipFile(path) as archive:
        yield Parcel(json.loads(archive.read(ABOUT)), archive.namelist()[1:], archive.read)
