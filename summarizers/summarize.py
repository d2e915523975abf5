"""Running one system on one contract."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from summarizers.budget import Budget
from summarizers.catalog import System
from summarizers.reading import Verdicts, show
from summarizers.risk.protocol import Assessment
from summarizers.types import Example


@dataclass(frozen=True)
class Output:
    """A summary. One that was not extracted has no `sentences`, and names its `cases` instead."""

    lines: list[str]
    sentences: list[int] | None
    cases: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def summarize(
    system: System, example: Example, budget: Budget, assessment: Assessment | None, seed: int = 0
) -> list[int]:
    """The numbers of the chosen sentences, in document order. Only a ceiling is ever handed the labels."""
    method = system.baseline or system.selection
    if method is None or method.learns:
        raise ValueError(f"{system.name} does not choose sentences")
    arguments: dict[str, object] = {**(method.settings(system.options) if system.baseline else {})}
    if method.seeded:
        # Each service draws its own numbers, whichever fold or worker it falls to.
        arguments["seed"] = int.from_bytes(hashlib.sha256(f"{seed}:{example.service}".encode()).digest()[:4])
    if method.reads_labels:
        arguments["judgements"] = example.judgements
    if system.selection:
        arguments["assessment"] = assessment
    return method.load()(example.contract, budget, **arguments)


def learn(system: System, training: Sequence[Example]) -> Any:
    """What a baseline takes from the training services, if it takes anything."""
    baseline = system.baseline
    return import_module(baseline.path.partition(":")[0]).learn(training) if baseline and baseline.learns else None


def write(
    system: System, example: Example, budget: Budget, assessment: Assessment | None, learnt: Any, seed: int
) -> Output:
    """Any system's summary, as an experiment scores it."""
    if system.baseline and system.baseline.learns:
        cases = system.baseline.load()(learnt, example.contract, budget)
        return Output([case.title for case in cases], None, tuple(case.key for case in cases))
    chosen = summarize(system, example, budget, assessment, seed)
    if not (system.writes_plain_lines and assessment):
        return Output([example.contract.sentences[number].text for number in chosen], chosen)
    shown = show(example.contract, chosen, Verdicts.of(assessment))
    return Output(list(dict.fromkeys(one.line or one.sentence.text for one in shown)), chosen)
