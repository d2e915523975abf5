"""This module gives an experiment's report what only the site knows, and adds its scores and summaries as files."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotations.datasets.models import FrozenContract
from annotations.datasets.snapshots import example_of
from annotations.experiments.models import Experiment
from annotations.experiments.queries import contracts_among, scored_summaries, service_values, tested_ids
from annotations.experiments.segments import classified
from annotations.inference.models import Summary
from annotations.reports import stylesheet
from summarizers.evaluation.lengths import scored_words
from summarizers.evaluation.references import scored_against
from summarizers.evaluation.report import experiment_report
from summarizers.evaluation.results import Results
from summarizers.evaluation.tables import Link
from summarizers.io.scratch import Spool, batched
from summarizers.io.tables import write_csv
from summarizers.metrics.classification import Confusion
from summarizers.reports.files import FILES, report_files
from summarizers.reports.model import Report
from summarizers.systems.output import Output

PART_BYTES = 2**20
ROWS_AT_ONCE = 100
DOWNLOADS = FILES | {
    "scores.csv": "Every single score, for your own analysis",
    "summaries.jsonl": "Every summary, with its references",
}


def report_of(experiment: Experiment, results: Results, link: Link | None = None) -> Report:
    dataset, report = experiment.dataset, experiment_report(results, experiment.name, link)
    invented = " (invented, model-labelled)" * dataset.collection.invented
    return replace(
        report,
        about=f"Dataset: {dataset}{invented}. Design: {experiment.design}.",
        signatures={**report.signatures, **({"data": dataset.credit} if dataset.credit else {})},
        data=results.to_json()
        | {"dataset": str(dataset), "plan": experiment.plan_json, "left_out": experiment.left_out},
    )


def experiment_files(
    experiment: Experiment, results: Results, report: Report, plots: Mapping[str, bytes]
) -> dict[str, Sequence[bytes]]:
    """Each file comes in parts. Those that grow with the dataset wait on disk."""
    scores = _segment_rows(experiment) if experiment.plan.classifies else _score_rows(experiment, results)
    files: dict[str, Sequence[bytes]] = {name: [own] for name, own in report_files(report, plots, stylesheet()).items()}
    files["scores.csv"] = _in_parts(map(write_csv, batched(scores, ROWS_AT_ONCE)))
    return files | ({"summaries.jsonl": _in_parts(_summary_lines(experiment))} if results.budgets else {})


def _in_parts(pieces: Iterable[bytes]) -> Spool[bytes]:
    parts, part = Spool[bytes](), bytearray()
    for piece in pieces:
        if len(part) >= PART_BYTES:
            parts.append(bytes(part))
            part.clear()
        part += piece
    parts.append(bytes(part))
    return parts


def _score_rows(experiment: Experiment, results: Results) -> Iterator[Sequence[object]]:
    parts = {row.measure for row in results.rows if row.is_part}
    measures, last = ([one for one in results.measures if (one in parts) == is_part] for is_part in (False, True))
    yield ["service", "name", "fold", "system", "budget", "seed", *measures, *Confusion._fields, *last]
    names = dict(
        FrozenContract.objects.filter(snapshot=experiment.snapshot).values_list("service__key", "service__name")
    )
    for _, one in scored_summaries(experiment):
        place = [one.service, names[one.service], experiment.folds[one.service], one.system, one.budget, one.seed]
        scores = service_values(one.confusion, one.values)
        yield [
            *place,
            *map(scores.get, measures),
            *(one.confusion or [None] * len(Confusion._fields)),
            *map(scores.get, last),
        ]


def _segment_rows(experiment: Experiment) -> Iterator[Sequence[object]]:
    yield ["service", "name", "fold", "system", "seed", "start", "end", "labelled", "predicted"]
    for one in classified(experiment):
        service = one.contract.service
        place = [service.key, service.name, experiment.folds[service.key], one.system, one.seed, one.start, one.end]
        yield [*place, "; ".join(one.labelled), "; ".join(one.predicted)]


def _summary_lines(experiment: Experiment) -> Iterator[bytes]:
    """Each service gets a line, with its references and every summary of it, for scoring elsewhere."""
    budgets = {str(one): one for one in experiment.plan.budgets}

    def as_it_was_scored(row: Mapping[str, Any]) -> dict[str, Any]:
        summary = dict(row)
        text, words = summary["text"], scored_words(summary.pop("outcome__values"), budgets[summary["budget"]])
        if len(text.split()) <= words:
            return summary
        return {**summary, "text": Output(text.split("\n"), None).cut(words).text, "uncut": text}

    for contract in contracts_among(experiment, tested_ids(experiment).values()):
        summaries = Summary.objects.filter(outcome__experiment=experiment, outcome__contract=contract)
        found = summaries.values("system", "budget", "seed", "text", "details", "outcome__values")
        record = {
            "service": contract.service.key,
            "references": scored_against(example_of(contract), experiment.plan.against),
            "summaries": sorted(
                map(as_it_was_scored, found), key=lambda one: (one["system"], one["budget"], one["seed"])
            ),
        }
        yield (json.dumps(record, ensure_ascii=False) + "\n").encode()
