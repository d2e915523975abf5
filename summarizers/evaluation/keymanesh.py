"""This module sets our figures beside those of Keymanesh, Elsner and Parthasarathy (2020), and says how we differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from statistics import fmean

import numpy as np

from summarizers.evaluation.columns import Runs, mean_over_seeds
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import REFERENCES, Published, Results, measure
from summarizers.metrics.titles import METRICS, TEXT_METRICS
from summarizers.reports.model import p_value
from summarizers.stats.significance import signed_rank
from summarizers.systems.budget import Budget
from summarizers.types import Example

# The paper gives its models the first budget of each pair, and the baselines the second.
BUDGETS = {"1/64": ("6 sentences", "164 words"), "1/16": ("29 sentences", "656 words")}
BASELINES = ("lead", "random", "textrank", "klsum")
# Selection, ratio, reference, metric, the baseline (or the best one), and the published gain in per cent.
GAINS = (
    *(
        ("rf", "1/64", "quotes", metric, "", gain)
        for metric, gain in zip(TEXT_METRICS, (49.8, 124.6, 56.3, 65.6), strict=True)
    ),
    *(
        ("cf", "1/16", "quotes", metric, "", gain)
        for metric, gain in zip(TEXT_METRICS, (12.2, 30.2, 8.8, 23.7), strict=True)
    ),
    ("rf", "1/64", "plain", "meteor", "klsum", 32.2),
    ("rf", "1/64", "plain", "meteor", "textrank", 48.0),
)
BEST_MACRO_F1 = 61.94
RECALL_AT_A_SIXTEENTH = 59.74
NOT_RUN = "–"


@dataclass(frozen=True)
class _Runs:
    cnn: Mapping[str, str]
    scored: Runs

    def scores(self, system: str | None, budget: str, name: str) -> dict[int, float]:
        """Return them by the service's place."""
        means = mean_over_seeds(self.scored.get((system or "", budget), []), name)
        return {place: mean for place, mean in enumerate(means.tolist()) if not isnan(mean)}

    def gain(self, selection: str, own_budget: str, their_budget: str, name: str, baseline: str) -> str:
        ours = self.scores(self.cnn.get(selection), own_budget, name)
        rivals = {rival: scores for rival in BASELINES if (scores := self.scores(rival, their_budget, name))}
        rival = baseline or max(rivals, key=lambda rival: fmean(rivals[rival].values()), default="")
        if not ours or not any(rivals.get(rival, {}).values()):
            return NOT_RUN
        p = signed_rank(np.array([ours[service] - rivals[rival][service] for service in ours])).p
        gain = fmean(ours.values()) / fmean(rivals[rival].values()) - 1
        return f"{gain:+.1%} over {rival} (p {p_value(min(1, p * len(rivals) * len(self.cnn)))})"


def true_budgets(examples: Sequence[Example]) -> dict[str, tuple[Budget, Budget]]:
    """The paper defines a budget as a share of its corpus's average contract, in sentences or in words."""
    sentences = fmean(len(one.contract.sentences) for one in examples)
    words = fmean(sum(sentence.words for sentence in one.contract.sentences) for one in examples)
    return {
        ratio: (Budget(max(1, round(sentences / parts)), "sentences"), Budget(max(1, round(words / parts)), "words"))
        for ratio, parts in (("1/64", 64), ("1/16", 16))
    }


def with_true_budgets(plan: Plan, examples: Sequence[Example]) -> Plan:
    """They join the paper's own budgets, unless someone has chosen another in their place."""
    if not {name for pair in BUDGETS.values() for name in pair} <= set(map(str, plan.budgets)):
        return plan
    own = (budget for pair in true_budgets(examples).values() for budget in pair)
    return replace(plan, budgets=tuple(dict.fromkeys([*plan.budgets, *own])))


