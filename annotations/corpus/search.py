"""A phrase is found in a policy's service name, title or text, in any letter case and typography."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.db.models.functions import Collate
from django.db.models.lookups import IContains, IRegex, Lookup

from annotations.corpus import trigram_index
from annotations.corpus.models import Policy, Service

SNIPPET_REACH = 90
READ_AT_ONCE = 50
# A keyboard has the first of each, and a published text often another.
ALIKE = ("'‘’ʼ´`′", '"“”„«»″', "-‐‑‒–—−")
MARK = re.compile(f"[{re.escape(''.join(ALIKE))}]")
INDEXED = (
    "SELECT id FROM corpus_policyversion WHERE privsum_search_terms(text, true) @> privsum_search_terms(%s, false)"
)


class Snippet(NamedTuple):
    before: str
    found: str
    after: str
    start: int


def with_phrase(policies: QuerySet[Policy], phrase: str) -> QuerySet[Policy]:
    return _candidates(policies, phrase).filter(has(phrase, "service__name", "title", "current__text"))


def matching_ids(policies: QuerySet[Policy], phrase: str) -> Iterator[int]:
    """Texts are read in order and only as far as the caller goes, which a sorted query would not allow."""
    ids = list(_candidates(policies, phrase).values_list("pk", flat=True))
    matches = Policy.objects.filter(has(phrase, "service__name", "title", "current__text"))
    for at in range(0, len(ids), READ_AT_ONCE):
        some = ids[at : at + READ_AT_ONCE]
        yield from sorted(matches.filter(pk__in=some).values_list("pk", flat=True), key=some.index)


def snippets(ids: list[int], phrase: str) -> dict[int, Snippet | None]:
    """Return the snippets by policy. Only a few texts are in memory at once."""
    texts = Policy.objects.filter(pk__in=ids).values_list("pk", "current__text")
    return {pk: _snippet(text, phrase) for pk, text in texts.iterator(4)}


def _snippet(text: str, phrase: str) -> Snippet | None:
    match = re.search(_pattern(phrase), text, re.IGNORECASE)
    if match is None:
        return None
    before = text[max(0, match.start() - SNIPPET_REACH) : match.start()]
    after = text[match.end() : match.end() + SNIPPET_REACH]
    return Snippet(re.sub(r"^\S*\s", "", before), match[0], re.sub(r"\s\S*$", "", after), match.start())


def _candidates(policies: QuerySet[Policy], phrase: str) -> QuerySet[Policy]:
    """Return all the policies that have the phrase, and those others that the index cannot rule out."""
    run = _longest_run(phrase)
    if connection.vendor == "postgresql":
        indexed = RawSQL(INDEXED, [run])
    elif (query := trigram_index.query_for(run)) and trigram_index.is_ready():
        indexed = RawSQL(trigram_index.MATCHING, [query])
    else:
        return policies
    named = Q(service__in=Service.objects.filter(_contains(run, ["name"])))
    return policies.filter(named | _contains(run, ["title"]) | Q(current__in=indexed))


def has(phrase: str, *fields: str) -> Q:
    """Match like `icontains`, in any script and on either database, and with any shape of quote or dash."""
    if not MARK.search(phrase):
        return _contains(_longest_run(phrase), fields)
    return _contains(_longest_run(phrase), fields) & _any(IRegex(F(one), _pattern(phrase)) for one in fields)


def _longest_run(phrase: str) -> str:
    """Return the longest part of the phrase that a text must have letter for letter."""
    return max(MARK.split(unicodedata.normalize("NFC", phrase)), key=len)


def _pattern(phrase: str) -> str:
    shapes = {mark: f"[{marks}]" for marks in ALIKE for mark in marks}
    return "".join(shapes.get(one) or re.escape(one) for one in unicodedata.normalize("NFC", phrase))


def _contains(phrase: str, fields: Iterable[str]) -> Q:
    if connection.vendor == "postgresql":
        # Folding ASCII alone is several times as fast.
        return _any(IContains(Collate(one, "C") if phrase.isascii() else F(one), phrase) for one in fields)
    # SQLite folds the case of ASCII letters only.
    return _any(IContains(F(one), phrase) if phrase.isascii() else IRegex(F(one), re.escape(phrase)) for one in fields)


def _any(conditions: Iterable[Lookup]) -> Q:
    return Q(*conditions, _connector=Q.OR)
