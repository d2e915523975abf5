"""A plot of means and intervals for each of the report's tables, as SVG and PDF."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from summarizers.evaluation.results import Results
from summarizers.evaluation.tables import Table, tables

BEST, OTHER, CEILING = "#1f5fbf", "#4b5563", "#9ca3af"
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.hashsalt": "privsum",  # With no date either, the same figures give the same bytes.
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": CEILING,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "ytick.left": False,
}
NOT_PLOTTED = ("words", "overran", "micro_f1")


def draw(results: Results) -> Iterator[tuple[str, bytes]]:
    """File names and contents."""
    for table in tables(results):
        if len(table.lines) > 1:
            with matplotlib.rc_context(STYLE):
                files = _files(_intervals(table), table.key)
            yield from files


def _files(figure: Figure, stem: str) -> list[tuple[str, bytes]]:
    files = []
    for suffix, no_date in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
        file = io.BytesIO()
        figure.savefig(file, format=suffix, metadata=no_date)
        files.append((f"{stem}.{suffix}", file.getvalue()))
    return files


def _intervals(table: Table) -> Figure:
    columns = [at for at, cell in enumerate(table.lines[0].cells) if cell.row.metric not in NOT_PLOTTED]
    figure = Figure(figsize=(9.6, 0.8 + 0.27 * len(table.lines)), layout="constrained")
    for axes, column in zip(figure.subplots(1, len(columns), sharey=True, squeeze=False)[0], columns, strict=True):
        _panel(axes, table, column)
    return figure


def _panel(axes: Axes, table: Table, column: int) -> None:
    for place, line in enumerate(table.lines):
        cell = line.cells[column]
        colour = CEILING if line.is_ceiling else BEST if cell.best else OTHER
        axes.hlines(place, cell.row.ci[0], cell.row.ci[1], color=colour, linewidth=1.8)
        axes.plot(cell.row.mean, place, "D" if cell.best else "o", color=colour, markersize=4.5, clip_on=False)
    axes.set_yticks(range(len(table.lines)), [line.system for line in table.lines])
    axes.set(title=table.columns[column], xlim=(0, None), ylim=(len(table.lines) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="x", color="#e5e7eb")
    axes.set_axisbelow(True)
