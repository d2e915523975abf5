"""Search on SQLite, with its index and without, over ToS;DR's policies."""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import Figure, seconds, speed_up
from benchmarks.policies import texts
from privsum_platform.startup import open_site

PHRASES = {
    "rare words": (["biometric", "geofencing", "neurological", "zebrafish", "Datenübermittlung"], 5),
    "phrases of common words": (["train our models", "facial recognition", "we do not sell", "class action waiver"], 1),
    "words that most policies have": (["cookies", "information", "third part"], 0.8),
}


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(PRIVSUM_HOME=home, DATABASE_URL="")
        open_site()
        yield from _measured()


def _measured() -> Iterator[Figure]:
    from annotations.corpus import trigram_index

    trigram_index.drop()
    size, storing = _store()
    before = _bytes_used()
    plain = {kind: _searched(phrases) for kind, (phrases, _) in PHRASES.items()}
    updating = _made_current(is_indexed=False)
    building = _made_current(is_indexed=True) - updating
    differing = 0
    for kind, (phrases, target) in PHRASES.items():
        taken, found = _searched(phrases)
        differing += found != plain[kind][1]
        yield speed_up(f"Finding every match of {kind}", plain[kind][0], taken, at_least=target)
    yield Figure("Kinds of phrase whose results differ", differing, "", at_most=0)
    detail = f"({size / 2**20:,.0f} MB of text)"
    yield Figure("The index, against its texts", (_bytes_used() - before) / size, "times", at_most=0.2, detail=detail)
    yield Figure("Indexing the texts, against reading and storing them", building / storing, "times", at_most=0.15)


def _store() -> tuple[int, float]:
    """Return the texts' size, and the processor time."""
    from annotations.corpus.actions import add_document
    from summarizers.documents.readers import read_document

    size, start = 0, time.process_time()
    for number, text in enumerate(texts()):
        document = read_document(text.encode(), "policy.txt")
        add_document(document, "", service=f"Service {number}", title="Policy", service_is_known=True)
        size += len(document.text.encode())
    return size, time.process_time() - start


def _made_current(*, is_indexed: bool) -> float:
    """Return the processor time of making each version current again, in a transaction of its own as in an import."""
    from annotations.corpus import trigram_index
    from annotations.corpus.models import Policy

    currents = list(Policy.objects.values_list("pk", "current"))
    Policy.objects.update(current=None)
    if is_indexed:
        trigram_index.build()
    start = time.process_time()
    for pk, current in currents:
        Policy.objects.filter(pk=pk).update(current=current)
    return time.process_time() - start


def _searched(phrases: list[str]) -> tuple[float, list[list[int]]]:
    from annotations.corpus.queries import listed_policies
    from annotations.corpus.search import matching_ids

    def find(phrases: list[str]) -> list[list[int]]:
        return [list(matching_ids(listed_policies(), phrase)) for phrase in phrases]

    return seconds(partial(find, phrases), 9, time.process_time), find(phrases)


def _bytes_used() -> int:
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return cursor.fetchone()[0]
