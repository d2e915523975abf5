"""This module gives category classifiers' precision, recall and F1: micro, macro and for each category."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from summarizers.corpora.published_split import TEST, TRAIN
from summarizers.documents.segments import text_of
from summarizers.evaluation import privbert
from summarizers.evaluation.estimates import Units, compare, few_services, mean_row, row_of, statistical_signatures
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import Results, Row
from summarizers.metrics.classification import ratio
from summarizers.systems.categories.splits import marks_of, tested_segments, truth_of
from summarizers.types import Example, Scheme, Scores, wording_of

# For one service: by system and seed, the categories that were given to each tested segment.
Predictions = Mapping[tuple[str, int], Sequence[Sequence[str]]]


def analyse_categories(
    plan: Plan,
    examples: Sequence[Example],
    predictions_of: Callable[[str], Predictions],
    scheme: Scheme,
    *,
    snapshot: str,
    signatures: Mapping[str, str],
    warnings: Sequence[str],
) -> Results:
    published, by_service = plan.split == "published", {}
    rows: list[Row] = []
    units = Units(range(len(examples)))
    counted = defaultdict[tuple[str, int], list[Scores]](list)
    for example in examples:
        for run, chosen in predictions_of(example.service).items():
            counted[run].append(_counts(example, chosen, scheme, published))
    for system in (system.name for system in plan.systems):
        runs = [np.array(counted[run]) for run in sorted(counted) if run[0] == system]
        rows += _rows(system, runs, scheme, units)
        by_service[system] = np.array([_service_f1(counts) for counts in runs])
        rows.append(mean_row(system, None, None, "service_f1", by_service[system], units))
    comparisons = list(compare(by_service, None, None, "service_f1", plan, units))
    signatures = {**signatures, **statistical_signatures(plan)}
    results = Results(
        snapshot,
        signatures,
        [*warnings, *few_services(len(examples))],
        rows,
        comparisons,
        plan.correction,
        main=plan.main,
    )
    if plan.protocol != "privbert-categories":
        return results
    return replace(results, published=privbert.beside_categories(plan, results, scheme))


def split_caveats(examples: Iterable[Example]) -> Iterator[str]:
    """Each caveat says how a published split is an easier test than new policies are."""
    texts: dict[str, list[int]] = {TRAIN: [], TEST: []}
    parted = 0
    for example in examples:
        for segment in example.segments:
            texts.get(segment.part, []).append(hash(wording_of(text_of(segment, example.contract))))
        parted += {TRAIN, TEST} <= {segment.part for segment in example.segments}
    trained = set(texts[TRAIN])
    repeated = sum(text in trained for text in texts[TEST])
    if parted or repeated:
        yield (
            f"The published split divides segments and not policies: {parted} policies are on both sides, and "
            f"{repeated} of the {len(texts[TEST]):,} test segments also occur in training. Grouped folds are harder."
        )


def _counts(example: Example, chosen: Sequence[Sequence[str]], scheme: Scheme, published: bool) -> Scores:
    """The rows are hits, false alarms and misses, and each category has a column."""
    segments = (example.segments[number] for number in tested_segments(example, published=published))
    truth = marks_of((truth_of(segment, published=published) for segment in segments), scheme.categories)
    marks = marks_of(chosen, scheme.categories)
    return np.array([marks & truth, marks & ~truth, ~marks & truth]).sum(axis=1, dtype=float)


def _measures(hits: Scores, false_alarms: Scores, misses: Scores) -> dict[str, Scores]:
    return {
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
    }


def _service_f1(counts: Scores) -> Scores:
    """A service with nothing to find, in which nothing was found, is done perfectly."""
    totals = counts.sum(axis=2).T
    return np.where(totals.any(axis=0), _measures(*totals)["f1"], 1)


def _rows(system: str, runs: Sequence[Scores], scheme: Scheme, units: Units) -> Iterator[Row]:
    """A macro figure is a mean over the categories that were labelled or predicted."""
    n = len(runs[0])
    resampled = [np.array([units.weights @ kind for kind in counts.swapaxes(0, 1)]) for counts in runs]
    micro, each = [_measures(*one.sum(axis=2)) for one in resampled], [_measures(*one) for one in resampled]
    present = [one.any(axis=0).sum(axis=1, dtype=float) for one in resampled]
    for name in micro[0]:
        yield row_of(system, None, None, "micro_f1" if name == "f1" else name, [run[name] for run in micro], n)
        macro = [ratio(run[name].sum(axis=1), count) for run, count in zip(each, present, strict=True)]
        yield row_of(system, None, None, f"macro_{name}", macro, n)
    for at, category in enumerate(scheme.categories):
        hits, _, misses = runs[0][:, :, at].sum(axis=0).tolist()
        yield Row(system, None, None, category, "segments", hits + misses, [hits + misses] * 2, n)
        if occurs := [one[:, :, at].any(axis=0) for one in resampled] if hits + misses else []:
            drawn = np.any(occurs, axis=0)  # A resample without the category says nothing about it.
            for name in each[0]:
                row = row_of(system, None, None, name, [run[name][drawn, at] for run in each], n)
                yield replace(row, category=category)
