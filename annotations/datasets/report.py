from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Any

from annotations.labels.models import Finding

THINGS = ("services", "documents", "sentences", "points", "labels", "references")
FATES = ("added", "changed", "withdrawn")
EXAMPLES = 10
EXAMPLE_LENGTH = 200


@dataclass
class ImportReport:
    """`findings` and `risky_findings` count the points of the services in this import, by how they were found.

    `changes` counts each of the `THINGS` by its fate, and `examples` names the first that are changed or withdrawn.
    """

    counts: Counter[str] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    risky_findings: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    changed: bool = False
    changes: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def count(self, thing: str, before: Any, after: Any, place: str, shown: Callable[[Any], str] | None = None) -> None:
        """`before` is None for one that is added, and `after` for one that is withdrawn."""
        if before == after:
            return
        fate = "added" if before is None else "withdrawn" if after is None else "changed"
        self.changes[thing, fate] += 1
        if place and before is not None and len(self.examples[thing, fate]) < EXAMPLES:
            values = (
                " → ".join(dict.fromkeys(shown(one) for one in (before, after) if one is not None)) if shown else ""
            )
            self.examples[thing, fate].append(shorten(place, EXAMPLE_LENGTH) + (f" ({values})" if values else ""))

    def part(self) -> dict[str, Any]:
        """Return JSON for another report to `absorb`. Pairs keep their order in any database."""
        return {name: list(value.items()) if isinstance(value, dict) else value for name, value in vars(self).items()}

    def absorb(self, part: dict[str, Any]) -> None:
        """Go on as if this report had counted what the other did."""
        for name in ("counts", "findings", "risky_findings"):
            getattr(self, name).update(dict(part[name]))
        self.notes += part["notes"]
        self.problems += part["problems"]
        self.changed |= part["changed"]
        for (thing, fate), count in part["changes"]:
            self.changes[thing, fate] += count
        for (thing, fate), examples in part["examples"]:
            self.examples[thing, fate] = [*self.examples[thing, fate], *examples][:EXAMPLES]

    def lines(self) -> list[str]:
        counts = self._all_counts()
        lines = [
            f"Services: {counts['services']:,} ({counts['new_services']:,} new).",
            f"Documents: {counts['documents']:,} ({counts['new_documents']:,} new, {counts['revised']:,} changed).",
        ]
        if self.findings:
            lines += [
                f"Points: {counts['points']:,} ({counts['new_points']:,} new, {counts['changed_points']:,} changed).",
                f"All points: {_aligned(self.findings)}",
            ]
        if self.risky_findings:
            lines.append(f"Risky points: {_aligned(self.risky_findings)}")
        if counts["sentences"]:
            lines.append(f"Sentences: {counts['sentences']:,}.")
            lines.append(f"Resolved labels: {counts['labelled']:,} ({counts['new_labels']:,} new or changed).")
        if counts["references"]:
            new, changed = (self.changes["references", fate] for fate in ("added", "changed"))
            lines.append(f"Written references: {counts['references']:,} ({new:,} new, {changed:,} changed).")
        if withdrawn := [_counted(count, thing) for thing in THINGS if (count := self.changes[thing, "withdrawn"])]:
            lines.append(f"Withdrawn: {', '.join(withdrawn)}. Earlier snapshots keep them.")
        if counts["project_labels"]:
            lines.append(
                f"Projects' labels on the withdrawn text: {counts['project_labels']:,}. They stay in their projects "
                "and in earlier snapshots, and later ones lack them."
            )
        if counts["disputed"]:
            lines.append(
                f"Annotators differ on {counts['disputed']:,}, where the majority stands. "
                f"Ties, which went to the worst class: {counts['tied']:,}."
            )
        if counts["astray"]:
            lines.append(f"Spans that touch no sentence, and so label nothing: {counts['astray']:,}.")
        if counts["segments"]:
            lines.append(f"Segments: {counts['segments']:,}, with {counts['imported_votes']:,} annotators' labels.")
        if counts["published_votes"]:
            sizes = ", ".join(f"{counts[f'{part}_segments']:,} {part}" for part in ("train", "validation", "test"))
            lines.append(f"Published split: {sizes}.")
        if counts["kept_points"]:
            lines.append(f"Points that this source lacks and another has were kept: {counts['kept_points']:,}.")
        return lines if self.changed else [*lines, "Nothing was new."]

    def table(self) -> dict[str, dict[str, int]]:
        table = {thing: {fate: self.changes[thing, fate] for fate in FATES} for thing in THINGS}
        return {thing: fates for thing, fates in table.items() if thing != "references" or any(fates.values())}

    def listed_examples(self) -> list[dict[str, Any]]:
        return [
            {"title": f"{fate.capitalize()} {thing}", "first": first, "more": self.changes[thing, fate] - len(first)}
            for thing in THINGS
            for fate in FATES
            if (first := self.examples.get((thing, fate)))
        ]

    def example_lines(self) -> list[str]:
        return [
            f"{group['title']}: {example}"
            for group in self.listed_examples()
            for example in [*group["first"], *[f"and {group['more']:,} more"] * bool(group["more"])]
        ]

    def to_json(self) -> dict[str, Any]:
        stated = {"counts": self._all_counts(), "changes": self.table(), "examples": self.listed_examples()}
        return vars(self) | stated | {"lines": self.lines()}

    def _all_counts(self) -> Counter[str]:
        changes, counts = self.changes, self.counts.copy()
        counts.update(
            new_services=changes["services", "added"],
            new_documents=changes["documents", "added"],
            revised=changes["documents", "changed"],
            new_points=changes["points", "added"],
            changed_points=changes["points", "changed"],
            withdrawn_points=changes["points", "withdrawn"],
            new_labels=changes["labels", "added"] + changes["labels", "changed"],
        )
        return counts


def _counted(count: int, things: str) -> str:
    return f"{count:,} {things if count > 1 else things.removesuffix('s')}"


def _aligned(findings: Counter[str]) -> str:
    share = 1 - findings[Finding.NOT_FOUND] / findings.total()
    return (
        ", ".join(f"{findings[value]:,} {label.lower()}" for value, label in Finding.choices)
        + f"; {share:.1%} aligned."
    )
