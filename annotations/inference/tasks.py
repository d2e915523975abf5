from annotations.articles.models import ArticleSet
from annotations.corpus.models import Service
from annotations.datasets.models import Dataset, Snapshot
from annotations.inference.models import PracticeModel, RiskModel
from annotations.inference.queries import stored_systems
from annotations.jobs.tasks import Task
from annotations.jobs.uploads import Source
from summarizers.entries import Value
from summarizers.systems.budget import Budget
from summarizers.systems.system import parse_system


class ContractTask(Task):
    segmentations: list[int]

    @property
    def service(self) -> Service:
        return Service.objects.get(policies__versions__segmentations=self.segmentations[0])

    @property
    def queue(self) -> str:
        models = [one for one in vars(self).values() if isinstance(one, RiskModel | PracticeModel)]
        return "gpu" if any(model.card.is_neural for model in models) else "quick"


class Score(ContractTask, kind="score", handler="scoring:handle", title="Score {self.service}"):
    model: RiskModel
    key: str


class PredictCategories(
    ContractTask, kind="sort", handler="predict_categories:handle", title="Find the categories of {self.service}"
):
    classifier: PracticeModel
    matcher: PracticeModel | None
    key: str


class Summarise(ContractTask, kind="summary", handler="summaries:handle", title="Summarise {self.service}"):
    system: str
    budget: Budget
    model: RiskModel | None
    classifier: PracticeModel | None

    @property
    def queue(self) -> str:
        system = parse_system(self.system, stored_systems())
        return "gpu" if system.is_neural or super().queue == "gpu" else "cpu" if system.is_external else "quick"


class Train(Task, kind="train", handler="training:handle", title="Train {self.name} on {self.dataset}"):
    name: str
    method: str
    dataset: Dataset
    snapshot: Snapshot | None
    seed: int
    own_lines: bool
    cases_from: Dataset | None = None

    @property
    def queue(self) -> str:
        return "gpu" if parse_system(self.method).is_neural else "cpu"


class Pretrain(
    Task, kind="pretrain", handler="training:handle_pretraining", title="Pre-train {self.name} on {self.dataset}"
):
    name: str
    options: dict[str, Value]
    dataset: Dataset
    snapshot: Snapshot | None
    seed: int
    queue = "gpu"


class TrainMatcher(
    Task, kind="train-matcher", handler="training:handle_matcher", title="Train {self.name} on {self.articles}"
):
    name: str
    options: dict[str, Value]
    articles: ArticleSet
    seed: int
    queue = "gpu"


class ImportModel(Task, kind="import-model", handler="training:handle_import", title="Import {self.name}"):
    name: str
    source: Source
    neural: bool = False

    @property
    def queue(self) -> str:
        return "gpu" if self.neural else "cpu"


class ReadOutputs(Task, kind="outputs", handler="outputs:handle", title="Read the outputs of {self.name}"):
    name: str
    source: Source
    dataset: Dataset
    trained_on: list[str] | None
