"""`privsum summarize` and `privsum classify`: the reader, in a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from annotations.inference.printing import Printed, summaries_page
from privsum_platform.cli.options import budget_options, device_option
from privsum_platform.cli.showing import show_as_json, show_as_text
from privsum_platform.reading import USUAL_BUDGET, Kit
from summarizers.errors import BadInput
from summarizers.io.sources import page_folders
from summarizers.systems import reading
from summarizers.systems.budget import Budget, budget_of
from summarizers.systems.registry import DEFAULT
from summarizers.types import Document

FILES = click.argument("files", nargs=-1, required=True, metavar="FILE...")
CATEGORIES = click.option("--categories", default="", metavar="MODEL", help="A trained category classifier.")


@dataclass
class Batch:
    """A batch holds the documents of one call. One that cannot be read is reported, and the rest are still done."""

    names: Sequence[str]
    failed: bool = False

    def __iter__(self) -> Iterator[tuple[str, Document]]:
        from summarizers.documents.inputs import documents_at

        parts = {folder for name in self.names for folder in page_folders(Path(name))}
        for name in (name for name in self.names if Path(name) not in parts):
            for source, document in documents_at(name):
                if isinstance(document, BadInput):
                    self.report(str(document))
                else:
                    self.failed |= bool(document.unread)
                    yield source, document

    def report(self, problem: str) -> None:
        click.echo(f"Error: {problem}", err=True)
        self.failed = True

    def exit(self) -> None:
        if self.failed:
            raise click.exceptions.Exit(1)


@click.command()
@FILES
@click.option(
    "--system", "name", default=DEFAULT, show_default=True, help="Such as default-cf, textrank or a trained model."
)
@budget_options
@CATEGORIES
@device_option
@click.option("--format", "output", type=click.Choice(["text", "jsonl", "html"]), default="text", show_default=True)
def summarize(
    files: Sequence[str],
    name: str,
    sentences: str | None,
    words: str | None,
    ratio: str | None,
    categories: str,
    output: str,
) -> None:
    """Summarise policies: files, folders, zips, web addresses, or - for standard input.

    A summary is six sentences unless another length is given.
    """
    budget, kit = budget_of(sentences, words, ratio) or USUAL_BUDGET, Kit.of(name, categories)
    batch, pages = Batch(files), []
    for source, document in batch:
        try:
            printed = _read(source, document, kit, budget)
        except BadInput as problem:
            batch.report(f"{source}: {problem}")
            continue
        is_empty = not (printed.sentences or printed.written or printed.nothing_stood_out)
        if is_empty and not kit.system.is_external and budget.unit == "words":
            click.echo(f"Warning: no sentence of {source} fits in {budget}.", err=True)
        if output == "html":
            pages.append(printed)
        elif output == "jsonl":
            show_as_json(printed, kit.system.name)
        else:
            show_as_text(printed, f"{kit.system.name}, {budget}", is_summary=True)
    if output == "text" and kit.model and kit.model.card.names_subjects:
        click.echo(reading.SUBJECTS_ONLY, err=True)
    if output == "text" and (kit.model or kit.system.writes_own_lines):
        click.echo(reading.DISCLAIMER, err=True)
    if pages:
        click.echo(summaries_page(pages, kit.system.name, str(budget)))
    batch.exit()


@click.command()
@FILES
@click.option("--model", "name", default=DEFAULT, show_default=True)
@CATEGORIES
@device_option
@click.option("--format", "output", type=click.Choice(["text", "jsonl"]), default="text", show_default=True)
def classify(files: Sequence[str], name: str, categories: str, output: str) -> None:
    """Give every sentence of each policy its probability of being risky, and perhaps its categories."""
    kit, batch = Kit.for_classifying(name, categories), Batch(files)
    for source, document in batch:
        try:
            (show_as_json if output == "jsonl" else show_as_text)(_read(source, document, kit, None), kit.system.name)
        except BadInput as problem:
            batch.report(f"{source}: {problem}")
    batch.exit()


def _read(source: str, document: Document, kit: Kit, budget: Budget | None) -> Printed:
    printed = kit.read(source, document, budget)
    for caution in printed.cautions:
        click.echo(f"Warning: {caution}", err=True)
    return printed
