import json
import shutil
import sys
import textwrap

import click

from annotations.inference.printing import Printed
from summarizers.systems import reading


def show_as_json(printed: Printed, system: str) -> None:
    click.echo(json.dumps(printed.to_json(system), ensure_ascii=False))


def show_as_text(printed: Printed, heading: str, *, is_summary: bool = False) -> None:
    click.secho(f"{printed.source} ({heading})", bold=True)
    for gap in printed.gaps:
        click.secho(gap, fg="red")
    if printed.is_calm:
        click.echo(reading.NOTHING_STOOD_OUT)
    is_ranked = is_summary and any(one.rarity for one in printed.sentences)
    for name, sentences in printed.parts if is_ranked else printed.sections or [("", printed.sentences)]:
        if name:
            click.secho(f"\n{name}", underline=True)
        for one in sentences:
            _show_sentence(one, with_categories=not name, with_rarity=is_ranked)
    for line, source in printed.sourced:
        click.echo(f"- {line}")
        click.secho(f"  {source}", dim=True)
    lists = {
        "Usual terms": [one.line for one in printed.usual],
        "What it does well": [one.line for one in printed.merits] * is_ranked,
        "What it does not seem to answer": printed.unanswered,
    }
    for name, lines in lists.items():
        if lines:
            click.echo("\n- ".join([click.style(f"\n{name}", underline=True), *lines]))
    click.echo()


def _show_sentence(one: reading.Shown, *, with_categories: bool, with_rarity: bool) -> None:
    label = "-" if one.risk is None else f"{one.severity.upper() if one.is_flagged else one.severity:<7} "
    label += "" if one.risk is None or with_rarity else f"{one.percent:>2}% "
    line = click.style(one.line, bold=True) + f" ({one.rarity})" * bool(with_rarity and one.rarity)
    lines = [one.clause.text]
    if with_categories and one.categories:
        lines[0] += f" [{'; '.join(one.categories)}]"
    if sys.stdout.isatty():
        lines = textwrap.wrap(lines[0], max(20, min(110, shutil.get_terminal_size().columns) - len(label) - 1))
    body = ("\n" + " " * (len(label) + 1)).join([line] * bool(one.line) + lines)
    click.echo(f"{click.style(label, fg='red' if one.is_flagged else None, dim=one.weak)} {body}")
