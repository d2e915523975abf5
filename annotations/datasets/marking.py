"""The labels that an import brings at known offsets, merged with those that a service has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotations.corpus.models import GIVEN_SEGMENTS, Segmentation, Service
from annotations.datasets.imported import imported_labels
from annotations.datasets.models import Dataset
from annotations.datasets.readings import Readings
from annotations.datasets.report import ImportReport
from annotations.labels.queries import as_mark, cases_in, imported_votes
from summarizers.corpora.marks import Mark, Marked
from summarizers.corpora.placing import carried, placed
from summarizers.corpora.resolving import Outcome, Present, anonymous, laid_over
from summarizers.types import Document


@dataclass(frozen=True)
class Revision:
    """`document` is None if the stored version stays, and `marks` is None if its labels do."""

    document: Document | None
    splitter: str
    marks: list[Mark] | None


class Marking:
    def __init__(self, dataset: Dataset | None, report: ImportReport) -> None:
        self._report = report
        self._readings = Readings(dataset) if dataset else None
        self._cases = self._readings.cases | cases_in(dataset.collection) if dataset and self._readings else {}

    def revisions(
        self, incoming: Mapping[str, Sequence[Marked]], stored: Service | None, kept: Mapping[str, Segmentation]
    ) -> dict[str, Revision]:
        present = self._present(stored, kept) if stored and incoming else {}
        return {key: self._revision(some, kept.get(key), present.get(key, Present())) for key, some in incoming.items()}

    def carried(self, old: Segmentation, new: Document) -> list[Mark]:
        """The labels of a version that a changed document replaces."""
        marks = _marks_on(old)
        return self._carried(marks, old.document(), new, str(old.version.policy.service)) if marks else []

    def _revision(self, incoming: Sequence[Marked], kept: Segmentation | None, present: Present) -> Revision:
        was, before = (_with_segments(kept), _marks_on(kept)) if kept else (None, [])
        document, marks, splitter = was, before, kept.splitter if kept else ""
        for marked in incoming:
            revised, new = placed(marked, document, splitter)
            if revised is not document:
                if document and marked.whole:
                    marks, present = self._carried(marks, document, revised, marked.name), Present()
                splitter = marked.splitter if marked.whole or document is None else splitter
            document = revised
            marks, counts = laid_over(document, marks, new, present, settled=marked.settled)
            self._report.counts.update(counts, sentences=len(marked.document.boundaries or document.boundaries))
        is_new = document is not was
        changes = len({(mark.start, bool(mark.label)) for mark in set(marks) - set(before) if mark.resolves})
        self._report.counts.update(new_labels=changes, documents=1)
        self._report.counts["revised" if kept else "new_documents"] += is_new
        return Revision(document if is_new else None, splitter, marks if is_new or set(marks) != set(before) else None)

    def _carried(self, marks: Sequence[Mark], old: Document, new: Document, name: str) -> list[Mark]:
        kept = carried(marks, old, new)
        if (lost := sum(mark.resolves for mark in marks) - sum(mark.resolves for mark in kept)) > 0:
            self._report.notes.append(f"{name}: labels on sentences that changed stay with the old version ({lost:,}).")
        return kept

    def _present(self, service: Service, kept: Mapping[str, Segmentation]) -> dict[str, Present]:
        assert self._readings is not None
        parts = list(kept.values())
        labels = self._readings.laid_over(imported_labels(service, parts, self._cases), parts, self._cases)
        present, first = {}, 0
        for document, (key, part) in enumerate(kept.items()):
            outcomes: dict[tuple[int, bool], Outcome] = {
                (one.start, False): ("", frozenset(one.categories or ()))
                for one in labels.segments
                if one.document == document
            }
            for number, sentence in enumerate(part.boundaries, start=first):
                if judged := labels.judgements.get(number):
                    outcomes[sentence.start, True] = judged.classification, frozenset(judged.deciding_cases)
            present[key] = Present(outcomes, {anonymous(mark) for at, mark in labels.spans if at == document})
            first += part.sentences
        return present


def _marks_on(segmentation: Segmentation) -> list[Mark]:
    return list(map(as_mark, imported_votes(segmentation.version_id)))


def _with_segments(segmentation: Segmentation) -> Document:
    given = Segmentation.objects.filter(version=segmentation.version_id, splitter=GIVEN_SEGMENTS).first()
    return replace(segmentation.document(), segments=given.boundaries if given else ())
