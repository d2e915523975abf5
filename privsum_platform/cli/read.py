"""`privsum summarize` and `privsum classify`: the reader, in a terminal."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from annotations.inference.printing import Printed, summaries_page
from privsum_platform.cli.options import budget_of, budget_options
from privsum_platform.home import may_have_database
from summarizers import reading
from summarizers.budget import Budget
from summarizers.catalog import DEFAULT, System, parse_system
from summarizers.errors import BadInput
from summarizers.summarize import summarize as select
from summarizers.text.words import looks_english
from summarizers.types import Contract, Document, Example

if TYPE_CHECKING:
    from summarizers.risk.trained import Trained

USUAL_BUDGET = Budget(6, "sentences")
FILES = click.argument("files", nargs=-1, required=True, metavar="FILE...")


@dataclass
class Batch:
    """The documents of one call. One that cannot be read is reported, and the rest are still done."""

    names: Sequence[str]
    failed: bool = False

    def __iter__(self) -> Iterator[tuple[str, Document]]:
        from summarizers.text.inputs import documents_at

        for name in self.names:
            for source, document in documents_at(name):
                if isinstance(document, BadInput):
                    click.echo(f"Error: {document}", err=True)
                    self.failed = True
                else:
                    yield source, document

    def exit(self) -> None:
        if self.failed:
            raise click.exceptions.Exit(1)


@click.command()
@FILES
@click.option(
    "--system", "name", default=DEFAULT, show_default=True, help="Such as default-cf, textrank or a trained model."
)
@budget_options
@click.option("--format", "output", type=click.Choice(["text", "jsonl", "html"]), default="text", show_default=True)
def summarize(
    files: Sequence[str], name: str, sentences: str | None, words: str | None, ratio: str | None, output: str
) -> None:
    """Summarise policies: files, folders, zips, web addresses, or - for standard input.

    A summary is six sentences unless another length is given.
    """
    budget = budget_of(sentences, words, ratio) or USUAL_BUDGET
    system, model = _system(name)
    batch, pages = Batch(files), []
    for source, document in batch:
        printed = _read(source, document, system, model, budget)
        if not printed.sentences and budget.unit == "words" and not printed.nothing_stood_out:
            click.echo(f"Warning: no sentence of {source} fits in {budget}.", err=True)
        if output == "html":
            pages.append(printed)
        else:
            _print(printed, system, output, f"{system.name}, {budget}")
    if output == "text" and model:
        click.echo(reading.DISCLAIMER, err=True)
    if pages:
        click.echo(summaries_page(pages, system.name, str(budget)))
    batch.exit()


@click.command()
@FILES
@click.option("--model", "name", default=DEFAULT, show_default=True)
@click.option("--format", "output", type=click.Choice(["text", "jsonl"]), default="text", show_default=True)
def classify(files: Sequence[str], name: str, output: str) -> None:
    """Give every sentence of each policy its probability of being risky."""
    system, model = _system(name)
    if model is None:
        raise BadInput(f"{name} is a baseline, which gives no scores. Use default, or a model that you trained.")
    batch = Batch(files)
    for source, document in batch:
        _print(_read(source, document, system, model, None), system, output, system.name)
    batch.exit()


def _system(name: str) -> tuple[System, "Trained | None"]:
    """The database is opened only for a name that is not built in."""
    try:
        system = parse_system(name)
    except BadInput:
        if not may_have_database():
            raise
        return _stored_system(name)
    if system.method:
        raise BadInput(f"{name} must be trained first: privsum train {system.method.name} --dataset NAME.")
    if system.needs_training or system.is_ceiling:
        raise BadInput(f"{name} needs labelled policies. Use it in privsum evaluate.")
    from summarizers.risk.trained import default

    return system, default() if system.trained else None


def _stored_system(name: str) -> tuple[System, "Trained"]:
    from privsum_platform.startup import open_site

    open_site()
    from annotations.inference.actions import model_named
    from annotations.inference.queries import trained_names
    from workers.cache import loaded

    system = parse_system(name, trained_names())
    return system, loaded(model_named(system.trained))


def _read(source: str, document: Document, system: System, model: "Trained | None", budget: Budget | None) -> Printed:
    contract = Contract((document,))
    assessment = model.assess(contract) if model else None
    numbers = select(system, Example("", contract), budget, assessment) if budget else range(len(contract.sentences))
    if not (model and assessment):
        return Printed(source, reading.show(contract, numbers), nothing_stood_out=False, foreign=False)
    foreign = model.card.language == "en" and not looks_english(document.text)
    if foreign:
        click.echo(f"Warning: {source} {reading.NOT_ENGLISH}", err=True)
    everything = reading.show(contract, range(len(contract.sentences)), reading.Verdicts.of(assessment))
    calm = not any(one.is_flagged for one in everything)
    return Printed(
        source, [everything[number] for number in numbers], calm, foreign, reading.merits(everything) if budget else ()
    )


def _print(printed: Printed, system: System, output: str, heading: str) -> None:
    if output == "jsonl":
        sentences = [one.to_json() for one in printed.sentences]
        click.echo(
            json.dumps({"source": printed.source, "system": system.name, "sentences": sentences}, ensure_ascii=False)
        )
        return
    click.secho(f"{printed.source} ({heading})", bold=True)
    if printed.nothing_stood_out:
        click.echo(reading.NOTHING_STOOD_OUT)
    for one in printed.sentences:
        _print_sentence(one)
    click.echo()


def _print_sentence(one: reading.Shown) -> None:
    label = (
        "-" if one.risk is None else f"{one.severity.upper() if one.is_flagged else one.severity:<7} {one.percent:>2}% "
    )
    lines = [" ".join(filter(None, [one.sentence.lead_in, one.sentence.text]))]
    if sys.stdout.isatty():
        lines = textwrap.wrap(lines[0], max(20, min(110, shutil.get_terminal_size().columns) - len(label) - 1))
    body = ("\n" + " " * (len(label) + 1)).join([click.style(one.line, bold=True)] * bool(one.line) + lines)
    click.echo(f"{click.style(label, fg='red' if one.is_flagged else None, dim=one.weak)} {body}")
