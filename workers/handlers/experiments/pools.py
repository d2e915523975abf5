from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from annotations.experiments.judging import NOTHING_TO_JUDGE
from annotations.experiments.models import Experiment, Outcome
from annotations.jobs.leases import Lease
from annotations.workbench import verdicts
from annotations.workbench.models import Task
from annotations.workbench.tasks import CreatePool
from summarizers.errors import BadInput
from summarizers.evaluation.judged import Verdict, unjudged
from summarizers.evaluation.lengths import scored_words
from summarizers.io.scratch import Spool
from summarizers.systems.external.written import nearest_sentences
from summarizers.systems.output import Output
from workers.examples import Loaded
from workers.handlers.experiments.services import tested_in
from workers.handlers.workbench.pooling import Pooled, store_pool


@dataclass
class Share:
    """A share is one service's part of a pool. `outputs` are its summaries as they were scored, by the id of the
    outcome.
    """

    tested: Loaded
    task: str
    outputs: dict[int, Output]

    @cached_property
    def places(self) -> list[tuple[int, int]]:
        """Return the segmentation of each sentence in the contract, and its number there."""
        return [(part.pk, at) for part in self.tested.segmentations for at in range(part.sentences)]

    @cached_property
    def wanted(self) -> list[int] | list[str]:
        """Return the lines, or the numbers of the unjudged sentences."""
        if self.task == Task.OUTPUTS:
            return sorted({line for output in self.outputs.values() for line in output.lines})
        return unjudged([at for output in self.outputs.values() for at in output.sentences or ()], self.tested.example)

    def place_of(self, wanted: int | str) -> verdicts.Place:
        return (self.tested.contract.service_id, wanted) if isinstance(wanted, str) else self.places[wanted]

    def verdicts(self, known: verdicts.ByPlace) -> dict:
        """Return the verdicts on those of `wanted` that are resolved."""
        found = {one: known.get(self.place_of(one)) for one in self.wanted}
        return {one: Verdict(said.classes[0], said.cases) for one, said in found.items() if said}


def shares_of(experiment: Experiment, task: str, budget: str, systems: Sequence[str]) -> Iterator[Share]:
    """The services are in random order, and in the same one for every pool of the experiment."""
    limit = next(one for one in experiment.plan.budgets if str(one) == budget)
    found = experiment.outcomes.filter(summary__budget=budget, summary__system__in=systems, summary__seed=0)
    outcomes = found.select_related("summary").defer("summary__details").order_by("id")

    def output(outcome: Outcome) -> Output:
        """A line that the budget cuts short is judged whole."""
        lines = outcome.summary.text.split("\n") if outcome.summary.text else []
        scored = Output(lines, outcome.summary.sentences).cut(scored_words(outcome.values, limit))
        return Output(lines[: len(scored.lines)], scored.sentences)

    services = tested_in(experiment)
    Random(experiment.pk).shuffle(services.listed)
    for one in services.loaded():
        yield Share(one, task, {own.pk: output(own) for own in outcomes.filter(contract=one.contract)})


def handle(lease: Lease, task: CreatePool) -> None:
    project = task.project
    experiment = Experiment.objects.get(pk=project.experiment or 0)
    taken = verdicts.in_pools(experiment.pk, project.task).keys() | verdicts.in_other_pools(project)
    pools = Spool[tuple[list[int], list[Pooled]]]()
    for share in shares_of(experiment, project.task, **project.pool):
        lease.progress(0, "Gathering the summaries")
        pools.append((share.tested.contract.segmentations, list(_pooled(share, taken))))
    if not (any(pool for _, pool in pools) or project.items.exists()):
        raise BadInput(NOTHING_TO_JUDGE)
    store_pool(lease, project, pools)


def _pooled(share: Share, taken: set[verdicts.Place]) -> Iterator[Pooled]:
    wanted = [one for one in share.wanted if share.place_of(one) not in taken]
    lines = [one for one in wanted if isinstance(one, str)]
    yield from (Pooled(*share.places[one]) for one in wanted if isinstance(one, int))
    # Found afresh for every line alike, since a passage that only some systems' lines had would give them away.
    for line, nearest in zip(lines, nearest_sentences(lines, share.tested.example.contract), strict=True):
        yield Pooled(*share.places[nearest or 0], line, unplaced=nearest is None)
