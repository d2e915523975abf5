from annotations.datasets.models import Dataset
from annotations.jobs.shares import Share
from annotations.jobs.tasks import Task
from annotations.jobs.uploads import Source
from summarizers.corpora.downloads.catalogue import PUBLISHED, Published
from summarizers.corpora.hints import Hints


class ImportFiles(Task, kind="import", handler="imports:handle", title="{self.verb} {self.name}"):
    source: Source
    name: str
    layout: str
    aligner: str
    credit: str
    licence: str
    hints: Hints
    dry_run: bool
    same_as: str = ""
    reviewed: str | None = None
    keep_all: bool = False

    @property
    def verb(self) -> str:
        return "Check" if self.dry_run else "Import"


class ImportServices(Share, kind="import-services", handler="import_shares:services", title="Import some services"):
    pass


class ImportVersions(Share, kind="import-versions", handler="import_shares:versions", title="Import some versions"):
    pass


class Download(Task, kind="download", handler="downloads:handle", title="Download {self.published.title}"):
    what: str
    name: str
    same_as: str = ""
    reviewed: str | None = None

    @property
    def published(self) -> Published:
        return PUBLISHED[self.what]


class FetchService(
    Task, kind="tosdr-service", handler="downloads:handle_service", title="Fetch {self.service} from ToS;DR"
):
    service: str
    name: str


class TakeSnapshot(Task, kind="snapshot", handler="snapshots:handle", title="Snapshot {self.dataset}"):
    dataset: Dataset


class LockTestSplit(Task, kind="lock", handler="snapshots:handle_lock", title="Lock a test split of {self.dataset}"):
    dataset: Dataset
    share: float
