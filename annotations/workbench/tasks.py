from annotations.jobs.tasks import Task
from annotations.workbench.models import Project
from summarizers.judges.registry import parse_judge
from summarizers.suggesters.registry import parse_suggester


class ProjectTask(Task):
    project: Project

    @property
    def queue(self) -> str:
        return "gpu" if self.project.model and self.project.model.card.is_neural else "cpu"


class CreateItems(
    ProjectTask, kind="project-stock", handler="workbench.create_items:handle", title="Prepare {self.project}"
):
    policies: list[int]


class CreateLot(
    ProjectTask,
    kind="project-lot",
    handler="workbench.create_items:handle_lot",
    title="Prepare {self.project}, {self.name}",
):
    """Its items' priorities run from `first`. With the project's seed, `draw` fixes which of them are blind."""

    policies: list[int]
    first: float
    draw: int
    name: str


class CreatePool(ProjectTask, kind="project-pool", handler="experiments.pools:handle", title="Prepare {self.project}"):
    pass


class RankItems(
    ProjectTask, kind="project-rank", handler="workbench.ranking:handle", title="Retrain and reorder {self.project}"
):
    rescore: bool

    @property
    def queue(self) -> str:
        if parse_suggester(self.project.suggester).entry.neural:
            return "gpu"
        return super().queue if self.rescore else "cpu"


class PrelabelItems(
    ProjectTask, kind="project-prelabel", handler="workbench.prelabelling:handle", title="Pre-label {self.project}"
):
    model: str

    @property
    def queue(self) -> str:
        return "gpu" if parse_judge(self.model).entry.neural else "cpu"


class MigrateLabels(
    ProjectTask,
    kind="project-follow",
    handler="workbench.following:handle",
    title="Carry labels to new versions in {self.project}",
):
    pass


class MeasureQuality(
    ProjectTask, kind="project-quality", handler="workbench.measuring:handle", title="Measure {self.project}"
):
    queue = "quick"


class ReleaseLabels(
    ProjectTask,
    kind="project-release",
    handler="workbench.releasing:handle",
    title="Snapshot the labels of {self.project}",
):
    dataset: str
    queue = "cpu"
