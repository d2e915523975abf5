"""Each kind of model has a finder. It gives the lines that the reader would show for a version read alone."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from summarizers.documents import segments
from summarizers.documents.clauses import clause_of
from summarizers.documents.languages import language_of, languages_of
from summarizers.own_cases.asking import Known
from summarizers.own_cases.detector import Counted, Detector
from summarizers.own_cases.passages import Passage, passages_of
from summarizers.systems.categories.classifier import Classifier
from summarizers.systems.reading import Verdicts, show
from summarizers.systems.risk.passages import Passages
from summarizers.systems.risk.protocol import NO_CASE, Assessment
from summarizers.systems.risk.readability import unreadable_languages
from summarizers.systems.risk.shipped.claims import claims
from summarizers.systems.risk.successive import Successive
from summarizers.systems.risk.trained import Trained
from summarizers.trends.findings import (
    CLASS,
    FLAGGED,
    PRACTICE,
    Found,
    Reading,
    Subject,
    practice_subjects,
    risk_subjects,
)
from summarizers.types import Contract, Document, Scores


class RiskFinder:
    def __init__(self, trained: Trained) -> None:
        self._trained, self._successive = trained, Successive(trained)
        self.subjects = risk_subjects(trained.card)

    def read(self, documents: Sequence[Document]) -> list[Reading | None]:
        contracts = [Contract((document,)) for document in documents]
        card = self._trained.card
        readable = [bool(one.documents[0].boundaries) and not unreadable_languages(card, one) for one in contracts]
        self._successive.expect(list(compress(contracts, readable)))
        return [
            _lines_in(one, self._successive.read(one)) if is_read else None
            for one, is_read in zip(contracts, readable, strict=True)
        ]

    def nearness(self, subject: str, document: Document) -> Scores:
        contract, head = Contract((document,)), self._trained.case_head
        if head is None or subject == CLASS + FLAGGED:
            return self._trained.assess(contract).risk
        if (claim := claims().get(subject)) and claim.found:  # No label taught this case.
            return np.array([claim.nearness(sentence.text) for sentence in contract.sentences])
        columns = [subject in (case.key, CLASS + case.classification) for case in head.cases]
        return head.scorer.margins(head.lexicon.rows(Passages([contract])).topical)[:, columns].max(axis=1)


def _lines_in(contract: Contract, assessment: Assessment) -> Reading:
    verdicts, guesses = Verdicts.of(assessment), assessment.guesses
    sure = assessment.risk if guesses is None or guesses.confidence is None else guesses.confidence + assessment.risk
    numbers = np.flatnonzero((verdicts.table["case"] != NO_CASE) | ~verdicts.table["weak"])
    shown = show(contract, numbers[np.argsort(-sure[numbers], kind="stable")].tolist(), verdicts)
    reading: dict[str, list[Found]] = defaultdict(list)
    for one in sorted(shown, key=lambda one: not (one.line and one.clause.is_whole)):
        subjects = [one.case.key, CLASS + one.severity] if one.case and one.line else []
        subjects += [CLASS + FLAGGED] * (one.is_flagged and (bool(one.line) or CLASS + FLAGGED not in reading))
        if subjects:
            severity = one.severity * bool(one.line)
            found = Found(one.number, one.sentence.start, one.sentence.end, one.clause.text, one.line, severity)
            for subject in subjects:
                reading[subject].append(found)
    return dict(reading)


class PracticeFinder:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self.subjects = practice_subjects(classifier.card.categories)

    def read(self, documents: Sequence[Document]) -> list[Reading | None]:
        return list(map(self._reading, documents))

    def nearness(self, subject: str, document: Document) -> Scores:
        contract = Contract((document,))
        spans = segments.segments_of(contract)
        margins = self._classifier.model.margins([segments.text_of(span, contract) for span in spans])
        column = margins[:, self._classifier.card.categories.index(subject.removeprefix(PRACTICE))]
        starts = [start for start, _, _ in document.boundaries]
        return np.asarray(column[np.searchsorted([span.start for span in spans], starts, side="right") - 1])

    def _reading(self, document: Document) -> Reading | None:
        contract, reading = Contract((document,)), defaultdict(list)
        for segment in self._classifier.predict(contract) if document.boundaries else ():
            number, quote = bisect_left(document.boundaries, (segment.start,)), segments.text_of(segment, contract)
            for name in segment.categories or ():
                reading[PRACTICE + name].append(Found(number, segment.start, segment.end, quote, name, ""))
        return dict(reading) or None


class OwnFinder:
    """`accepted` are the keys of the clauses that a person accepted. It reads the languages of its `examples`."""

    def __init__(
        self,
        subject: Subject,
        examples: Sequence[str],
        detector: Detector | None,
        accepted: Collection[int],
        known: Known,
    ) -> None:
        self._languages = set(languages_of(" ".join(examples))) | {one for one in map(language_of, examples) if one}
        self.subjects, self._detector, self._accepted, self._known = [subject], detector, accepted, known

    def read(self, documents: Sequence[Document]) -> list[Reading | None]:
        return list(map(self._reading, documents))

    def nearness(self, subject: str, document: Document) -> Scores:
        clauses = [clause_of(document, sentence) for sentence in Contract((document,)).sentences]
        return self._detector.margins(Counted.of(clauses)) if self._detector else np.zeros(len(clauses))

    def _reading(self, document: Document) -> Reading | None:
        if self._languages and (own := languages_of(document.text)) and self._languages.isdisjoint(own):
            return None
        passages, (subject,) = passages_of(document), self.subjects
        counted = Counted.of([one.clause for one in passages])
        found = [one for one in passages if one.key in self._accepted]
        found += self._known.flagged(passages, self._detector.margins(counted)) if self._detector else []
        return {subject.key: [_as_found(one, subject) for one in found]} if found else {}


def _as_found(passage: Passage, subject: Subject) -> Found:
    return Found(passage.number, passage.start, passage.end, passage.clause.text, subject.line, subject.classification)
