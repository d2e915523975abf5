"""An encoder that a site has pre-trained is one model file, which holds the files of a Hugging Face folder."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from summarizers.io import model_files
from summarizers.io.arrays import Arrays, nested, within
from summarizers.io.disk_cache import cache_folder

# A file may come from a stranger, so it holds no path, no code and no pickle.
FILE_NAME = re.compile(r"\w[\w.-]*\.(?:json|txt|model|codes|jinja|safetensors)")


class StoredEncoder(NamedTuple):
    sha256: str
    read: Callable[[], bytes]


# Each looks for an encoder by name. The library knows no site, so a site adds its own when it loads.
FINDERS: list[Callable[[str], StoredEncoder | None]] = []


def may_be_stored(name: str) -> bool:
    return bool(name) and "/" not in name


def stored_encoder(name: str) -> StoredEncoder | None:
    return next(filter(None, (find(name) for find in FINDERS)), None) if may_be_stored(name) else None


def arrays_of(save: Callable[[str], object]) -> Arrays:
    """Return the files that `save` writes into a folder."""
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        save(folder)
        files = (path for path in Path(folder).iterdir() if FILE_NAME.fullmatch(path.name))
        return nested("folder", {path.name: np.fromfile(path, np.uint8) for path in files})


@contextmanager
def as_folder(data: bytes, name: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory(dir=cache_folder(), ignore_cleanup_errors=True) as folder:
        with model_files.unpacked(data, name) as arrays:
            for file, content in within("folder", arrays).items():
                if not FILE_NAME.fullmatch(file):
                    raise ValueError(f"an encoder has no file such as {file}")
                content.tofile(Path(folder, file))
        yield folder


@contextmanager
def located(name: str) -> Iterator[str]:
    """Give what transformers should load. A stored name comes first, so that no folder or upload can take its place."""
    if stored := stored_encoder(name):
        with as_folder(stored.read(), name) as folder:
            yield folder
    else:
        yield name
