"""Measuring a trend scans what is new, draws any sample, counts the services and writes the report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotations.jobs.leases import Lease
from annotations.reports import stylesheet
from annotations.trends import actions
from annotations.trends.models import Sample, Scan, Trend
from annotations.trends.population import Population, check_is_whole, periods_for, sample_of, state_of
from annotations.trends.tasks import Measure, ScorePolicies
from summarizers.errors import BadInput, listed
from summarizers.trends.counting import Tally, Tracked
from summarizers.trends.figures import prevalence_files
from summarizers.trends.periods import UNDATED
from summarizers.trends.results import PeriodRow, Prevalence, Row, rows_of
from workers.handlers.experiments.signatures import PRECISION
from workers.handlers.trends.drawing import draw
from workers.handlers.trends.scoring import scan_all


def handle(lease: Lease, task: Measure) -> None:
    trend, scan = task.trend, task.scan
    check_is_whole(trend.dataset)
    if not scan_all(lease, ScorePolicies([scan.pk], f"the policies of {trend.dataset}", trend.dataset)):
        return
    population = Population(trend, scan, periods_for(trend))
    notes = [draw(lease, trend, scan, population, task.size)] if task.size else []
    lease.progress(0.9, "Counting the services")
    state, results = state_of(trend, scan), _counted(trend, scan, population)
    files = prevalence_files(results, stylesheet())
    trend.dataset.refresh_from_db()
    check_is_whole(trend.dataset)
    if state.split()[0] != trend.dataset.state:
        raise BadInput(f"{trend.dataset} changed while it was being counted. Try again.")
    with lease.hold():
        actions.store_results(trend, results, files, state)
        lease.succeed(url=trend.get_absolute_url(), notes=notes)


def _counted(trend: Trend, scan: Scan, population: Population) -> Prevalence:
    subjects = list(trend.subjects_in(scan).values())
    lines = {subject.key: subject.line for subject in subjects}
    samples = [one for one in trend.dataset.samples.all() if lines.get(one.subject) == one.line]
    periods = population.periods
    tally, ungrouped, counted = (
        Tally(len(periods), {one.subject: one.sizes for one in samples}, panel=trend.panel),
        0,
        0,
    )
    for service in _tracked(trend, population, samples):
        tally.add(service)
        is_counted = service.present.all() if trend.panel else service.present.any()
        counted, ungrouped = counted + 1, ungrouped + (service.group is None and bool(is_counted))
    if not tally.services:
        cause = "is in every period. Choose a later start" if trend.panel else f"has a policy that {scan} can read"
        raise BadInput(f"No service of {trend.dataset} {cause}.")
    dates = [None if trend.by == UNDATED else f"{period.moment:%Y-%m-%d}" for period in periods]
    rows = rows_of(tally, subjects, periods)
    return Prevalence(
        dataset=str(trend.dataset),
        model=str(scan),
        by=trend.by,
        panel=trend.panel,
        documents=trend.documents,
        throughout=tally.throughout,
        cases=subjects,
        periods=[
            PeriodRow(one.name, on, **vars(own)) for one, on, own in zip(periods, dates, tally.turnover, strict=True)
        ],
        rows=rows,
        warnings=[*_warnings(trend, scan, population, counted, ungrouped), *_unfinished(trend, rows)],
        signatures={"Findings": scan.signature} | _precision(scan, population) | _snapshot(trend),
        credit=trend.dataset.credit,
    )


def _tracked(trend: Trend, population: Population, samples: list[Sample]) -> Iterator[Tracked]:
    for members in population.members():
        has = population.subjects_of(members, trend.subject)
        verdicts: dict[int, dict[tuple[str, str], bool]] = defaultdict(dict)
        for sample in samples:
            own = sample.questions.filter(service__in=[one.pk for one in members]).exclude(verdict=None)
            for service, key, verdict in own.values_list("service", "key", "verdict"):
                verdicts[service][sample.subject, key] = bool(verdict)
        for member in members:
            texts = population.texts_of(member) if member.pk in verdicts else {}
            by_period = {
                (subject, number): verdict
                for (subject, key), verdict in verdicts[member.pk].items()
                for number, (wording, _) in texts.items()
                if wording == key
            }
            yield Tracked(member.rank, member.group, member.present, has[member.pk], by_period)


def _warnings(trend: Trend, scan: Scan, population: Population, counted: int, ungrouped: int) -> Iterator[str]:
    if unread := population.policies.values("service").distinct().count() - counted:
        yield f"Services that are left out, because {scan} cannot read their language: {unread:,}."
    if trend.groups and ungrouped:
        yield f"Services that have no group, and count only among all services: {ungrouped:,}."
    if trend.strangers:
        yield f"The table of groups names services that the dataset lacks: {listed(trend.strangers, 10)}."
    if trend.subject and (line := scan.subjects[trend.subject].line) != trend.title:
        yield f"The model's line for this case is now “{line}”. People's verdicts are about the words in the title."
    if scan.own_case and not (scan.own_case.shown and scan.own_case.shown.is_trusted):
        yield "This case has no trusted detector, so only the clauses that a person accepted were found."


def _unfinished(trend: Trend, rows: Sequence[Row]) -> Iterator[str]:
    if not (sample := sample_of(trend)):
        return
    if waiting := sample.questions.filter(verdict=None).count():
        yield f"Questions that wait for a verdict: {waiting:,}. A period is corrected once all of its own have one."
    elif not all(row.corrected for row in rows):
        yield (
            "Some shares are not corrected, because their sample has services or wordings that nobody was asked about. "
            "Draw again, and only those are asked."
        )


def _precision(scan: Scan, population: Population) -> dict[str, str]:
    courses = scan.courses.filter(policy__in=population.policies).exclude(precision="")
    used = courses.order_by("precision").values_list("precision", flat=True).distinct()
    return {PRECISION: ", ".join(used)} if used else {}


def _snapshot(trend: Trend) -> dict[str, str]:
    snapshot = trend.dataset.current_snapshot
    return {"Snapshot of the current versions": snapshot.hash} if snapshot else {}
