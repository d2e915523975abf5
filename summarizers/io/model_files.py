"""A model is one safetensors file, with its card and a checksum. Opening one runs no code."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from summarizers.errors import BadInput
from summarizers.io.arrays import Arrays, text_array, text_of

FORMAT = 1


def pack(card: str, fingerprints: Sequence[Sequence[int]], weights: Arrays) -> bytes:
    arrays = {
        "format": np.array([FORMAT]),
        "card": text_array(card),
        "fingerprints": np.fromiter((code for codes in fingerprints for code in codes), dtype=np.int64),
        "fingerprint_ends": np.cumsum([len(codes) for codes in fingerprints], dtype=np.int64),
        **weights,
    }
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(arrays | {"checksum": text_array(_checksum(arrays))})


@contextmanager
def unpacked(data: bytes, name: str) -> Iterator[Arrays]:
    """The file's arrays. Whatever is then found to be missing or misshapen in them is reported as damage."""
    try:
        arrays = safetensors.numpy.load(data)
        if arrays["format"][0] > FORMAT:
            raise BadInput(f"{name} was made by a newer PrivSum. Upgrade to open it.")
        if text_of(arrays.pop("checksum")) != _checksum(arrays):
            raise ValueError("a changed weight would give wrong scores in silence")
        yield arrays
    except (SafetensorError, KeyError, IndexError, TypeError, ValueError):
        raise BadInput(f"{name} is damaged or is not a PrivSum model. Export or train it again.") from None


def method_in(data: bytes, name: str) -> str:
    with unpacked(data, name) as arrays:
        return json.loads(text_of(arrays["card"]))["method"]


def fingerprints_in(data: bytes, name: str) -> list[list[int]]:
    """Return of its training documents, for the leak guard. Neither the model nor its encoder is loaded."""
    with unpacked(data, name) as arrays:
        return fingerprints_of(arrays)


def fingerprints_of(arrays: Arrays) -> list[list[int]]:
    return [codes.tolist() for codes in np.split(arrays["fingerprints"], arrays["fingerprint_ends"][:-1])]


def _checksum(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(f"{name}{arrays[name].dtype}{arrays[name].shape}".encode() + arrays[name].tobytes())
    return digest.hexdigest()
