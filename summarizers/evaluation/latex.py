"""The report's tables for a paper. They need the booktabs package."""

from collections.abc import Iterable, Iterator, Sequence

from summarizers.evaluation.results import Results
from summarizers.evaluation.tables import Cell, Table, legend, tables

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "–": "--",
        "\n": " ",
        "\r": " ",
    }
)


def escape(text: str) -> str:
    return text.translate(ESCAPES)


def to_latex(results: Results, dataset: str) -> str:
    parts = [f"% Needs \\usepackage{{booktabs}}. Snapshot {results.snapshot}\n"]
    if beside := results.published:
        caption = " ".join([f"{beside.title}.", beside.note, *beside.departures])
        rows = [list(map(escape, row)) for row in beside.rows]
        parts.append(
            _environment("published", caption, "p{.22\\linewidth}" * len(beside.columns), beside.columns, rows)
        )
    for table in tables(results):
        caption = f"{table.title}. {table.note} Dataset: {dataset}. {legend(results)}"
        parts.append(
            _environment(
                table.key, caption, "l" + "c" * len(table.columns), [table.heading, *table.columns], _rows(table)
            )
        )
    return "\n".join(parts)


def _rows(table: Table) -> Iterator[list[str]]:
    for line in table.lines:
        yield [escape(line.name), *map(_cell, line.cells)]
        yield ["", *(rf"{{\scriptsize {escape(cell.interval)}}}" if cell else "" for cell in line.cells)]


def _environment(key: str, caption: str, layout: str, header: Sequence[str], rows: Iterable[list[str]]) -> str:
    first, *body = (" & ".join(cells) + r" \\" for cells in [list(map(escape, header)), *rows])
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(caption)}}}",
            rf"\label{{tab:{key}}}",
            rf"\begin{{tabular}}{{{layout}}}",
            r"\toprule",
            first,
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return "--"
    value = rf"\textbf{{{escape(cell.value)}}}" if cell.best else escape(cell.value)
    return value + (rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else "")
