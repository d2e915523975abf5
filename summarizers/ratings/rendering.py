"""A report as HTML, LaTeX, Markdown and terminal text. In each, a user's text stays text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from textwrap import fill
from typing import Any

from lxml.html import tostring
from lxml.html.builder import E

from summarizers.evaluation.latex import escape
from summarizers.ratings.report import Report, Section, Table

ROWS_ON_A_PAGE = 36
SYMBOLS = str.maketrans(
    {"α": r"$\alpha$", "ρ": r"$\rho$", "τ": r"$\tau$", "χ": r"$\chi$", "²": r"$^2$", "†": r"\dag{}"}
)


def to_html(report: Report, addresses: Mapping[str, str]) -> str:
    """The part inside a page. `addresses` gives that of each plot's file by its name."""
    warnings = [E.ul({"class": "notice warn"}, *map(E.li, report.warnings))] if report.warnings else []
    sections = (E.section(*_html_section(section, addresses)) for section in report.sections)
    return tostring(E.div(E.p({"class": "card finding"}, report.finding), *warnings, *sections), encoding="unicode")


def to_page(report: Report, addresses: Mapping[str, str], stylesheet: str) -> str:
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(f"{report.title} · PrivSum"),
        E.style(stylesheet),
    )
    top, heading = (tostring(part, encoding="unicode") for part in (head, E.h1(report.title)))
    body = to_html(report, addresses)
    return f'<!doctype html>\n<html lang="en">{top}<body><main>{heading}{body}</main></body></html>\n'


def _html_section(section: Section, addresses: Mapping[str, str]) -> Iterator[Any]:
    yield E.h2(section.title)
    yield from (E.p({"class": "prose"}, paragraph) for paragraph in section.paragraphs)
    for stem, description in (section.plots or {}).items():
        svg, pdf = addresses[f"{stem}.svg"], addresses.get(f"{stem}.pdf")
        figure = E.figure(_scroller(description, E.img({"class": "plot"}, src=svg, alt=description)))
        if pdf:
            links = E.a("SVG", href=svg), " · ", E.a("PDF", href=pdf)
            figure.append(E.figcaption({"class": "hint"}, "Download the plot: ", *links))
        yield figure
    for table in section.tables:
        parts = [_scroller(table.title, _html_table(table)), *[E.p({"class": "hint"}, table.note)] * bool(table.note)]
        if table.minor:
            yield E.details({"class": "disclosure"}, E.summary(table.title), *parts)
        else:
            yield from [E.h3(table.title)] * (table.title != section.title) + parts


def _scroller(name: str, content: Any) -> Any:
    return E.div({"class": "scroller", "tabindex": "0", "role": "group", "aria-label": name}, content)


def _html_table(table: Table) -> Any:
    def style(column: int) -> dict[str, str]:
        return {"class": "number"} if column >= table.text_columns else {}

    header = E.tr(*(E.th(style(at), name, scope="col") for at, name in enumerate(table.header)))
    rows = (
        E.tr(E.th(first, scope="row"), *(E.td(style(at), cell) for at, cell in enumerate(cells, start=1)))
        for first, *cells in table.rows
    )
    return E.table(E.thead(header), E.tbody(*rows))


def to_latex(report: Report) -> str:
    """Its tables, each cut into floats that fit a page, and shrunk if it is wider than the text."""
    parts = ["% Needs \\usepackage{booktabs,graphicx}.\n"]
    for table in (table for section in report.sections for table in section.tables):
        for start in range(0, len(table.rows), ROWS_ON_A_PAGE):
            caption = f"{table.title}, continued." if start else f"{table.title}. {table.note}"
            label = f"{table.key}-{start // ROWS_ON_A_PAGE + 1}" if start else table.key
            rows = islice(table.rows, start, start + ROWS_ON_A_PAGE)
            parts.append(_float(table, rows, f"{report.mark} {caption}".strip(), label))
    return "\n".join(parts)


def _float(table: Table, rows: Iterable[Sequence[str]], caption: str, label: str) -> str:
    def line(cells: Sequence[str]) -> str:
        # The empty group keeps a leading * from being read as part of the line break before it.
        return "{}" + " & ".join(re.sub(r"(?<![\w-])-(?=\d)", "$-$", _tex(cell)) for cell in cells) + r" \\"

    layout = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    tabular = "\n".join([r"\toprule", line(table.header), r"\midrule", *map(line, rows), r"\bottomrule"])
    return (
        f"\\begin{{table}}[htbp]\n\\centering\\small\n\\caption{{{_tex(caption)}}}\n\\label{{tab:{label}}}\n"
        "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%\n"
        f"\\begin{{tabular}}{{{layout}}}\n{tabular}\n\\end{{tabular}}}}\n\\end{{table}}\n"
    )


def _tex(text: str) -> str:
    return escape(text).translate(SYMBOLS)


def to_markdown(title: str, sections: Iterable[Section]) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_<>\[\]|#&~!]", r"\\\g<0>", " ".join(text.split()))

    parts = [f"# {plain(title)}"]
    for section in sections:
        parts += [f"## {plain(section.title)}", *map(plain, section.paragraphs)]
        for table in section.tables:
            rows = [table.header, ["---"] * len(table.header), *table.rows]
            parts += ["\n".join(f"| {' | '.join(map(plain, row))} |" for row in rows), plain(table.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def to_text(report: Report) -> str:
    parts = [fill(report.finding, 100)]
    for section in report.sections:
        parts += [f"{section.title}\n{'=' * len(section.title)}", *(fill(one, 100) for one in section.paragraphs)]
        for table in section.tables:
            rows = [[" ".join(cell.split()) for cell in row] for row in (table.header, *table.rows)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            styles = [f"{'<' if at < table.text_columns else '>'}{width}" for at, width in enumerate(widths)]
            lines = ("  ".join(map(format, row, styles)).rstrip() for row in rows)
            title = table.title * (table.title != section.title)
            parts.append("\n".join(filter(None, [title, *lines, fill(table.note, 100)])))
    return "\n\n".join(parts)
