"""This module draws each question's ratings as diverging stacked bars and as box plots."""

from collections.abc import Callable, Iterator
from textwrap import fill

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from summarizers.ratings.report import has_bars, stems
from summarizers.ratings.results import Findings, Results
from summarizers.reports.model import Report
from summarizers.reports.plots import BEST, OTHER, legible, name_rows, plot_files, short_label

NEUTRAL = "#d4d4d4"
SMALLEST_LABELLED = 7


def draw(report: Report, results: Results) -> dict[str, bytes]:
    return plot_files(_figures(report, results))


def _figures(report: Report, results: Results) -> Iterator[tuple[str, Figure]]:
    for stem, (key, found) in zip(stems(results), results.questions.items(), strict=True):
        title = fill(legible(report.caption(found.scale.wording or key)), 110, max_lines=2)
        if has_bars(found):
            yield f"{stem}-bars", _figure(found, title, _bars)
        yield f"{stem}-box", _figure(found, title, _boxes)


def _figure(found: Findings, title: str, paint: Callable[[Axes, Findings], None]) -> Figure:
    figure = Figure(figsize=(9.6, 1.15 + 0.32 * len(found.systems)), layout="constrained")
    axes = figure.subplots()
    paint(axes, found)
    name_rows(axes, list(found.systems))
    figure.suptitle(title, x=0.005, ha="left", fontsize=10)
    return figure


def _bars(axes: Axes, found: Findings) -> None:
    """The lower half of the scale lies left of zero, and its midpoint straddles it."""
    scale = found.scale
    points = np.arange(scale.low, scale.high + 1)
    shares = np.array([[100 * dict(one.counts).get(at, 0) / one.n for at in points] for one in found.systems.values()])
    left = -(shares[:, points < scale.middle].sum(axis=1) + shares[:, points == scale.middle].sum(axis=1) / 2)
    reach = max(-left.min(), left.max() + 100) + 2
    # Red against blue reads as bad against good, and where the midpoint is best, neither end is good.
    colours = matplotlib.colormaps["PuOr" if scale.best == "middle" else "RdBu"]
    for at, point in enumerate(points):
        lean = (point - scale.middle) / (scale.high - scale.middle) * (-1 if scale.best == "low" else 1)
        colour = colours(0.5 + 0.38 * lean) if lean else NEUTRAL
        name = f"{point:g} {short_label(scale.labels[at])}" if scale.labels else f"{point:g}"
        bars = axes.barh(range(len(shares)), shares[:, at], 0.7, left, color=colour, edgecolor="white", label=name)
        labels = [f"{share:.0f}%" if share >= SMALLEST_LABELLED else "" for share in shares[:, at]]
        axes.bar_label(bars, labels, label_type="center", fontsize=7.5, color="white" if abs(lean) > 0.7 else "black")
        left = left + shares[:, at]
    axes.axvline(0, color=OTHER, linewidth=0.8, zorder=0.9)
    axes.set(xlim=(-reach, reach))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{abs(share):.0f}%"))
    columns = len(points) if len(points) <= 5 or not scale.labels else 4
    axes.figure.legend(loc="outside lower center", ncols=columns, frameon=False, handlelength=1)


def _boxes(axes: Axes, found: Findings) -> None:
    scale, described = found.scale, list(found.systems.values())
    axes.boxplot(
        [[score for score, count in one.counts for _ in range(count)] for one in described],
        positions=range(len(described)),
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#e8f0fc", "edgecolor": OTHER},
        medianprops={"color": "black", "linewidth": 2},
        flierprops={"markersize": 3},
    )
    for place, one in enumerate(described):
        axes.hlines(place, *(one.ci or (one.mean, one.mean)), color=BEST, linewidth=2.5, zorder=3)
        axes.plot(one.mean, place, "D", color=BEST, markersize=5, zorder=3)
    edge = (scale.high - scale.low) / 30
    axes.set(
        xlim=(scale.low - edge, scale.high + edge),
        xlabel="Box: quartiles and median. Diamond: mean, with its 95% interval.",
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=has_bars(found)))
