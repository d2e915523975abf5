"""This module gives every plot its look and its files, and plots any table of estimates."""

import io
from collections.abc import Iterable
from typing import Any

import matplotlib
from anyascii import anyascii
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator

from summarizers.reports.model import Estimate, SystemName, Table

BEST, OTHER, CEILING, GRID = "#1f5fbf", "#4b5563", "#9ca3af", "#e5e7eb"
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


def plot_files(figures: Iterable[tuple[str, Figure]]) -> dict[str, bytes]:
    """Each key and figure gives an SVG and a PDF. Pass a generator, so that the figures are made in the style."""
    files = {}
    with matplotlib.rc_context(STYLE):
        for key, figure in figures:
            for suffix, no_date in (("svg", {"Date": None}), ("pdf", {"CreationDate": None})):
                file = io.BytesIO()
                figure.savefig(file, format=suffix, metadata=no_date)
                files[f"{key}.{suffix}"] = file.getvalue()
                figure.set_layout_engine(None)  # Laying it out again would take longer than drawing it.
    return files


def interval_plot(table: Table) -> Figure:
    """Each column of estimates gets a panel."""
    figure = Figure(figsize=(9.6, 0.8 + 0.27 * len(table.rows)), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, len(table.header) - 1, sharey=True, squeeze=False)[0], start=1):
        _panel(axes, table, column)
    return figure


def _panel(axes: Axes, table: Table, column: int) -> None:
    for place, row in enumerate(table.rows):
        name, cell = row[0], row[column]
        if not isinstance(cell, Estimate) or cell.value is None:
            continue
        colour = CEILING if isinstance(name, SystemName) and name.is_ceiling else BEST if cell.bold else OTHER
        if cell.interval:
            axes.hlines(place, cell.interval[0], cell.interval[1], color=colour, linewidth=1.8)
        axes.plot(cell.value, place, "D" if cell.bold else "o", color=colour, markersize=4.5, clip_on=False)
    name_rows(axes, [str(row[0]) for row in table.rows])
    axes.set(title=legible(table.header[column]), xlim=(min(0, axes.dataLim.x0), None))
    axes.xaxis.set_major_locator(MaxNLocator(3))


def name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(short_label, names)))
    axes.set(ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", color=GRID)
    axes.set_axisbelow(True)


def legible(text: str) -> str:
    """What the font lacks would be drawn as boxes, so it is spelt in Latin letters."""
    font = get_font(findfont(FontProperties()))
    return "".join(one if font.get_char_index(ord(one)) or one == "\n" else anyascii(one) for one in text)


def short_label(name: str) -> str:
    """An option that names an encoder would leave no room for the plot."""
    name = legible(name)
    return name if len(name) <= 40 else f"{name[:16]}…{name[-19:]}"
