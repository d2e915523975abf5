from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import fields

from django.db.models import Max, QuerySet

from annotations.corpus.models import Collection, Segmentation, Service
from annotations.labels.models import Alignment, Label, Origin, Placement, Point
from summarizers.corpora import corpus
from summarizers.types import CLASSES, RISKY, Case, Judgement, Scheme, Segment


def placements_in(collection: Collection) -> QuerySet[Placement]:
    return Placement.objects.filter(alignment__in=Alignment.objects.filter(service__collection=collection).current())


def placements_of(service: Service) -> QuerySet[Placement]:
    return Placement.objects.filter(alignment__in=service.alignments.current()).select_related("point").order_by("id")


def cases_in(collection: Collection) -> dict[str, Case]:
    rows = collection.cases.values(*(field.name for field in fields(Case)))
    return {row["key"]: Case(**row) for row in rows}


def as_imported(point: Point) -> corpus.Point:
    return corpus.Point(**{field.name: getattr(point, field.name) for field in fields(corpus.Point)})


def judgements(service: Service, contract: Sequence[Segmentation]) -> dict[int, Judgement]:
    """Each labelled sentence's worst class, by its number in the contract."""
    labels = defaultdict(list)
    for label in Label.objects.filter(placement__alignment__in=service.alignments.current()):
        labels[label.version_id].append(label)
    by_sentence = defaultdict(list)
    first = 0
    for segmentation in contract:
        starts, ends, _ = zip(*segmentation.boundaries, strict=True)
        for label in labels[segmentation.version_id]:
            for number in range(bisect_right(ends, label.start), bisect_left(starts, label.end)):
                by_sentence[first + number].append(label)
        first += segmentation.sentences
    return resolve(by_sentence)


def imported_votes(version_id: int) -> list[Label]:
    """The labels on a version's segments that its latest import brought."""
    labels = Label.objects.filter(version=version_id, batch__published=True)
    latest = labels.aggregate(latest=Max("batch"))["latest"]
    return list(labels.filter(batch=latest).select_related("scheme").order_by("id")) if latest else []


def judged_segments(contract: Sequence[Segmentation]) -> tuple[Scheme | None, list[Segment]]:
    """The contract's segments that have resolved categories, and the scheme of those."""
    scheme, segments = None, []
    for number, segmentation in enumerate(contract):
        labels = imported_votes(segmentation.version_id)
        published = {one.start: (one.part, tuple(one.classes)) for one in labels if one.origin == Origin.PUBLISHED}
        for label in labels:
            if label.origin == Origin.MAJORITY and label.scheme:
                scheme = Scheme(label.scheme.key, label.scheme.title, tuple(label.scheme.classes))
                split = published.get(label.start, ("", ()))
                segments.append(Segment(number, label.start, label.end, tuple(label.classes), *split))
    return scheme, segments


def resolve(by_sentence: Mapping[int, Sequence[Label | Point]]) -> dict[int, Judgement]:
    def judgement(found: Sequence[Label | Point]) -> Judgement:
        risky = {one.case for one in found if one.case and one.classification in RISKY}
        others = {one.case for one in found if one.case} - risky
        return Judgement(
            max((one.classification for one in found), key=CLASSES.index), tuple(sorted(risky)), tuple(sorted(others))
        )

    return {number: judgement(found) for number, found in sorted(by_sentence.items())}
