"""Scoring a contract for the reader, with its summary at every length that the slider offers."""

from collections.abc import Sequence

from annotations.corpus.models import Segmentation
from annotations.corpus.queries import contract_of, segmentations_by_id
from annotations.inference.actions import store_scores
from annotations.inference.models import RiskModel
from annotations.inference.queries import reader_scores
from annotations.inference.reader import LONGEST, MODES
from annotations.jobs.leases import Lease
from summarizers.budget import Budget
from summarizers.catalog import DEFAULT, parse_system
from summarizers.summarize import summarize
from summarizers.types import Example
from workers.cache import loaded


def handle(lease: Lease) -> None:
    arguments = lease.job.arguments
    lease.progress(0.2, "Scoring its sentences")
    score_for_reader(
        lease, RiskModel.objects.get(pk=arguments["model"]), segmentations_by_id(arguments["segmentations"])
    )
    lease.succeed()


def score_for_reader(lease: Lease, model: RiskModel, segmentations: Sequence[Segmentation]) -> None:
    if reader_scores(model, segmentations):
        return
    example = Example("", contract_of(segmentations))
    assessment = loaded(model).model.assess(example.contract)
    budgets = [Budget(length, "sentences") for length in range(1, LONGEST + 1)]
    selections = {
        mode: [summarize(parse_system(f"{DEFAULT}-{mode}"), example, budget, assessment) for budget in budgets]
        for mode in MODES
    }
    with lease.hold():
        store_scores(model, segmentations, assessment.risk, selections)
