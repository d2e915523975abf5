"""Scores from annotators' verdicts on what an experiment's systems chose or wrote."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from summarizers.evaluation.outcomes import coverage, judged_wordings
from summarizers.types import CONTRADICTED, RISKY, SUPPORTED, UNSUPPORTED, Example


class Verdict(NamedTuple):
    """A sentence's class, or a written line's verdict with the cases that it conveys."""

    name: str
    cases: Sequence[str] = ()


def unjudged(chosen: Sequence[int], example: Example) -> list[int]:
    """Those whose wording has no label anywhere in the contract. Each is given as its first occurrence."""
    wordings, known = example.contract.wordings, judged_wordings(example)
    return sorted({int((wordings == wordings[at]).argmax()) for at in chosen if wordings[at] not in known})


def share_judged(chosen: Sequence[int], example: Example, verdicts: Mapping[int, Verdict]) -> float:
    distinct = len(set(example.contract.wordings[list(chosen)]))
    return 1 - sum(number not in verdicts for number in unjudged(chosen, example)) / distinct if chosen else 1.0


def precisions(chosen: Sequence[int], example: Example, verdicts: Mapping[int, Verdict]) -> dict[str, float]:
    """Of a summary whose unjudged sentences all have verdicts. An empty one scores 0."""
    wordings = example.contract.wordings
    distinct = set(wordings[list(chosen)])
    before = len(distinct & set(wordings[example.risky]))
    found = sum(verdicts[number].name in RISKY for number in unjudged(chosen, example))
    size = max(1, len(distinct))
    return {"precision_before": before / size, "precision_after": (before + found) / size}


def faithfulness(lines: Sequence[str], example: Example, verdicts: Mapping[str, Verdict]) -> dict[str, float]:
    """Of a summary whose lines all have verdicts. Only a supported line covers a case, and a repeat counts once."""
    own = [verdicts[line] for line in set(lines)]
    shares = {
        metric: sum(one.name == name for one in own) / max(1, len(own))
        for metric, name in (("faithfulness", SUPPORTED), ("contradicted", CONTRADICTED), ("unsupported", UNSUPPORTED))
    }
    covered = coverage({case for one in own if one.name == SUPPORTED for case in one.cases}, example)
    return shares | ({"judged_coverage": covered["case_coverage"]} if covered else {})
