"""The report's tables for a paper. They need the booktabs package."""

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
    heading = f"% Needs \\usepackage{{booktabs}}. Snapshot {results.snapshot}\n"
    return "\n".join([heading, *(_table(table, f"Dataset: {dataset}. {legend(results)}") for table in tables(results))])


def _table(table: Table, note: str) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    body = []
    for entry in table.lines:
        body.append(line([escape(entry.system), *map(_cell, entry.cells)]))
        body.append(line(["", *(rf"{{\scriptsize {escape(cell.interval)}}}" for cell in entry.cells)]))
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{escape(f'{table.title}. {table.note} {note}')}}}",
            rf"\label{{tab:{table.key}}}",
            rf"\begin{{tabular}}{{l{'c' * len(table.columns)}}}",
            r"\toprule",
            line(["System", *map(escape, table.columns)]),
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )


def _cell(cell: Cell) -> str:
    value = rf"\textbf{{{escape(cell.value)}}}" if cell.best else escape(cell.value)
    return value + (rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else "")
