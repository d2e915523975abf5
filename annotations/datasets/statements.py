from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotations.corpus.batches import delete_gradually
from annotations.corpus.models import GIVEN_SEGMENTS, Batch, Collection, Segmentation, Service
from annotations.datasets.models import Statement, StoredLayer, WrittenReference
from annotations.datasets.references import as_row, as_written
from summarizers.corpora.corpus import Point
from summarizers.labels.layers import Layer, Text
from summarizers.labels.marks import SpanLabel
from summarizers.labels.references import Written

# What a service has where no source says otherwise. Without a stated name, it keeps the one that it has.
UNSTATED = {"url": "", "split_group": "", "fold": None, "read_whole": False}
DETAILS = ("name", *UNSTATED)


@dataclass(frozen=True)
class Said:
    """`layers` go by the document's key. `refreshed` and `plain` are those of the corpus's service."""

    details: Mapping[str, Any] = field(default_factory=dict)
    points: Sequence[Point] = ()
    refreshed: Sequence[str] = ()
    layers: Mapping[str, Sequence[Layer]] = field(default_factory=dict)
    references: Sequence[Written] = ()
    plain: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return self == Said()


def statements_in(collection: Collection) -> QuerySet[Statement]:
    return Statement.objects.filter(service__collection=collection, batch__published=True)


def said_of(service: Service) -> dict[str, Said]:
    """Return the statements by their source's key, in the order of their imports."""
    said = {}
    for statement in service.statements.filter(batch__published=True).order_by("id"):
        layers = defaultdict(list)
        for stored in statement.layers.select_related("version__policy").order_by("id"):
            marks = (SpanLabel(*mark) for mark in stored.marks)
            layer = Layer(
                text_in(stored.version.segmentation()),
                tuple(mark if mark.label else mark._replace(categories=tuple(mark.categories or ())) for mark in marks),
                stored.whole,
                tuple(stored.rows),
                stored.settled,
                stored.exported,
            )
            layers[stored.version.policy.key].append(layer)
        points = tuple(Point(**point) for point in statement.points)
        references = tuple(map(as_written, statement.references.order_by("id")))
        said[statement.source] = Said(
            statement.details, points, tuple(statement.refreshed), dict(layers), references, statement.plain
        )
    return said


def text_in(segmentation: Segmentation) -> Text:
    given = Segmentation.objects.filter(version=segmentation.version_id, splitter=GIVEN_SEGMENTS).first()
    return Text(replace(segmentation.document(), segments=given.boundaries if given else ()), segmentation.splitter)


def store_statement(said: Said, source: str, service: Service, batch: Batch, versions: Mapping[str, int]) -> None:
    """The statement's layers lie on `versions`. It replaces the source's earlier one in `put_in_force`."""
    statement = Statement.objects.create(
        service=service,
        batch=batch,
        source=source,
        details=said.details,
        points=list(map(asdict, said.points)),
        refreshed=said.refreshed,
        plain=said.plain,
    )
    WrittenReference.objects.bulk_create(as_row(one, service=service, statement=statement) for one in said.references)
    StoredLayer.objects.bulk_create(
        StoredLayer(
            statement=statement,
            version_id=versions[key],
            marks=layer.marks,
            whole=layer.whole,
            rows=layer.rows,
            settled=layer.settled,
            exported=layer.exported,
        )
        for key, layers in said.layers.items()
        for layer in layers
    )


def put_in_force(batch: Batch, source: str, dropped: Iterable[int]) -> None:
    """`dropped` are the ids of the services of which the source no longer says anything."""
    earlier = Statement.objects.filter(source=source).exclude(batch=batch)
    delete_gradually(earlier.filter(Exists(Statement.objects.filter(batch=batch, service=OuterRef("service")))))
    for service in dropped:
        earlier.filter(service=service).delete()


def points_of(statements: Iterable[Said]) -> list[Point]:
    """A later source's point stands, and takes from an earlier one's the columns that it leaves out."""
    points: dict[object, Point] = {}
    for said in statements:
        own, refreshed = {point.identity: point for point in said.points}, set(said.refreshed)
        points = {key: point for key, point in points.items() if key in own or point.tosdr_id not in refreshed}
        for key, point in own.items():
            stated = {name: value for name, value in asdict(point).items() if value not in ("", None)}
            points[key] = replace(points.get(key, point), **stated)
    return list(points.values())


def details_of(statements: Iterable[Said]) -> dict[str, Any]:
    return UNSTATED | {name: value for said in statements for name, value in said.details.items()}
