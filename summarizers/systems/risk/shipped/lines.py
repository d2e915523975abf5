"""The catalogue has the shipped model's cases. Its lines are PrivSum's own wording, and are model-written."""

import csv
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from summarizers.types import RISKY, Case, Example, Judgement

CATALOGUE = Path(__file__).with_name("lines.csv")
BY_A_MODEL = (
    "The plain lines are model-written. So are the rules that check them, and that alone find the newest cases, such "
    "as training AI: those are model-labelled."
)
# The cases that stand for CLAUDETTE's kinds of unfair clause.
CLAUDETTE = {
    "arbitration": "forced-arbitration",
    "unilateral-change": "terms-change-without-notice",
    "content-removal": "content-removed-without-warning",
    "jurisdiction": "governing-law",
    "choice-of-law": "governing-law",
    "limitation-of-liability": "no-liability",
    "unilateral-termination": "account-closed-without-warning",
    "contract-by-using": "use-counts-as-consent",
    "privacy-included": "use-counts-as-consent",
}


def match_of(key: str) -> str:
    """The catalogue names a case of ToS;DR's without repeating its wording. Many have no id."""
    return hashlib.sha256(key.encode()).hexdigest()[:8]


@cache
def _rows() -> list[dict[str, str]]:
    """The reader of users' files would keep 23 MB of tables for telling encodings apart."""
    with CATALOGUE.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def catalogue() -> dict[str, Case]:
    return {
        row["case"]: Case(row["case"], row["line"], row["topic"], row["classification"], tosdr_id=row["tosdr_id"])
        for row in _rows()
    }


def own_cases() -> dict[str, Case]:
    """Return the catalogue, by the `match_of` each of ToS;DR's cases."""
    return {match: catalogue()[row["case"]] for row in _rows() for match in row["matches"].split()}


def with_own_lines(examples: Sequence[Example]) -> list[Example]:
    """Rename the examples' cases. Cases that share a row become one, and those without a row are dropped."""
    own = own_cases() | {match_of(kind): catalogue()[key] for kind, key in CLAUDETTE.items()}

    def relabelled(one: Judgement) -> Judgement:
        risky, others = (
            {own[match_of(key)] for key in keys if match_of(key) in own} for keys in (one.risky_cases, one.other_cases)
        )
        if risky and one.classification in RISKY and not any(case.is_risky for case in risky):
            return Judgement("neutral", (), tuple(sorted(case.key for case in risky | others)))
        return Judgement(one.classification, *(tuple(sorted(case.key for case in side)) for side in (risky, others)))

    return [
        replace(example, cases=catalogue(), judgements={at: relabelled(one) for at, one in example.judgements.items()})
        for example in examples
    ]
