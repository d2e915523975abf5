"""This module stores written references, and finds those that a snapshot should hold."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from itertools import count
from typing import Any

from django.db.models import Q, QuerySet

from annotations.corpus.models import Segmentation
from annotations.datasets.models import Dataset, WrittenReference
from summarizers.labels.references import Texts, Written, located
from summarizers.types import Reference

STORED = tuple(field.name for field in fields(Written) if field.compare)
WRITER = "writer-{}"


def references_in(datasets: QuerySet[Dataset]) -> QuerySet[WrittenReference]:
    imported = Q(statement__batch__published=True, service__collection__in=datasets.values("collection"))
    return WrittenReference.objects.filter(imported | Q(dataset__in=datasets))


def as_written(row: WrittenReference) -> Written:
    return Written(**{name: getattr(row, name) for name in STORED})


def as_row(written: Written, **owners: Any) -> WrittenReference:
    return WrittenReference(**{name: getattr(written, name) for name in STORED}, **owners)


def texts_of(parts: Iterable[Segmentation]) -> Texts:
    return {part.version.policy.key: part.version.text for part in parts}


def in_force(by_source: Iterable[Sequence[Written]], texts: Texts) -> list[Reference]:
    """A later source that repeats a reference, as an export does, adds nothing."""
    found: list[Reference] = []
    for own in by_source:
        earlier = {_unsigned(one) for one in found}
        placed = dict.fromkeys(filter(None, (located(one, texts) for one in own)))
        found += [one for one in placed if _unsigned(one) not in earlier]
    return found


class FrozenReferences:
    """People who wrote on this site are numbered as they first appear. An imported author's name is a credit."""

    def __init__(self, dataset: Dataset) -> None:
        self._rows = references_in(Dataset.objects.filter(pk=dataset.pk))
        self._services = set(self._rows.values_list("service", flat=True).distinct())
        self._writers: dict[str, str] = {}
        self._taken = set(self._rows.values_list("author", flat=True).distinct())

    def of(self, service: int, parts: Sequence[Segmentation]) -> list[Reference]:
        if service not in self._services:
            return []
        rows = list(self._rows.filter(service=service).order_by("id"))
        texts, by_source = texts_of(parts), defaultdict[tuple[int | None, int | None], list[Written]](list)
        outdone = [replace(as_written(row), text=row.replaces) for row in rows if row.replaces not in ("", row.text)]
        corrected = set(map(_unsigned, in_force([outdone], texts)))
        for row in sorted(rows, key=lambda row: row.project is not None):
            written = as_written(row)
            if row.project:
                by_source[None, row.project].append(written)
            elif not (corrected and (found := located(written, texts)) and _unsigned(found) in corrected):
                by_source[row.statement_id, None].append(written)
        found_here = in_force(by_source.values(), texts)
        writers = {row.author for row in rows if row.project}
        named = (
            one._replace(author=self._pseudonym(one.author)) if one.author in writers else one for one in found_here
        )
        return sorted(named, key=_order)

    def _pseudonym(self, author: str) -> str:
        if author not in self._writers:
            names = map(WRITER.format, range(1, len(self._taken) + 2))
            self._writers[author] = next(name for name in names if name not in self._taken)
            self._taken.add(self._writers[author])
        return self._writers[author]


def by_item(references: Iterable[Reference], texts: Texts) -> dict[tuple[Any, ...], Reference]:
    """Key each by the words that it summarises and by its author, so that an import can tell what changed."""
    keyed: dict[tuple[Any, ...], Reference] = {}
    for one in sorted(references, key=_order):
        key = "" if one.document is None else list(texts)[one.document]
        item = (key, "" if one.start is None else texts[key][one.start : one.end], one.author)
        number = next(number for number in count() if (*item, number) not in keyed)
        keyed[*item, number] = Reference(one.text, one.author, one.origin)
    return keyed


def _unsigned(reference: Reference) -> Reference:
    return reference._replace(author="", origin="")


def _order(one: Reference) -> tuple[Any, ...]:
    return *(-1 if place is None else place for place in one.item), one.author, one.text, one.origin
