from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from annotations.corpus.models import PolicyVersion, Segmentation
from annotations.corpus.queries import segments_in
from annotations.datasets.models import Dataset, ReleasedLabels
from summarizers.documents.changes import unchanged, wordings
from summarizers.labels.marks import SpanLabel
from summarizers.labels.resolving import STANDING
from summarizers.types import CLASSES, RISKY, Boundary, Case, Document, Judgement, Scheme, Segment

POLICY = "segmentation__version__policy"


class Resolved(NamedTuple):
    """A resolved label is what a project settled on for a sentence or segment, with the ids of the labels behind it."""

    start: int
    end: int
    classes: Sequence[str]
    cases: Sequence[str]
    note: str
    origin: str
    labels: Sequence[int]


class Voted(NamedTuple):
    """A vote is one person's label on the sentence or segment at `item`."""

    item: Sequence[int]
    start: int
    end: int
    classes: Sequence[str]
    case: str
    origin: str
    author: int | None


class PlainLine(NamedTuple):
    document: int
    start: int
    text: str
    is_placed: bool = True


@dataclass
class Labels:
    """These are one contract's labels. The last three fields are those of FrozenContract.

    `spans` are the labels behind the resolved ones, each after its document's number. They and the origins are
    `hashed` once a project or a file of labels has a say, since they can then change while no resolved label does.
    """

    judgements: dict[int, Judgement] = field(default_factory=dict)
    plain: list[PlainLine] = field(default_factory=list)
    scheme: Scheme | None = None
    segments: list[Segment] = field(default_factory=list)
    origins: dict[int, str] = field(default_factory=dict)
    segment_origins: dict[tuple[int, int, int], str] = field(default_factory=dict)
    spans: list[tuple[int, SpanLabel]] = field(default_factory=list)
    hashed: bool = False
    read: list[list[int]] = field(default_factory=list)
    chosen_by: list[str] = field(default_factory=list)
    suggested_by: list[str] = field(default_factory=list)

    def drop_plain_lines(self, document: int, sentence: Boundary) -> None:
        self.plain = [
            line
            for line in self.plain
            if not (line.is_placed and line.document == document and sentence.start <= line.start < sentence.end)
        ]


class LabelOverlay:
    """An overlay lays projects' labels over imported ones: adjudicated over human over imported. A service that is not
    the dataset's own is `borrowed`, with only the released policies and labels.
    """

    def __init__(self, dataset: Dataset) -> None:
        """Labels are read a policy at a time, when they are asked for."""
        # The ids of each policy's releases, and for each borrowed service the latest released version of each policy.
        self._by_policy, self._lent = defaultdict[int, list[int]](list), defaultdict[int, dict[str, int]](dict)
        self._categories: dict[str, None] = {}
        self.cases: dict[str, Case] = {}
        # The key of each service, by its id.
        self.borrowed: dict[int, str] = {}
        self.lenders: set[int | None] = set()
        owners = (f"{POLICY}__{name}" for name in ("id", "key", "service", "service__key", "service__collection"))
        rows = dataset.releases.order_by("project", "id").values_list(
            "pk", "cases", "scheme_json", "segmentation__version", *owners
        )
        for pk, cases, scheme, version, policy, policy_key, service, key, collection in rows.iterator(chunk_size=50):
            self._by_policy[policy].append(pk)
            self._categories |= dict.fromkeys(scheme["categories"] if scheme else ())
            self.cases |= {case["key"]: Case(**case) for case in cases}
            if collection != dataset.collection_id:
                self._lent[service][policy_key] = max(version, self._lent[service].get(policy_key, 0))
                self.borrowed[service] = key
                self.lenders.add(collection)

    def borrowed_contract(self, service: int) -> list[Segmentation]:
        versions = PolicyVersion.objects.filter(pk__in=self._lent[service].values()).select_related("policy")
        return [one.segmentation() for one in sorted(versions, key=lambda one: one.policy.key)]

    def widened(self, scheme: dict[str, Any] | None) -> dict[str, Any] | None:
        """Return the scheme, with every category that a project's revision of it has added."""
        return scheme and scheme | {"categories": tuple(dict.fromkeys([*scheme["categories"], *self._categories]))}

    def lost_to(self, part: Segmentation, new: Document) -> int:
        """Count the labels on a version that are on words which the new text lacks."""
        text, releases = part.version.text, self._on_policy_of(part)
        return sum(text[one.start : one.end] not in new.text for own in releases for one in _on_version(own, part))

    def _on_policy_of(self, part: Segmentation) -> list[ReleasedLabels]:
        found = ReleasedLabels.objects.filter(pk__in=self._by_policy.get(part.version.policy_id, ()))
        return list(found.select_related("segmentation").defer("cases").order_by("project", "id"))

    def laid_over(self, imported: Labels, parts: Sequence[Segmentation], cases: Mapping[str, Case]) -> Labels:
        by_part = list(map(self._on_policy_of, parts))
        releases = [release for own in by_part for release in own]
        if not releases:
            return imported
        labels = replace(
            imported,
            hashed=True,
            chosen_by=sorted({release.chosen_by for release in releases} - {""}),
            suggested_by=sorted({release.suggested_by for release in releases} - {""}),
        )
        # Reading a policy whole for its categories does not make its risk labels whole, nor the reverse.
        steered = {bool(release.scheme_json) for release in releases if release.chosen_by}
        first = 0
        for document, (part, own) in enumerate(zip(parts, by_part, strict=True)):
            risks = _lay_classes(labels, [one for one in own if not one.scheme_json], part, document, first, cases)
            categories = _lay_categories(labels, [one for one in own if one.scheme_json], part, document)
            read = min((categories if kind else risks for kind in steered), key=len, default=risks | categories)
            labels.spans += [(document, mark) for release in own for mark in _votes_on(release, part)]
            labels.read.append([len(read), part.sentences])
            first += part.sentences
        labels.judgements = dict(sorted(labels.judgements.items()))
        return labels


