"""For each service, an import works out what its source now changes, and writes that as hidden rows."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from operator import attrgetter
from typing import Any

from annotations.corpus.actions import store_version
from annotations.corpus.models import Batch, Policy, Segmentation, Service
from annotations.corpus.queries import current_segmentations
from annotations.datasets.references import by_item, in_force
from annotations.datasets.revising import Context, Reviser, Revision
from annotations.datasets.statements import DETAILS, Said, details_of, points_of, said_of, store_statement
from annotations.labels.actions import labels_of_marks, labels_of_votes, store_alignment, store_votes
from annotations.labels.aligning import align
from annotations.labels.models import Clearing, Point
from annotations.labels.queries import as_imported, as_mark, placements_of
from summarizers.corpora import corpus
from summarizers.documents.sentences import SPLITTER
from summarizers.io.names import title_of
from summarizers.io.sources import SourceFile
from summarizers.labels.layers import Layer, Text
from summarizers.labels.marks import GIVEN
from summarizers.labels.references import tied
from summarizers.systems.reading import unread_warning
from summarizers.types import RISKY, Contract, Document


@dataclass
class Pending:
    """Pending changes can only be made in place, and so wait until the import is published.

    They are JSON: the fields of each service that is `described` anew, the id and key of each that is `dropped`, and
    the ids of the `withdrawn` policies.
    """

    described: list[dict[str, Any]] = field(default_factory=list)
    dropped: list[tuple[int, str]] = field(default_factory=list)
    withdrawn: list[int] = field(default_factory=list)
    is_restated: bool = False

    def absorb(self, other: "Pending") -> None:
        self.described += other.described
        self.dropped += other.dropped
        self.withdrawn += other.withdrawn
        self.is_restated |= other.is_restated


@dataclass(frozen=True)
class Run(Context):
    """`source` is its key, and `file` what was imported. `read` gives None for a document that is skipped.

    The source has the services that are `named`. `presplit` and `crawled` are those of its corpus.
    """

    named: Collection[str]
    presplit: bool
    crawled: bool
    source: str
    file: str
    aligner: str
    realigns: bool
    read: Callable[[SourceFile], Document | None]
    pending: Pending


class ServiceImport:
    """Making an instance works out the changes and reports them. `store` writes them."""

    def __init__(self, run: Run, incoming: corpus.Service, stored: Service | None) -> None:
        self._run, self._incoming, self._stored = run, incoming, stored
        said = said_of(stored) if stored else {}
        earlier, self._others = said.pop(run.source, Said()), list(said.values())
        parts = current_segmentations([stored])[stored.pk] if stored else []
        self._kept: dict[str, Segmentation] = {part.version.policy.key: part for part in parts}
        reviser = Reviser(run, incoming.key, stored, self._kept, earlier, self._others)
        self._revisions = self._revised(reviser, earlier)
        texts = reviser.texts | {key: revision.text for key, revision in self._revisions.items()}
        self._documents = {key: text.document for key, text in sorted(texts.items()) if text}
        self._said = self._statement()
        is_changed = any(one.changes_text or one.marks is not None for one in self._revisions.values())
        is_changed |= self._align_points() | self._describe() | self._count_references(earlier, reviser.texts)
        is_changed |= self._said.plain != earlier.plain
        self.has_writes = is_changed or self._said != earlier
        run.report.changed |= is_changed
        run.pending.is_restated |= self.has_writes
        if stored and self._said.is_empty and not earlier.is_empty:
            run.pending.dropped.append((stored.pk, stored.key))

    def _revised(self, reviser: Reviser, earlier: Said) -> dict[str, Revision]:
        given, marked = {}, self._incoming.marked
        for key, file in self._incoming.documents.items():
            document = self._run.read(file)
            # One that cannot be read today has not been withdrawn.
            given[key] = (
                [self._layer(document, key, reviser.texts.get(key))] if document else earlier.layers.get(key, ())
            )
        self._run.report.counts["documents"] += len(marked)
        keys = sorted({*(key for key, layers in given.items() if layers), *marked, *earlier.layers})
        revisions = {key: reviser.revision(key, given.get(key, ()), marked.get(key, ())) for key in keys}
        return {key: revision for key, revision in revisions.items() if revision.text or key in self._kept}

    def _layer(self, document: Document, key: str, stored: Text | None) -> Layer:
        """Return a file's text, with any votes on its segments."""
        votes, counts = self._incoming.votes, self._run.report.counts
        counts["documents"] += 1
        text = Text(replace(document, title=""), GIVEN if self._run.presplit else SPLITTER)
        if (
            stored
            and (stored.document.text, stored.document.unread) == (document.text, document.unread)
            and (stored.document.segments == document.segments or not votes)
        ):
            text = stored
        elif stored:
            name = self._incoming.documents[key].name
            self._run.report.notes.append(f"{name} is a new version of {self._incoming.key}/{key}.")
        if document.unread:
            self._run.report.problems.append(f"{self._incoming.documents[key].name} {unread_warning(document.unread)}")
        if not votes:
            return Layer(text, whole=True)
        labels = labels_of_votes(votes, document.segments)
        counts.update(segments=len(document.segments))
        counts.update(f"{label.origin}_votes" for label in labels)
        counts.update(f"{label.part}_segments" for label in labels if label.part)
        return Layer(text, tuple(map(as_mark, labels)), whole=True, settled=True)

    def _statement(self) -> Said:
        incoming = self._incoming
        layers = {key: revision.layers for key, revision in self._revisions.items() if revision.layers}
        if self._run.crawled and not (self._stored or layers):
            return Said()
        # An export states the folds that the dataset dealt, and must not fix them.
        is_repeat = self._others and any(one.exported for some in incoming.marked.values() for one in some)
        details = {name: value for name in DETAILS if (value := getattr(incoming, name)) not in ("", None)}
        points, refreshed = tuple(incoming.points.values()), tuple(sorted(incoming.refreshed))
        texts = {key: document.text for key, document in self._documents.items()}
        references = tuple(dict.fromkeys(tied(one, incoming.key, texts) for one in incoming.references))
        plain = {} if is_repeat else incoming.plain
        return Said({} if is_repeat else details, points, refreshed, layers, references, plain)

    def _count_references(self, earlier: Said, stored: Mapping[str, Text]) -> bool:
        """Say whether those in force differ. One whose text has changed under it counts as withdrawn."""
        report, states, placed = self._run.report, [], []
        old = {key: text.document for key, text in stored.items()}
        for said, documents in ((earlier, old), (self._said, self._documents)):
            texts = {key: document.text for key, document in documents.items()}
            found = in_force([one.references for one in (*self._others, said)], texts)
            placed.append(set(found))
            states.append(by_item(found, texts))
        before, after = states
        for item, one in (before | after).items():
            report.count("references", before.get(item), after.get(item), f"{self._incoming.key}: “{one.text}”")
        report.counts["references"] += len(self._said.references)
        return placed[0] != placed[1]

    def _align_points(self) -> bool:
        """Say whether the points had to be aligned again. Those that are new or changed have no id yet."""
        report, key = self._run.report, self._incoming.key
        placements = list(placements_of(self._stored)) if self._stored else []
        stored = {as_imported(one.point): one.point for one in placements}
        points = points_of([*self._others, self._said])
        before, after = ({point.identity: point for point in some} for some in (stored, points))
        for identity, point in (before | after).items():
            was, now = before.get(identity), after.get(identity)
            report.count("points", was, now, f"{key}: “{point.quote}”", shown=attrgetter("classification"))
        if self._said.points:
            report.counts.update(points=len(self._said.points), kept_points=len(points) - len(self._said.points))
        self._had_any, self._has_any = bool(self._kept or stored), bool(self._documents or points)
        self._matches = None
        findings = [(one.point, one.finding) for one in placements]
        has_new_text = any(revision.changes_text for revision in self._revisions.values())
        if before != after or (points and (has_new_text or self._run.realigns)):
            if points and not self._documents:
                report.notes.append(f"{key} has points and no documents, so none of them could be found.")
            self._contract = Contract(tuple(self._documents.values()))
            rows = [stored.get(point) or Point(**asdict(point)) for point in points]
            self._matches = align(rows, self._contract, list(self._documents), self._run.aligner)
            findings = [(point, match.status) for point, match in self._matches]
        report.findings.update(finding for _, finding in findings)
        report.risky_findings.update(finding for point, finding in findings if point.classification in RISKY)
        return self._matches is not None

    def _describe(self) -> bool:
        """Say whether a stored service's name, address, group or fold changes."""
        run, stored = self._run, self._stored
        self._details = details_of([*self._others, self._said])
        before = {name: getattr(stored, name) for name in self._details} if stored else None
        after = self._details if self._has_any else None
        run.report.count("services", before if self._had_any else None, after, self._incoming.key)
        run.report.counts["services"] += self._has_any and self._incoming.key in run.named
        run.pending.withdrawn += [
            self._kept[key].version.policy_id for key, revision in self._revisions.items() if revision.text is None
        ]
        if not (stored and after) or before == after:
            return False
        vars(stored).update(after)
        run.pending.described.append({name: getattr(stored, name) for name in ("pk", *DETAILS)})
        return True

    def store(self, batch: Batch) -> None:
        incoming, run = self._incoming, self._run
        details = {"name": incoming.folder} | self._details
        service = self._stored or Service.objects.create(
            collection=batch.collection, batch=batch, key=incoming.key, **details
        )
        versions = {key: part.version_id for key, part in self._kept.items()}
        for key, revision in self._revisions.items():
            if revision.text and revision.is_new:
                versions[key] = self._store_text(service, key, revision.text, batch)
            if revision.marks:
                store_votes(labels_of_marks(revision.marks), versions[key], run.scheme, batch)
            elif revision.marks is not None and not revision.is_new:
                Clearing.objects.create(version_id=versions[key], batch=batch)
        if self._matches is not None:
            ids = [versions[key] for key in self._documents]
            store_alignment(service, batch, run.aligner, self._matches, self._contract, ids)
        if not self._said.is_empty:
            store_statement(self._said, run.source, service, batch, versions)

    def _store_text(self, service: Service, key: str, text: Text, batch: Batch) -> int:
        file = self._incoming.documents.get(key)
        is_named = file and not (text.document.segments or self._run.crawled)
        defaults = {"title": title_of(file.path.stem if file and is_named else key), "batch": batch}
        policy, _ = Policy.objects.get_or_create(service=service, key=key, defaults=defaults)
        return store_version(policy, text.document, str(file.path) if file else self._run.file, batch, text.splitter).pk
