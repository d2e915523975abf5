from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from annotations.corpus.models import PolicyVersion
from annotations.datasets.freezing import digest
from annotations.experiments.models import Experiment
from annotations.experiments.segments import classified
from annotations.exports.manifests import provenance
from annotations.exports.reading import Contents
from annotations.inference.models import Summary
from annotations.studies.exports import Collected
from annotations.studies.models import Standing, Study
from annotations.studies.readiness import Draft
from summarizers.errors import BadInput
from summarizers.exports.export import Export, table_export
from summarizers.exports.writers import Table
from summarizers.ratings.codebook import SCALE_COLUMNS
from summarizers.ratings.sheet import NAMES, sheet_columns, sheet_rows
from summarizers.systems.output import REWRITES

Batches = Iterator[Sequence[Sequence[Any]]]
RUN = {"service": str, "fold": int, "system": str, "seed": int}
SPAN = {"document": str, "version": str, "start": int, "end": int}
SUMMARY_COLUMNS = RUN | {"budget": str, "text": str, "spans": [SPAN]}
CATEGORY_COLUMNS = RUN | SPAN | {"text": str, "categories": [str], "predicted": [str]}


def experiment_export(experiment: Experiment, format: str = "jsonl") -> Export:
    """Export every summary, or for classifiers every tested segment. `fold` is the round in which the service was
    tested.
    """
    snapshot = experiment.snapshot
    if experiment.results_json is None or snapshot is None:
        raise BadInput(f"The experiment “{experiment}” has not finished, so it has no outputs yet.")
    classifies = experiment.plan.classifies
    outputs = experiment.category_predictions if classifies else experiment.outcomes
    sources = provenance([snapshot])
    about = {
        "title": f"{experiment}: outputs",
        "table": "outputs",
        "description": f"A row for each {'tested segment' if classifies else 'summary'} of each system.",
        "dataset": str(experiment.dataset),
        "snapshot": snapshot.hash,
        "experiment": {
            "id": experiment.pk,
            "finished": str(experiment.job.finished),
            "plan": experiment.plan.to_json(),
        },
        "counts": {"services": len(experiment.folds), "outputs": outputs.count()},
        "sources": sources["sources"],
        "warnings": [*sources["warnings"], *experiment.warnings],
        "splits": "Each output was made on a test service.",
    }
    columns, rows = (CATEGORY_COLUMNS, _categories) if classifies else (SUMMARY_COLUMNS, _summaries)
    table = Table(columns, lambda _: rows(experiment, Contents(snapshot)), ["test"])
    return table_export(f"experiment-{experiment.pk}-outputs", format, table, about)


def _versions(service: int) -> dict[int, tuple[str, str]]:
    found = PolicyVersion.objects.filter(policy__service=service).values_list("pk", "policy__key", "sha256")
    return {pk: (key, sha256) for pk, key, sha256 in found}


def _summaries(experiment: Experiment, contents: Contents) -> Batches:
    for entry in contents.entries:
        found = Summary.objects.filter(outcome__experiment=experiment, outcome__contract=entry.pk).defer("details")
        rewritten = set(found.filter(details__has_key=REWRITES).values_list("pk", flat=True))
        summaries = sorted(found, key=lambda one: (one.system, one.budget, one.seed))
        versions = _versions(summaries[0].service_id) if summaries else {}
        yield [
            (
                *(entry.key, experiment.folds[entry.key], one.system, one.seed, one.budget, one.text),
                # The spans of a summary in the system's own words are only the passages nearest to it, unless it
                # rewrote them.
                [dict(zip(SPAN, (*versions[at], *span), strict=True)) for at, *span in one.spans]
                if one.sentences or one.pk in rewritten
                else [],
            )
            for one in summaries
        ]


def _categories(experiment: Experiment, _: Contents) -> Batches:
    for service, found in groupby(classified(experiment), key=lambda one: one.contract.service):
        versions, place = _versions(service.pk), (service.key, experiment.folds[service.key])
        yield [
            (
                *place,
                one.system,
                one.seed,
                *versions[one.version],
                one.start,
                one.end,
                one.text,
                one.labelled,
                one.predicted,
            )
            for one in found
        ]


def study_export(study: Study, format: str = "csv") -> Export:
    """Export the ratings that are analysed, as `privsum ratings` reads them."""
    sheet = None if study.is_draft else Collected(Draft(study)).sheet(Standing.COMPLETE)
    if sheet is None or not sheet.ratings:
        raise BadInput(f"The study “{study}” has no ratings yet. They appear when a participant is complete.")
    rows = sheet_rows(sheet)
    origin = "simulated" if study.simulated else "participants"
    about = {
        "title": f"{study}: ratings",
        "table": "ratings",
        "description": "A row for each rating by a participant who completed the study and was not excluded.",
        "hash": digest([row[: -len(SCALE_COLUMNS)] for row in rows]),  # It names the ratings, and may be cited.
        "counts": {"ratings": len(rows)}
        | {f"{name}s": len({row[at] for row in rows}) for at, name in enumerate(NAMES)},
        "origins": {origin: len(rows)},
        "codebook": {question: asdict(scale) for question, scale in sheet.scales.items()},
        "sources": [],
        "warnings": ["These ratings are simulated. No person gave them."] * study.simulated,
        "splits": "Ratings are not split.",
    }
    table = Table(sheet_columns(sheet), lambda _: [rows], ["train"])
    return table_export(f"study-{study.pk}-ratings", format, table, about)
