from dataclasses import field

from annotations.experiments.models import Experiment
from annotations.jobs.tasks import Task
from annotations.jobs.uploads import Source
from summarizers.evaluation.presentation import Presentation


class Evaluate(Task, kind="experiment", handler="experiments.stages:handle", title="Evaluate {self.name}"):
    name: str = ""


class ExperimentPart(Task):
    """A part tests one of the `shares` of its rounds' services. The first trains the `models` that the rest get."""

    source: str
    rounds: list[int]
    name: str = ""
    neural: bool = False
    share: int = 0
    shares: int = 1
    models: list[int] = field(default_factory=list)

    @property
    def queue(self) -> str:
        return "gpu" if self.neural else "cpu"


class RunSummarizers(
    ExperimentPart, kind="experiment-task", handler="experiments.summarising:handle", title="{self.name}"
):
    pass


class RunClassifier(
    ExperimentPart, kind="experiment-sorting", handler="experiments.predict_categories:handle", title="{self.name}"
):
    pass


class AddScores(
    Task, kind="scores", handler="experiments.reporting:handle_scores", title="Add scores to {self.experiment}"
):
    experiment: Experiment
    source: Source


class AddVerdicts(
    Task,
    kind="experiment-verdicts",
    handler="experiments.reporting:handle_verdicts",
    title="Add verdicts to {self.experiment}",
):
    experiment: Experiment


class DrawTables(
    Task,
    kind="experiment-tables",
    handler="experiments.reporting:handle_tables",
    title="Draw the tables of {self.experiment}",
):
    experiment: Experiment
    presentation: Presentation
