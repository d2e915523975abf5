"""A draw asks about the first services of each period and group, in the dataset's random order."""

from collections import defaultdict
from functools import lru_cache
from heapq import nlargest
from operator import attrgetter

import numpy as np

from annotations.corpus.models import PolicyVersion
from annotations.jobs.leases import Lease
from annotations.trends.models import Question, Scan, Trend
from annotations.trends.population import Member, Population, sample_of
from annotations.trends.verdicts import MOST_QUESTIONS, Cited, record_draw
from summarizers.documents.clauses import clause_of
from summarizers.errors import BadInput
from summarizers.trends.counting import Place
from summarizers.trends.findings import Finder
from summarizers.trends.periods import UNDATED
from summarizers.types import Contract, wording_of
from workers.handlers.trends.scoring import finder_of

NEAREST = 8
# The model's own findings are always among them.
FOUND = 1e6


def draw(lease: Lease, trend: Trend, scan: Scan, population: Population, size: int) -> str:
    """Return what was drawn, in words. The latest period is asked about first."""
    drawn, sample = _drawn(population, size), sample_of(trend)
    had = set(sample.questions.values_list("service", "key")) if sample else set()
    texts = {member.pk: population.texts_of(member) for _, member in drawn}
    questions: dict[tuple[int, str], Question] = {}
    for number, member in drawn:
        (key, versions), date = texts[member.pk][number], population.periods[number].moment
        if (member.pk, key) not in had:
            fields = {"service_id": member.pk, "key": key, "date": None if trend.by == UNDATED else date}
            questions.setdefault((member.pk, key), Question(versions=versions, **fields))
    if len(questions) > MOST_QUESTIONS:
        raise BadInput(f"That would be {len(questions):,} questions. Draw fewer services, or measure fewer periods.")
    finder = finder_of(scan)
    nearest = lru_cache(50)(lambda version: _nearest(finder, trend.subject, version))
    for done, question in enumerate(sorted(questions.values(), key=attrgetter("service_id"))):
        lease.progress(0.9 * done / len(questions), "Finding the clauses to show")
        near = sorted((one for version in question.versions for one in nearest(version)), reverse=True)
        firsts = {wording_of(cited.quote): cited for _, cited in reversed(near)}
        shown = [cited for _, cited in near if firsts[wording_of(cited.quote)] is cited][:NEAREST]
        question.nearest = sorted(shown)  # In the texts' order, which gives no score away.
    with lease.hold():
        _, new = record_draw(trend, list(questions.values()), size)
    return f"New questions: {new:,}."


def _drawn(population: Population, size: int) -> list[tuple[int, Member]]:
    firsts: dict[Place, list[Member]] = defaultdict(list)
    for members in population.members():
        for member in filter(population.counts, members):
            for number in np.flatnonzero(member.present).tolist():
                for group in {None, member.group}:
                    firsts[number, group].append(member)
        for own in firsts.values():
            own[:] = sorted(own, key=attrgetter("rank"))[:size]
    drawn = {(number, member.pk): member for (number, _), own in firsts.items() for member in own}
    return sorted(((number, one) for (number, _), one in drawn.items()), key=lambda pair: (-pair[0], pair[1].rank))


def _nearest(finder: Finder, subject: str, version: int) -> list[tuple[float, Cited]]:
    document = PolicyVersion.objects.get(pk=version).segmentation().document()
    sentences, (reading,) = Contract((document,)).sentences, finder.read([document])
    nearness = np.array(finder.nearness(subject, document), dtype=float)
    nearness[[found.number for found in (reading or {}).get(subject, ())[: NEAREST // 2]]] += FOUND
    numbers = nlargest(NEAREST, (at for at, one in enumerate(sentences) if not one.is_heading), key=nearness.item)
    return [
        (nearness[at], Cited(version, sentences[at].start, clause_of(document, sentences[at]).text)) for at in numbers
    ]
