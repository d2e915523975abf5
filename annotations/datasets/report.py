"""What an import found, and what of it was new."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from annotations.labels.models import Finding


@dataclass
class ImportReport:
    """`findings` and `risky_findings` count the points of the services in this import, by how they were found."""

    counts: Counter[str] = field(default_factory=Counter)
    findings: Counter[str] = field(default_factory=Counter)
    risky_findings: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    changed: bool = False

    def lines(self) -> list[str]:
        counts = self.counts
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
        if counts["disputed"]:
            lines.append(
                f"Annotators differ on {counts['disputed']:,}, where the majority stands. "
                f"Ties, which went to the worst class: {counts['tied']:,}."
            )
        if counts["astray"]:
            lines.append(f"Spans that touch no sentence, and so label nothing: {counts['astray']:,}.")
        if counts["withdrawn_points"]:
            lines.append(f"Stored points that ToS;DR has since changed or withdrawn: {counts['withdrawn_points']:,}.")
        if counts["segments"]:
            lines.append(f"Segments: {counts['segments']:,}, with {counts['imported_votes']:,} annotators' labels.")
        if counts["published_votes"]:
            sizes = ", ".join(f"{counts[f'{part}_segments']:,} {part}" for part in ("train", "validation", "test"))
            lines.append(f"Published split: {sizes}.")
        if counts["kept_points"]:
            lines.append(f"Stored points that this import lacks were kept: {counts['kept_points']:,}.")
        return lines if self.changed else [*lines, "Nothing was new."]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"lines": self.lines()}


def _aligned(findings: Counter[str]) -> str:
    share = 1 - findings[Finding.NOT_FOUND] / findings.total()
    return (
        ", ".join(f"{findings[value]:,} {label.lower()}" for value, label in Finding.choices)
        + f"; {share:.1%} aligned."
    )
