from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from summarizers.corpora.credits import Credit
from summarizers.documents.readers import FORMATS, is_document
from summarizers.errors import BadInput, listed
from summarizers.io.names import key_of, title_of
from summarizers.io.sources import SourceFile
from summarizers.labels.marks import Marked
from summarizers.labels.references import Written
from summarizers.types import CLASSES, Case, Document, Scheme


@dataclass(frozen=True)
class Point:
    quote: str
    classification: str
    case: str = ""
    document: str = ""
    title: str = ""
    description: str = ""
    source: str = ""
    tosdr_id: str = ""
    # Set where the source says which of the service's sentences this is, so that nothing need be aligned.
    sentence: int | None = None

    @property
    def identity(self) -> tuple[str, str, int | None]:
        """Within a service, two points with the same quote and case are the same point."""
        return " ".join(self.quote.split()), self.case, self.sentence


@dataclass(frozen=True, order=True)
class Vote:
    """A vote is the categories that a segment was given: by one annotator, by their majority, or in a published split's
    part.
    """

    segment: int
    categories: tuple[str, ...]
    annotator: str = ""
    part: str = ""


@dataclass(frozen=True)
class ReferenceRow:
    """A row's reference has its source as its `clause`, until it is known whether the dataset has that text."""

    written: Written
    id: str = ""
    service: str = ""
    group: str = ""
    fold: int | None = None


@dataclass
class Service:
    """`name`, `url` and `split_group` are empty where the source does not state them."""

    key: str
    folder: str
    name: str = ""
    url: str = ""
    split_group: str = ""
    fold: int | None = None
    # Whether its labellers read all of it, so that a sentence without a point is known to be neutral.
    read_whole: bool | None = None
    documents: dict[str, SourceFile] = field(default_factory=dict)
    points: dict[tuple[str, str, int | None], Point] = field(default_factory=dict)
    # On the segments of its one document.
    votes: list[Vote] = field(default_factory=list)
    marked: dict[str, list[Marked]] = field(default_factory=dict)
    # ToS;DR's ids of the points whose present state this is, so that stored ones with those ids give way.
    refreshed: set[str] = field(default_factory=set)
    references: list[Written] = field(default_factory=list)
    # An export's plain-English `lines` and `other_cases`, and the hash of the labels that they are `of`.
    plain: dict[str, Any] = field(default_factory=dict)


@dataclass
class Corpus:
    services: MutableMapping[str, Service] = field(default_factory=dict)
    cases: dict[str, Case] = field(default_factory=dict)
    points_only_cases: dict[str, Case] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    credits: list[Credit] = field(default_factory=list)
    # Its documents have a sentence on each line, and keep those boundaries.
    presplit: bool = False
    # The categories of its votes, and how to read a document that comes cut into segments.
    scheme: Scheme | None = None
    read: Callable[[SourceFile], Document] | None = None
    # It was crawled, so a document that cannot be read is to be expected, and is skipped.
    crawled: bool = False
    # The services that the dataset it was exported from had locked away.
    locked: set[str] = field(default_factory=set)
    references: list[ReferenceRow] = field(default_factory=list)

    @property
    def has_labels(self) -> bool:
        return any(service.points or service.votes or service.references for service in self.services.values())

    def service(self, name: str) -> Service:
        key = key_of(name)
        return self.services.get(key) or self.services.setdefault(key, Service(key, title_of(name)))

    def add_point(self, service: Service, point: Point) -> Point | None:
        """Add from a source that its user cannot mend. Of two that are the same point, return the milder,
        which goes.
        """
        earlier = service.points.get(point.identity)
        if earlier is None or CLASSES.index(point.classification) > CLASSES.index(earlier.classification):
            service.points[point.identity] = point
            return earlier
        return point

    def add_document(self, service: str, file: SourceFile, title: str) -> None:
        documents = self.service(service).documents
        if other := documents.get(key_of(title)):
            raise BadInput(f"{file.name} and {other.name} would be the same policy. Rename or remove one.")
        documents[key_of(title)] = file


class Skipped:
    def __init__(self) -> None:
        self._places: dict[str, list[str]] = {}

    def add(self, reason: str, place: str) -> None:
        self._places.setdefault(reason, []).append(place)

    def notes(self) -> list[str]:
        return [f"{reason} ({len(places):,}): {listed(places, 5)}." for reason, places in self._places.items()]


def read_loose_documents(files: Sequence[SourceFile], services: MutableMapping[str, Service] | None = None) -> Corpus:
    """Read a folder of documents and no labels. A subfolder is a service, and so is each file outside any."""
    corpus = Corpus({} if services is None else services)
    for file in files:
        if len(files) == 1 or is_document(file):
            service, *inside = file.path.with_suffix("").parts
            corpus.add_document(service, file, "/".join(inside) or service)
        else:
            corpus.notes.append(f"{file.name} was skipped: it is not {FORMATS}.")
    return corpus
