import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from summarizers.io.scratch import Spool, scratch_database
from summarizers.types import Contract, Progress, silent

Hashes = NDArray[np.uint64]

PHRASE_WORDS = 5
SAMPLED_ONE_IN = 8
SHARED = 0.6
FINGERPRINT_SIZE = 64
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
INDEX = """
CREATE INDEX by_hash ON phrases (hash, service);
CREATE TABLE common (hash INTEGER PRIMARY KEY, holders);
INSERT INTO common SELECT hash, count(*) FROM phrases GROUP BY hash HAVING count(*) > 1;
"""
RAREST_FIRST = "SELECT hash FROM common WHERE hash IN (SELECT value FROM json_each(?)) ORDER BY holders"
HOLDERS = "SELECT DISTINCT service FROM phrases WHERE hash IN (SELECT value FROM json_each(?))"


def phrases(contract: Contract) -> Hashes:
    """Return sorted hashes of the contract's five-word phrases. They survive another splitter, and a swapped company
    name.
    """
    tokens = [token for document in contract.documents for token in document.text.casefold().split()]
    codes = {token: hashlib.blake2b(token.encode(), digest_size=8).digest() for token in set(tokens)}
    coded = np.frombuffer(b"".join(map(codes.__getitem__, tokens)), dtype="<u8")
    count = max(0, len(coded) - PHRASE_WORDS + 1)
    hashes = np.zeros(count, dtype=np.uint64)
    for offset in range(PHRASE_WORDS):
        hashes = hashes * MULTIPLIER + coded[offset : offset + count]
    return np.unique(hashes >> np.uint64(16))  # 48 bits fit a JSON number.


def sample(hashes: Hashes) -> Hashes:
    """Return a share of the hashes, chosen by their value so that equal phrases are kept or dropped alike."""
    return hashes[hashes % SAMPLED_ONE_IN == 0]


def fingerprints(contract: Contract) -> list[list[int]]:
    """Return for each document, enough to recognise it by, and too little to recover any of it."""
    return [phrases(Contract((document,)))[:FINGERPRINT_SIZE].tolist() for document in contract.documents]


class Holders:
    """This index says which of many texts have each phrase, so that a text is compared with only a few of them."""

    def __init__(self, texts: Iterable[Hashes | Sequence[int]]) -> None:
        arrays = [np.asarray(hashes, dtype=np.uint64) for hashes in texts]
        hashes = np.concatenate([np.zeros(0, dtype=np.uint64), *arrays])
        order = hashes.argsort()
        self._hashes = hashes[order]
        self._texts = np.repeat(np.arange(len(arrays), dtype=np.int32), list(map(len, arrays)))[order]

    def of_any(self, hashes: Hashes) -> list[int]:
        """Return the numbers of the texts that have any of these phrases."""
        starts, ends = (self._hashes.searchsorted(hashes, side) for side in ("left", "right"))
        runs = [self._texts[starts[at] : ends[at]] for at in np.flatnonzero(ends > starts)]
        return np.unique(np.concatenate(runs)).tolist() if runs else []


def resembles(hashes: Hashes, known: Sequence[int]) -> bool:
    """Say whether most of one text is in the other, judged over the range of hashes that the fingerprint spans."""
    if not known:
        return False
    comparable = (
        hashes[: np.searchsorted(hashes, known[-1], side="right")] if len(known) == FINGERPRINT_SIZE else hashes
    )
    shared = len(set(known).intersection(comparable.tolist()))
    return shared >= SHARED * min(len(known), max(len(comparable), FINGERPRINT_SIZE / 8))


def group_services(
    samples: Iterable[tuple[str, Hashes]], stated: Mapping[str, str], progress: Progress = silent
) -> dict[str, str]:
    """Return each service's group, named after its first member.

    Services are joined by a stated `split_group`, and wherever most of the shorter one's phrases are in the other.
    """
    leader: dict[str, str] = {}

    def find(service: str) -> str:
        while leader[service] != service:
            leader[service] = leader[leader[service]]
            service = leader[service]
        return service

    def join(one: str, other: str) -> None:
        first, second = sorted((find(one), find(other)))
        leader[second] = first

    services: list[str] = []
    texts, first_of_group = Spool[Hashes](), dict[str, str]()
    with scratch_database("CREATE TABLE phrases (hash, service)") as index:
        for number, (service, hashes) in enumerate(samples):
            leader[service] = service
            services.append(service)
            texts.append(hashes)
            index.execute(
                "INSERT INTO phrases SELECT value, ? FROM json_each(?)", [number, json.dumps(hashes.tolist())]
            )
        index.executescript(INDEX)
        for number, (service, hashes) in enumerate(zip(services, texts, strict=True)):
            progress(number / len(services), "Finding services that share their text")
            if group := stated.get(service):
                join(service, first_of_group.setdefault(group, service))
            enough = SHARED * max(3, len(hashes))
            # A text with enough of them has one of the rarest, so those that everyone uses are never looked up.
            common = [phrase for (phrase,) in index.execute(RAREST_FIRST, [json.dumps(hashes.tolist())])]
            for (other,) in index.execute(HOLDERS, [json.dumps(common[: max(0, len(common) - int(enough) + 1)])]):
                if find(services[other]) != find(service) and _count_shared(hashes, texts[other]) >= enough:
                    join(service, services[other])
    return {service: find(service) for service in services}


def _count_shared(one: Hashes, other: Hashes) -> int:
    return int(np.count_nonzero(other.take(other.searchsorted(one), mode="clip") == one))
