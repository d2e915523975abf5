from collections.abc import Iterator
from dataclasses import dataclass

from annotations.corpus.queries import segmentations_by_id
from annotations.datasets.models import FrozenContract
from annotations.datasets.snapshots import example_of
from annotations.experiments.models import Experiment
from annotations.experiments.queries import contracts_among, tested_ids
from summarizers.documents.segments import text_of
from summarizers.systems.categories.splits import tested_segments, truth_of

VERDICTS = {"missed": "Missed", "wrong": "Wrongly given", "found": "Found"}


@dataclass(frozen=True)
class Classified:
    contract: FrozenContract
    system: str
    seed: int
    version: int
    start: int
    end: int
    text: str
    labelled: tuple[str, ...]
    predicted: tuple[str, ...]

    def verdict(self, category: str) -> str:
        """Return one of VERDICTS, or an empty string if neither side gives the segment this category."""
        if category in self.labelled:
            return "found" if category in self.predicted else "missed"
        return "wrong" if category in self.predicted else ""


def classified(experiment: Experiment, **only: object) -> Iterator[Classified]:
    """Yield segments in the order of their services' keys. `only` narrows them to a `system` or a `seed`."""
    predictions, published = experiment.category_predictions.filter(**only), experiment.plan.split == "published"
    for contract in contracts_among(experiment, tested_ids(experiment).values()):
        parts = segmentations_by_id(contract.segmentations)
        example = example_of(contract, parts)
        for prediction in predictions.filter(contract=contract).order_by("system", "seed"):
            for number, (*_, chosen) in zip(
                tested_segments(example, published=published), prediction.segments, strict=True
            ):
                segment = example.segments[number]
                yield Classified(
                    contract,
                    prediction.system,
                    prediction.seed,
                    parts[segment.document].version_id,
                    segment.start,
                    segment.end,
                    text_of(segment, example.contract),
                    truth_of(segment, published=published),
                    tuple(chosen),
                )
