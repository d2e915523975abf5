"""ToS;DR's labels are replayed as an annotator who reads each queue in turn, on services that its model never saw."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure as Plot
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from benchmarks.corpora import imported
from benchmarks.measuring import Figure
from summarizers.stats import bootstrap
from summarizers.stats.remaining import remaining
from summarizers.suggesters.adapting import Adapter
from summarizers.systems.risk import queues
from summarizers.systems.risk.protocol import Training
from summarizers.systems.risk.trained import Provenance, train
from summarizers.systems.risk.validation import Mask
from summarizers.systems.system import parse_system
from summarizers.types import Example, Scores

Queue = NDArray[np.intp]

RETRAIN_EVERY = 500
# Beyond this share of the reading, the last ranking stands.
RETRAINED_SHARE = 0.3
BLIND_SHARE = 0.1
FIFTH = 0.2
SHARES = np.linspace(0, 1, 101)
SAMPLE_SIZES = (200, 1000)
STOPS = (0.05, 0.2, 0.5)
DRAWS = 200
RETRAINED = "By risk, retrained"
PLOT = Path(__file__).with_name("results") / "replay.svg"


def run() -> Iterator[Figure]:
    (examples,) = imported("tosdr")
    found = defaultdict(list)
    covered: dict[int, list[bool]] = defaultdict(list)
    random = np.random.default_rng(0)
    for fold in sorted({example.fold for example in examples}):
        # Each fold is one project, whose model was trained on the other four.
        unseen = [example for example in examples if example.fold == fold]
        risky = np.concatenate([example.risky for example in unseen])
        orders = queues_of(unseen, [example for example in examples if example.fold != fold], risky, random)
        for name, queue in orders.items():
            found[name].append(found_by_service(queue, risky, unseen))
        for size in SAMPLE_SIZES:
            covered[size] += list(coverings(risky[orders[RETRAINED]], size, random))
    curves = {name: np.vstack(folds) for name, folds in found.items()}
    for name, counts in curves.items():
        weights = bootstrap.weights(len(counts))
        value, low, high = bootstrap.estimate(
            100 * (weights @ counts[:, round(100 * FIFTH)]) / (weights @ counts[:, -1])
        )
        target = 80 if name == RETRAINED else None
        yield Figure(f"{name}: found in the first fifth", value, "%", at_least=target, detail=f"({low:.1f}–{high:.1f})")
    for size, hits in covered.items():
        name = f"95% intervals that held the truth, from a sample of {size}"
        yield Figure(name, 100 * float(np.mean(hits)), "%", at_least=92, at_most=98, detail=f"({len(hits):,} draws)")
    draw({name: counts.sum(axis=0) / counts[:, -1].sum() for name, counts in curves.items()})


def queues_of(
    unseen: Sequence[Example], seen: Sequence[Example], risky: Mask, random: np.random.Generator
) -> dict[str, Queue]:
    model = train(parse_system("contextual"), Training(seen), Provenance("tosdr", ""))
    prior, threshold = np.concatenate([model.assess(one.contract).risk for one in unseen]), model.card.threshold
    adapter = Adapter(sentence.text for example in unseen for sentence in example.contract.sentences)
    nothing, blind = np.zeros(len(risky), dtype=bool), random.random(len(risky)) < BLIND_SHARE

    def retrained(order: str, blind: Mask) -> Queue:
        """As in a project, the unread sentences trade places after each retraining, and blind ones keep theirs."""
        queue = queues.scattered(queues.ranking(order, prior, threshold), blind, random)
        for read in range(RETRAIN_EVERY, int(RETRAINED_SHARE * len(queue)), RETRAIN_EVERY):
            risks, bar = adapter.risk(prior, threshold, queue[:read], prior[queue[:read]], risky[queue[:read]])
            risk = np.concatenate(list(risks))
            places = read + np.flatnonzero(~blind[queue[read:]])
            queue[places] = queue[places][queues.ranking(order, risk[queue[places]], bar)]
        return queue

    return {
        RETRAINED: retrained(queues.RISK, nothing),
        "By risk": queues.ranking(queues.RISK, prior, threshold),
        "By risk, retrained, a tenth blind": retrained(queues.RISK, blind),
        "By uncertainty, retrained": retrained(queues.UNCERTAINTY, nothing),
        "In document order": queues.ranking(queues.DOCUMENT, prior, threshold),
    }


def found_by_service(queue: Queue, risky: Mask, examples: Sequence[Example]) -> Scores:
    """Return, for each service, how many of its risky sentences have been found at each share of the
    project's reading.
    """
    reached = (np.argsort(queue) + 1) / len(queue)
    ends = np.cumsum([len(example.risky) for example in examples])[:-1]
    own = zip(np.split(reached, ends), np.split(risky, ends), strict=True)
    return np.array([np.searchsorted(np.sort(shares[mask]), SHARES, side="right") for shares, mask in own], dtype=float)


def coverings(risky_in_order: Mask, size: int, random: np.random.Generator) -> Iterator[bool]:
    for stop in STOPS:
        unread = risky_in_order[int(stop * len(risky_in_order)) :]
        for _ in range(DRAWS):
            hits = int(random.choice(unread, size, replace=False).sum())
            _, low, high = remaining(len(unread) - size, size, hits)
            yield bool(low <= unread.sum() - hits <= high)


def draw(curves: dict[str, Scores]) -> None:
    plot = Plot(figsize=(7, 4.2), layout="constrained")
    axes = plot.subplots()
    axes.axvline(FIFTH, color="0.8", linewidth=1)
    for (name, curve), style in zip(curves.items(), ("-", "--", "-.", ":", (0, (1, 3))), strict=True):
        axes.plot(SHARES, curve, linestyle=style, label=name)
    axes.set(xlabel="Sentences read", ylabel="Risky sentences found", xlim=(0, 1), ylim=(0, 1.01))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    PLOT.parent.mkdir(exist_ok=True)
    plot.savefig(PLOT, metadata={"Date": None})