def beside(plan: Plan, results: Results, examples: Sequence[Example], scored: Runs) -> Published:
    systems = [system for system in plan.systems if system.method and system.method.name == "cnn" and system.selection]
    runs = _Runs({system.selection.name: system.name for system in reversed(systems) if system.selection}, scored)

    scaled = {ratio: tuple(map(str, pair)) for ratio, pair in true_budgets(examples).items()}
    # For each column, the models' budget and the baselines' at each ratio.
    columns = [
        {ratio: (pair[side], pair[1]) for ratio, pair in budgets.items()}
        for budgets in (BUDGETS, scaled)
        for side in (0, 1)
    ]

    def best(metric: str, names: Sequence[str | None], budgets: Sequence[str]) -> str:
        means = [row.mean for budget in budgets for row in results.column(budget, None, metric) if row.system in names]
        return f"{100 * max(means):.2f}" if means else NOT_RUN

    rows = [
        [
            "Best macro-F1",
            f"{BEST_MACRO_F1}",
            *(best("macro_f1", [*runs.cnn.values()], [own for own, _ in one.values()]) for one in columns),
        ],
        [
            "Recall of RF at 1/16",
            f"{RECALL_AT_A_SIXTEENTH}",
            *(best("recall", [runs.cnn.get("rf")], [one["1/16"][0]]) for one in columns),
        ],
    ]
    for selection, ratio, reference, metric, baseline, gain in GAINS:
        claim = f"{selection.upper()} at {ratio}: {METRICS[metric]} against {REFERENCES[reference]}"
        ours = (
            runs.gain(selection, one[ratio][0], one[ratio][1], measure(metric, reference), baseline) for one in columns
        )
        rows.append([claim, f"+{gain:g}% over {baseline or 'the best baseline'}", *ours])
    encoders = sorted({str(system.settings["encoder"]) for system in systems})
    return Published(
        title="Beside Keymanesh et al. (2020)",
        note="Each p is a Wilcoxon test, Bonferroni-corrected for every pair of a selection and a baseline. The paper "
        "claims significance, at 0.01, for METEOR only. Of this corpus's average contract, "
        + ", and ".join(f"{ratio} is {' or '.join(pair)}" for ratio, pair in scaled.items())
        + ".",
        columns=[
            "Figure",
            "Published",
            "Ours, with the paper's budgets",
            "Ours, at equal words",
            "Ours, by ratio",
            "Ours, by ratio, at equal words",
        ],
        rows=rows,
        departures=list(_departures(encoders, examples, results)),
    )


def _departures(encoders: Sequence[str], examples: Sequence[Example], results: Results) -> Iterator[str]:
    sentences, risky = sum(len(one.risky) for one in examples), sum(int(one.risky.sum()) for one in examples)
    yield f"The encoder is {' and '.join(encoders) or 'not used'}. The paper used ELMo, whose library is archived."
    yield (
        f"The corpus has {len(examples)} services and {sentences:,} sentences, {risky / sentences:.1%} of them risky. "
        "The paper's had 151 and 62,393, with 1.2% risky, and was not released whole."
    )
    yield (
        "The paper gives its models 6 or 29 sentences (its own formula gives 26) and the baselines 164 or 656 words, "
        "which hands the models more words. The columns at equal words give both the word budget. No summary here "
        "exceeds a word budget, repeats a sentence or takes a heading, where the paper's fill until the limit is "
        "reached."
    )
    yield (
        "Where a point has no written description, the plain-English reference is its case's stock title, as it is for "
        "most ToS;DR points. The paper's were written summaries."
    )
    splitter = results.signatures.get("splitter punkt", "")
    trained = (
        ", trained on this corpus because NLTK's English data is not installed" if "trained-on" in splitter else ""
    )
    yield f"Sentences are split by Punkt within each paragraph{trained}."
    yield (
        "Where the paper is silent: a quote also matches by any one of its sentences; the majority is undersampled to "
        "10 : 1 and SMOTE then brings that to 2 : 1; class weights follow resampling; batches hold 32 sentences; and "
        "folds keep services with the same text together."
    )
    yield "ROUGE follows rouge-score, not pyrouge. ROUGE-L is its rougeLsum."
