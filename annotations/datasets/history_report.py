from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from annotations.datasets.models import Reason, SetAside
from annotations.datasets.report import EXAMPLES, FATES, ImportReport


@dataclass
class HistoryReport(ImportReport):
    """`reasons` counts all that was set aside, and `first_set_aside` names the first that no import had met before."""

    reasons: Counter[str] = field(default_factory=Counter)
    first_set_aside: list[str] = field(default_factory=list)

    def count_policy(self, place: str, *, had: bool, added: int) -> None:
        self.counts["documents"] += 1
        self.count("documents", 0 if had else None, added, place)

    def count_set_aside(self, row: SetAside, *, is_new: bool) -> None:
        self.reasons[str(row.reason)] += 1
        self.counts.update(set_aside=1, new_set_aside=int(is_new))
        if is_new and len(self.first_set_aside) < EXAMPLES:
            self.first_set_aside.append(f"{row} ({Reason(row.reason).label.lower()})")

    def absorb(self, part: dict[str, Any]) -> None:
        super().absorb(part)
        self.reasons.update(dict(part["reasons"]))
        self.first_set_aside = [*self.first_set_aside, *part["first_set_aside"]][:EXAMPLES]

    def lines(self) -> list[str]:
        counts = self.counts
        layouts = f", of which {counts['layout_only']:,} changed only in layout" * bool(counts["layout_only"])
        services, documents, *ending = super().lines()
        lines = [services, documents, f"Versions: {counts['versions']:,} ({counts['new_versions']:,} new{layouts})."]
        lines += self.aside_lines()
        if counts["outdated"]:
            lines.append(
                f"Documents whose last record was set aside, so that an older one is current: {counts['outdated']:,}."
            )
        if counts["absent"]:
            lines.append(f"Versions that this source had before and now lacks, which stay: {counts['absent']:,}.")
        return lines + ending

    def aside_lines(self) -> list[str]:
        if not self.reasons:
            return []
        total, new, first = self.reasons.total(), self.counts["new_set_aside"], self.first_set_aside
        reasons = ", ".join(f"{Reason(one).label.lower()} {count:,}" for one, count in self.reasons.most_common())
        more = f"; and {new - len(first):,} more, which the dataset's page lists" * (new > len(first))
        newly = [f"Newly set aside: {'; '.join(first)}{more}."] * bool(first)
        return [f"Set aside: {total:,} ({new:,} new): {reasons}.", *newly]

    def table(self) -> dict[str, dict[str, int]]:
        versions = dict.fromkeys(FATES, 0) | {"added": self.counts["new_versions"]}
        table = super().table()
        return {"services": table["services"], "documents": table["documents"], "versions": versions}

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"is_history": True}
