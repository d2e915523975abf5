"""A corrected share is a filled point with its interval. A model's estimate is a hollow one, on a dashed line."""

from collections.abc import Iterator, Sequence
from math import ceil
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from summarizers.reports.files import report_files
from summarizers.reports.plots import BEST, CEILING, GRID, OTHER, legible, plot_files, short_label
from summarizers.trends.report import ALL, prevalence_report, rows_as_csv
from summarizers.trends.results import Prevalence, Row

COLUMNS, MOST_TICKS = 3, 15


def prevalence_files(results: Prevalence, stylesheet: str) -> dict[str, bytes]:
    files = report_files(prevalence_report(results), plot_files(figures(results)), stylesheet)
    return files | {"prevalence.csv": rows_as_csv(results)}


def figures(results: Prevalence) -> Iterator[tuple[str, Figure]]:
    if len(results.cases) > 1:
        return
    groups, periods = results.groups, [one.period for one in results.periods]
    lines = ceil(len(groups) / COLUMNS)
    figure = Figure(figsize=(9.6, 4.4 + 1.9 * lines), layout="constrained")
    grid = figure.add_gridspec(2 + lines, COLUMNS, height_ratios=[3, 0.8, *[1.6] * lines])
    whole, rows = figure.add_subplot(grid[0, :]), [row for row in results.rows if row.group is None]
    _shares(whole, rows, periods, MOST_TICKS)
    whole.set_title(fill(f"{legible(results.cases[0].line)} ({ALL.lower()}{' in the panel' * results.panel})", 110))
    sizes = figure.add_subplot(grid[1, :], sharex=whole)
    sizes.bar([periods.index(row.period) for row in rows], [row.services for row in rows], color=CEILING, width=0.6)
    sizes.set_ylabel("Services")
    whole.tick_params(labelbottom=False)
    for number, group in enumerate(groups):
        axes = figure.add_subplot(grid[2 + number // COLUMNS, number % COLUMNS], sharey=whole)
        _shares(axes, [row for row in results.rows if row.group == group], periods, MOST_TICKS // 4)
        axes.set_title(short_label(group))
    named = {label: mark for one in figure.axes for mark, label in zip(*one.get_legend_handles_labels(), strict=True)}
    whole.legend(named.values(), named, frameon=False)
    highest = max(max(row.ci[1], row.found / row.services) for row in results.rows)
    whole.set_ylim(0, min(1.02, max(0.1, 1.1 * highest)))
    yield "prevalence", figure


def _shares(axes: Axes, rows: Sequence[Row], periods: Sequence[str], ticks: int) -> None:
    raw = np.full(len(periods), np.nan)
    raw[[periods.index(row.period) for row in rows]] = [row.found / row.services for row in rows]
    size = 4.5 if len(periods) <= 4 * ticks else 2
    axes.plot(raw, "o--", color=OTHER, mfc="white", ms=size, lw=1, label="Model's estimate", clip_on=False)
    if corrected := [row for row in rows if row.corrected]:
        places, label = [periods.index(row.period) for row in corrected], "Corrected by people, with its 95% interval"
        axes.vlines(places, *zip(*(row.ci for row in corrected), strict=True), color=BEST, linewidth=1.8)
        axes.plot(places, [row.share for row in corrected], "o", color=BEST, ms=size, label=label, clip_on=False)
    shown = range(0, len(periods), ceil(len(periods) / ticks))
    axes.set_xticks(shown, [periods[at] for at in shown])
    axes.set_xlim(-0.5, len(periods) - 0.5)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=GRID)
