"""A prevalence's report never lets a model's estimate pass for a corrected share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, fields, replace

from summarizers.errors import joined
from summarizers.io.tables import write_csv
from summarizers.reports.model import Cell, Estimate, Plot, Report, Section, Table, count, spell
from summarizers.trends.periods import UNDATED
from summarizers.trends.results import Prevalence, Row

ALL = "All services"
PERCENT, UNCHECKED = ".1%", "*"
# A table of every case gives only so many periods. Its files have them all.
LATEST_PERIODS = 6
ESTIMATE = (
    "A share marked * is a model's estimate. Its 95% interval allows for the number of services, and not for the "
    "model's mistakes, which can be far larger."
)
CORRECTED = (
    "A share without a mark was corrected by people's verdicts on a random sample. Its 95% interval is for the share "
    "of these very services, so it has none if people checked them all."
)
CHECKS = "The last two columns count the model's mistakes among the services that people checked."

Link = Callable[[Row], str]


def prevalence_report(results: Prevalence, link: Link = lambda row: "") -> Report:
    kinds = {row.corrected for row in results.rows}
    if len(results.cases) == 1:
        title, finding = results.cases[0].line, _finding(results)
        sections = [Section("Share of services", [Plot("prevalence", finding), *_of_one_case(results, link)])]
    else:
        title, table = f"What the services in {results.dataset} say", _of_every_case(results, link)
        finding = f"These are the shares of services that have each of {len(results.cases)} cases and classes."
        sections = [Section(table.title, [table])]
    if results.by != UNDATED:
        sections.append(Section("The services", [_turnover_in_words(results), _turnover(results)]))
    return Report(
        title,
        finding,
        sections,
        results.warnings,
        list(_methods(results)),
        results.signatures,
        results.to_json(),
        about=f"{_population(results)}, as read by {results.model}.",
        legend=" ".join([*[ESTIMATE] * (False in kinds), *[CORRECTED] * (True in kinds)]),
        proviso="A model's estimate." * (kinds == {False}),
    )


def rows_as_csv(results: Prevalence) -> bytes:
    names = [name for one in fields(Row) for name in (("low", "high") if one.name == "ci" else (one.name,))]
    cells = ([*row[:5], *row[5], str(row[6]).lower(), *row[7:]] for row in map(astuple, results.rows))
    return write_csv([names, *cells])


def _finding(results: Prevalence) -> str:
    rows = [row for row in results.rows if row.group is None]
    last, when = rows[-1], results.periods[-1].date if rows[-1].period == results.periods[-1].period else None
    opening = "" if results.by == UNDATED else f" on {when}" if when else f" at the end of {last.period}"
    low, high = (spell(end, PERCENT) for end in last.ci)
    figure = f"{spell(last.share, PERCENT)} of {last.services:,} service{'s' * (last.services > 1)} had it{opening}"
    if not last.corrected:
        first = next((row.period for row in rows if row.found), None) if results.by != UNDATED else None
        since = f" It first finds it in {first}{', the first period' * (first == rows[0].period)}." * bool(first)
        return f"A model estimates that {figure}.{since} People have not corrected this share."
    if last.checked == last.services:
        return f"{figure}. People checked every one."
    raw = spell(last.found / last.services, PERCENT)
    return (
        f"{figure} (95% interval {low} to {high}), by people's verdicts on {last.checked}. The model alone says {raw}."
    )


def _cell(row: Row | None, link: Link, *, counted: bool = False) -> Cell:
    if row is None:
        return Estimate(None)
    note = f"of {row.services:,}" * counted
    return Estimate(row.share, row.ci, PERCENT, mark=UNCHECKED * (not row.corrected), note=note, link=link(row))


def _of_one_case(results: Prevalence, link: Link) -> Iterator[Table]:
    rows, line = [row for row in results.rows if row.group is None], results.cases[0].line
    header = ["Period", "Services", "Found by the model", "Share", "Checked", "Missed", "Wrongly found"]
    cells: list[Sequence[Cell]] = [
        [row.period, count(row.services), count(row.found), _cell(row, link), *map(count, _checks(row))] for row in rows
    ]
    table = Table("prevalence", f"Services that say: {line}", header, cells)
    yield replace(table, note=CHECKS) if any(row.corrected for row in rows) else table.with_columns(range(4))
    if groups := results.groups:
        placed = {(row.period, row.group): row for row in results.rows}
        cells = [
            [row.period, *(_cell(placed.get((row.period, one)), link, counted=True) for one in groups)] for row in rows
        ]
        yield Table("groups", f"By group: {line}", ["Period", *groups], cells)


def _checks(row: Row) -> Sequence[int | None]:
    return (row.checked, row.missed, row.mistaken) if row.corrected else (None,) * 3


def _of_every_case(results: Prevalence, link: Link) -> Table:
    placed = {(row.case, row.period): row for row in results.rows if row.group is None}
    periods = list(dict.fromkeys(period for _, period in placed))
    note = f"These are the last {LATEST_PERIODS} periods. " * (len(periods) > LATEST_PERIODS)
    note += "Groups are left out. " * bool(results.groups)
    periods = periods[-LATEST_PERIODS:]
    cells: list[Sequence[Cell]] = [
        [case.line, case.key, *(_cell(placed[case.key, period], link) for period in periods)]
        for case in sorted(results.cases, key=lambda case: -placed[case.key, periods[-1]].share)
    ]
    note += "prevalence.csv and the JSON have every figure." * bool(note)
    return Table("prevalence", "Share of services", ["Case", "Key", *periods], cells, note)


def _turnover(results: Prevalence) -> Table:
    """The first period has none before it, so it cannot say who joined."""
    cells: list[Sequence[Cell]] = [
        [one.period, one.date or "", count(one.services), *(count(n if at else None) for n in (one.joined, one.left))]
        for at, one in enumerate(results.periods)
    ]
    header = ["Period", "Counted on", "Services", "Joined", "Left"]
    note = "A service is here only while it has a policy that counts, in a language that the model reads."
    return Table("services", "Services in the archive", header, cells, note)


def _turnover_in_words(results: Prevalence) -> str:
    if results.panel:
        return (
            f"The shares are of a fixed panel: the {results.throughout:,} of these services that are in every period."
        )
    return (
        "A share also moves when services join or leave the archive. A fixed panel rules that out, by counting only "
        f"the services that are in every period, which here are {results.throughout:,}."
    )


def _population(results: Prevalence) -> str:
    documents = f"The {joined(list(results.documents))}" if results.documents else "Every policy"
    return f"{documents} of {'a fixed panel of ' * results.panel}the services in {results.dataset}"


def _methods(results: Prevalence) -> Iterator[str]:
    dated = (
        f" Services were counted at the end of each {results.by}, and in the last one on {results.periods[-1].date}. A "
        "version holds from the date on which it was recorded until the next one, or until it left the archive."
    )
    yield (
        f"{_population(results)} was read by {results.model}, each version alone. A service has a case if any of these "
        "policies has a clause with it. A service counts only while it has a policy in a language that the model reads."
        + dated
        * (results.by != UNDATED)
    )
    if any(not row.corrected for row in results.rows):
        yield "A model's estimate is the share of services in which it found the case, with Wilson's interval."
    if any(row.corrected for row in results.rows):
        yield (
            "For a corrected share, people judged a simple random sample of that period's services, without being told "
            "the model's answer. The model's share was then corrected by prediction-powered inference (Angelopoulos et "
            "al., 2023), with its weight tuned on the sample and Wilson's interval for a finite population."
        )
    if results.credit:
        yield results.credit
