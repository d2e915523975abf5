"""`privsum prevalence`, `privsum changes` and `privsum compare`."""

import json
import sys
from datetime import date
from pathlib import Path

import click

from privsum_platform.cli.output import prepare_folder, replace_file
from privsum_platform.startup import open_site
from summarizers.errors import BadInput, unknown
from summarizers.io.dates import date_of
from summarizers.io.names import key_of
from summarizers.trends.periods import MONTHS


def _day(context: click.Context, option: click.Parameter, text: str | None) -> date | None:
    if text and text.isascii() and text.isdigit() and len(text) == 4:
        text = f"{text}-12-31" if option.name == "on" else f"{text}-01-01"
    return date_of(text, f"--{option.name}").date() if text else None


@click.command()
@click.option("--dataset", "name", required=True, metavar="NAME")
@click.option(
    "--case",
    default="",
    metavar="KEY",
    help="A case, an own case's name, class:NAME or practice:NAME.  [default: every case]",
)
@click.option("--by", type=click.Choice(list(MONTHS)), default="year", show_default=True)
@click.option("--since", metavar="DATE", callback=_day, help="Start with the period that has this date.")
@click.option("--panel", is_flag=True, help="Count only the services that are in every period.")
@click.option("--groups", type=click.Path(path_type=Path), metavar="FILE", help="A table of service and group.")
@click.option("--document", "documents", multiple=True, metavar="TITLE", help="Count only such policies. Repeat it.")
@click.option("--model", default="", metavar="NAME", help="A trained risk model.  [default: the reader's]")
@click.option(
    "--draw", type=click.IntRange(10, 1000), metavar="N", help="Draw N services a period for people to check."
)
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), metavar="DIR", help="Also write the report and its plot here.")
def prevalence(
    name: str,
    case: str,
    by: str,
    since: date | None,
    panel: bool,
    groups: Path | None,
    documents: tuple[str, ...],
    model: str,
    draw: int | None,
    output: str,
    out: Path | None,
) -> None:
    """Give the share of a dataset's services that have a case, over time."""
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.trends import actions
    from annotations.trends.models import Trend
    from privsum_platform.cli.jobs import run_with_progress
    from privsum_platform.cli.report import print_report, print_warnings
    from summarizers.io.sources import single_file
    from summarizers.trends.report import prevalence_report

    dataset = dataset_named(name)
    table = actions.groups_in(single_file(groups).read(), groups.name, dataset) if groups else None
    if out:
        prepare_folder(out)
    trend = actions.ask(dataset, case, model=model, by=by, since=since, panel=panel, documents=documents, groups=table)
    for note in run_with_progress(actions.submit_measuring(trend, size=draw or 0, user=None, inline=True)).result[
        "notes"
    ]:
        click.echo(f"{note} People answer them on the site, under Projects.", err=True)
    results = Trend.objects.get(pk=trend.pk).results
    assert results is not None
    print_warnings(report := prevalence_report(results))
    if out:
        _write({file.name: bytes(file.content) for file in trend.files.all()}, out, groups)
    if output == "json":
        click.echo(json.dumps(report.data, ensure_ascii=False))
    else:
        print_report(report)


def _write(files: dict[str, bytes], out: Path, groups: Path | None) -> None:
    """An earlier report's plot would pass for this one's."""
    if groups and any((out / name).exists() and groups.samefile(out / name) for name in files):
        raise BadInput(f"The report would replace {groups}. Choose another --out.")
    for name in {"prevalence.svg", "prevalence.pdf"} - files.keys():
        (out / name).unlink(missing_ok=True)
    for name, content in files.items():
        replace_file(out / name, content)
    click.echo(f"The report is {out / 'report.html'}", err=True)


@click.command()
@click.option("--dataset", "name", metavar="NAME", help="A history.  [default: the whole site]")
@click.option("--since", metavar="DATE", callback=_day)
@click.option("--case", default="", metavar="KEY", help="Only this case.")
@click.option("--format", "output", type=click.Choice(["text", "jsonl"]), default="text", show_default=True)
def changes(name: str | None, since: date | None, case: str, output: str) -> None:
    """List material changes, the newest first. Rewording is left out."""
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.inference.actions import reader_model
    from annotations.trends.changes import CAUTION, material, record_of
    from annotations.trends.scans import reader_scans
    from annotations.trends.subjects import subject_named
    from privsum_platform.cli.jobs import score_policies
    from summarizers.exports.writers import json_lines

    dataset = dataset_named(name) if name else None
    if dataset and not dataset.is_history:
        raise BadInput(f"{dataset} is not a history, so its policies have no dated versions. Name one that is.")
    subject = subject_named(case, reader_model())[0] if case else None
    if subject and not subject.is_case:
        raise BadInput(f"Changes are listed by case, and {case!r} is a class or a practice. Name a case.")
    score_policies(dataset)
    found = material(reader_scans(), None, dataset=dataset, since=since, case=subject.key if subject else "")
    for change in found.iterator(500):
        if output == "jsonl":
            click.echo(json_lines([record_of(change)]), nl=False)
            continue
        click.echo(f"{change.date:%Y-%m-%d}  {change.course.policy.full_title}\n{change.verb}: {change.headline}")
        click.echo(
            "".join(f"  {side}: {text}\n" for side, text in (("Was", change.before), ("Now", change.after)) if text)
        )
    click.echo(CAUTION if found.exists() else "The model found no material change.", err=True)


@click.command()
@click.option("--dataset", "name", required=True, metavar="NAME")
@click.option("--service", "names", multiple=True, metavar="NAME", help="Repeat it.  [default: all of the dataset's]")
@click.option("--on", metavar="DATE", callback=_day, help="In a history, as they were on this day.  [default: now]")
@click.option("--format", "output", type=click.Choice(["csv", "jsonl"]), default="csv", show_default=True)
def compare(name: str, names: tuple[str, ...], on: date | None, output: str) -> None:
    """Print the table of services by cases. JSON Lines has each clause too."""
    open_site()
    from annotations.datasets.queries import dataset_named
    from annotations.trends.comparing import services_of, table_of
    from annotations.trends.scans import reader_scans
    from privsum_platform.cli.jobs import score_policies

    services = services_of(dataset := dataset_named(name))
    if on and not dataset.is_history:
        raise BadInput(f"{dataset} is not a history, so it has no dates. Leave out --on.")
    if names:
        known = {key_of(one): pk for pk, *own in services.values_list("pk", "key", "name") for one in own}
        if stranger := next((one for one in names if key_of(one) not in known), None):
            raise unknown("service", stranger, services.order_by("name").values_list("name", flat=True)[:5000])
        services = services.filter(pk__in=[known[key_of(one)] for one in names])
    score_policies(None if names else dataset, list(services) if names else [])
    sys.stdout.buffer.writelines(table_of(services, reader_scans(), on, output))
    click.echo("This is a model's reading. A 0 means that it found no such clause, not that there is none.", err=True)
