"""Summaries are printed as one self-contained HTML page, which needs no settings and no database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from django.template import Context, Engine

from summarizers.systems import reading

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Printed:
    source: str
    sentences: Sequence[reading.Shown]
    nothing_stood_out: bool
    # A warning for each document with text that the model cannot read.
    foreign: Sequence[str]
    merits: Sequence[reading.Shown] = ()
    # For a summary by category: each one's name and sentences.
    sections: Sequence[tuple[str, Sequence[reading.Shown]]] = ()
    # For a summary in a system's own words: each line, and the nearest sentence of the source if it has one.
    written: Sequence[tuple[str, reading.Shown | None]] = ()
    # For a rewriter's: each of those lines' kind and clause.
    rewrites: Sequence[Mapping[str, Any]] = ()
    warnings: Sequence[str] = ()
    # The pages that could not be read, by the name of their document.
    unread: Sequence[tuple[str, Sequence[int]]] = ()
    ocr: bool = False
    usual: Sequence[reading.Shown] = ()
    unanswered: Sequence[str] = ()
    # The clauses of a site's own cases.
    findings: Sequence[Any] = ()
    language: str | None = None
    names_subjects: bool = False

    @property
    def is_calm(self) -> bool:
        """A model that cannot read the language, or was not given every page, has not found it harmless."""
        return self.nothing_stood_out and not self.findings and not self.foreign and not self.unread

    @property
    def gaps(self) -> list[str]:
        return [f"{name} {reading.unread_warning(pages)}" for name, pages in self.unread]

    @property
    def parts(self) -> Sequence[tuple[str, Sequence[reading.Shown]]]:
        return self.sections or [("", reading.by_severity(self.sentences))]

    @property
    def sourced(self) -> list[tuple[str, str]]:
        """Return each written line, with what stands under it."""
        if self.rewrites:
            pairs = zip(self.written, self.rewrites, strict=True)
            return [(line, reading.source_of(line, rewrite)) for (line, _), rewrite in pairs]
        return [(line, f"Nearest passage: {near.sentence.text if near else 'none'}") for line, near in self.written]

    @property
    def cautions(self) -> list[str]:
        ocr = [f"{self.source} {reading.BY_OCR}"] if self.ocr else []
        return [*self.gaps, *ocr, *self.foreign, *(f"{self.source}: {warning}" for warning in self.warnings)]

    def to_json(self, system: str) -> dict[str, Any]:
        """A sentence in the system's own words has no place in the source, only a `nearest` one."""
        sentences = [one.to_json() for one in self.sentences]
        for (line, near), rewrite in zip_longest(self.written, self.rewrites):
            nearest = near and {name: near.to_json()[name] for name in ("text", "start", "end")}
            empty = dict.fromkeys(
                ["start", "end", "lead_in", "risk", "case", "classification", "topic", "plain", "share"]
            )
            sentences.append(
                {"text": line, "quote": line, **empty, "weak": False, "categories": [], "nearest": nearest}
                | ({"rewritten": rewrite} if rewrite else {})
            )
        warned = {"warnings": self.warnings} if self.warnings else {}
        read: dict[str, Any] = {"unread": [page for _, pages in self.unread for page in pages], "ocr": self.ocr}
        read |= {name: [one.to_json() for one in getattr(self, name)] for name in ("usual", "merits")}
        read |= {"unanswered": list(self.unanswered), "language": self.language}
        return {"source": self.source, "system": system, "sentences": sentences} | read | warned


def summaries_page(summaries: Sequence[Printed], system: str, budget: str) -> str:
    values = {"summaries": summaries, "system": system, "budget": budget, "wording": reading}
    template = Engine(dirs=[str(TEMPLATES)]).get_template("inference/printed.html")
    return template.render(Context(values, use_l10n=False, use_tz=False))
