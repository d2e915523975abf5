"""This module scores texts against references."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from privsum.notebooks import allow_database, tabled, warn
from summarizers.errors import BadInput, unknown
from summarizers.reports.model import Cell, Estimate, Table


@dataclass(frozen=True)
class Scores:
    """`mean` and each of `items` go by metric. A ROUGE is a dictionary of `p`, `r` and `f`, and METEOR a number."""

    signature: str
    mean: dict[str, Any]
    items: list[dict[str, Any]]
    warnings: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def _repr_html_(self) -> str:
        means = {name: mean if isinstance(mean, dict) else {"f": mean} for name, mean in self.mean.items()}
        rows: list[list[Cell]] = [
            [name, *(Estimate(mean.get(part), style=".4f") for part in "prf")] for name, mean in means.items()
        ]
        header = [f"Mean of {len(self.items):,}", "Precision", "Recall", "F1 or score"]
        return tabled(Table("scores", "Scores", header, rows, self.signature))


def score(
    candidates: str | Iterable[str],
    references: str | Iterable[str | Sequence[str]] | None = None,
    *,
    sources: str | Iterable[str] | None = None,
    metrics: Sequence[str] | None = None,
    stem: bool = True,
) -> Scores:
    """Score each candidate against the reference in the same place, or against the best of a list of them.

    A newline in a text separates its sentences. Some metrics read the `sources`, and need no references.
    """
    from privsum_platform.site_encoders import open_site_for_encoders
    from summarizers.metrics.pairs import Pair
    from summarizers.metrics.registry import further_metrics
    from summarizers.metrics.scoring import score_pairs

    ours, columns = [own[0] for own in _texts(candidates, "candidates")], []
    for what, given in (("references", references), ("sources", sources)):
        theirs = [[""]] * len(ours) if given is None else _texts(given, what, several=what == "references")
        if len(ours) != len(theirs):
            raise BadInput(f"There are {len(ours)} candidates and {len(theirs)} {what}. Give one for each.")
        if given is not None and not any(map(any, theirs)):
            raise BadInput(f"The {what} are empty. Give one for each candidate.")
        columns.append(theirs)
    if not ours:
        raise BadInput("There are no candidates. Give at least one.")
    pairs = [
        Pair(str(number), text, own[0], tuple(own[1:]), source)
        for number, (text, own, (source,)) in enumerate(zip(ours, *columns, strict=True), start=1)
    ]
    asked = [metrics] if isinstance(metrics, str) else metrics or []
    further = [name for name in asked if name.partition(":")[0] in further_metrics()]
    allow_database()
    open_site_for_encoders(",".join(further))
    scores = score_pairs(pairs, tuple(further), stemmed=stem)
    names = [name.partition(":")[0] for name in asked] or list(scores["mean"])
    for name in names:
        if name not in scores["mean"]:
            raise unknown("metric", name, [*scores["mean"], *further_metrics()])
    warn(scores["warnings"])
    items = [{name: item[name] for name in ("id", *names)} for item in scores["items"]]
    return Scores(scores["signature"], {name: scores["mean"][name] for name in names}, items, scores["warnings"])


def _texts(texts: str | Iterable[Any], what: str, *, several: bool = False) -> list[list[str]]:
    from summarizers.io.decoding import clean

    if hasattr(texts, "keys") and not hasattr(texts, "tolist"):  # Going through a table would give its keys.
        raise BadInput(f"The {what} are a table or a dictionary. Pass one column of texts, or a list of them.")
    listed = [texts] if isinstance(texts, str) else list(texts)
    lists = [list(one) or [""] if several and isinstance(one, list | tuple) else [one] for one in listed]
    for number, text in ((number, text) for number, own in enumerate(lists, start=1) for text in own):
        if not isinstance(text, str):
            raise BadInput(f"Number {number} of the {what} is {text!r:.40}, which is not a text. Use '' for none.")
    return [[clean(text).strip() for text in own] for own in lists]