def _lay_classes(
    labels: Labels,
    releases: Sequence[ReleasedLabels],
    part: Segmentation,
    document: int,
    first: int,
    cases: Mapping[str, Case],
) -> set[int]:
    sentences = part.boundaries
    standing: dict[int, tuple[Any, Resolved]] = {}
    for release in releases:
        for one in _on_version(release, part):
            rank = (STANDING[one.origin], release.project, CLASSES.index(one.classes[0]))
            for number in _covered(sentences, one, or_within=one.classes[0] in RISKY):
                if number not in standing or rank > standing[number][0]:
                    standing[number] = rank, one
    for number, (_, one) in standing.items():
        (classification,), start = one.classes, sentences[number].start
        was, is_risky = labels.judgements.get(first + number), classification in RISKY
        # A label that names no case agrees with the imported cases on its own side, and so keeps them.
        named = tuple(one.cases) or (() if was is None else was.risky_cases if is_risky else was.other_cases)
        labels.judgements[first + number] = Judgement(classification, *((named, ()) if is_risky else ((), named)))
        labels.origins[first + number] = one.origin
        said = one.note.splitlines() or [cases[key].title for key in one.cases if key in cases]
        if said or not is_risky:
            labels.drop_plain_lines(document, sentences[number])
        labels.plain += [PlainLine(document, start, " ".join(text.split())) for text in said if is_risky]
    return set(standing)


def _lay_categories(labels: Labels, releases: Sequence[ReleasedLabels], part: Segmentation, document: int) -> set[int]:
    resolved = [one for release in releases for one in _on_version(release, part)]
    if not resolved:
        return set()
    stored: Any = releases[-1].scheme_json
    labels.scheme = labels.scheme or Scheme(stored["key"], stored["title"], tuple(stored["categories"]))
    segments = {(one.document, one.start, one.end): one for one in labels.segments}
    for one in sorted(resolved, key=lambda one: STANDING[one.origin]):
        place = document, one.start, one.end
        segments[place] = replace(segments.get(place, Segment(*place)), categories=tuple(one.classes))
        labels.segment_origins[place] = one.origin
    labels.segments = [segments[place] for place in sorted(segments)]
    sentences = part.boundaries
    return {number for one in resolved for number in _covered(sentences, one, or_within=False)}


def _covered(sentences: Sequence[Boundary], span: Resolved, *, or_within: bool) -> Iterator[int]:
    """Yield the sentences that the span covers at least half of. Only another splitter's differ from it."""
    first = bisect_right(sentences, span.start, key=lambda one: one.end)
    for number in range(first, bisect_left(sentences, span.end, key=lambda one: one.start)):
        start, end, _ = sentences[number]
        overlap = min(end, span.end) - max(start, span.start)
        if 2 * overlap >= end - start or (or_within and 2 * overlap >= span.end - span.start):
            yield number


def _on_version(release: ReleasedLabels, part: Segmentation) -> list[Resolved]:
    """If the policy has changed since the release, move the labels on what is still there to their new places."""
    resolved = list(map(Resolved._make, release.labels))
    if release.segmentation.version_id == part.version_id:
        return resolved
    places = _new_places(release, part)
    moved = ((one, places.get((one.start, one.end))) for one in resolved)
    return [one._replace(start=place.start, end=place.end) for one, place in moved if place]


def _votes_on(release: ReleasedLabels, part: Segmentation) -> Iterator[SpanLabel]:
    places = None if release.segmentation.version_id == part.version_id else _new_places(release, part)
    for (opens, closes), start, end, classes, case, origin, author in map(Voted._make, release.votes):
        if places is not None:
            if (place := places.get((opens, closes))) is None:
                continue
            start, end = max(start, opens) + place.start - opens, min(min(end, closes) + place.start - opens, place.end)
        label, categories = ("", tuple(classes)) if release.scheme_json else (classes[0], None)
        yield SpanLabel(start, end, label, case, categories, origin, f"user:{author}" if author else "")


def _new_places(release: ReleasedLabels, part: Segmentation) -> dict[tuple[int, int], Boundary]:
    old, new = release.segmentation, part.version.segmentation()
    places: dict[tuple[int, int], Boundary] = {}
    for before, after in ((old.boundaries, new.boundaries), (segments_in(old), segments_in(new))):
        kept = unchanged(wordings(old.version.text, before), wordings(new.version.text, after))
        places |= {before[was][:2]: after[now] for was, now in kept.items()}
    return places
