from annotations.datasets.models import Dataset
from annotations.jobs.tasks import Task
from annotations.trends.models import Scan, Trend


def _queue(scans: list[int], otherwise: str) -> str:
    return "gpu" if any(scan.is_neural for scan in Scan.objects.filter(pk__in=scans)) else otherwise


class ScorePolicies(Task, kind="findings", handler="trends.scoring:handle", title="Score {self.what}"):
    """It covers the `dataset`, or the `services`, or else every policy that has dated versions.

    A part covers only the policies whose ids are in its `span`.
    """

    scans: list[int]
    what: str
    dataset: Dataset | None = None
    services: list[int] | None = None
    span: list[int] | None = None

    @property
    def queue(self) -> str:
        return _queue(self.scans, "quick" if self.services else "cpu")


class Measure(Task, kind="prevalence", handler="trends.measuring:handle", title="Prevalence: {self.trend}"):
    """With a `size`, it first draws that many services for each period and group."""

    trend: Trend
    scan: Scan
    size: int = 0

    @property
    def queue(self) -> str:
        return _queue([self.scan.pk], "cpu")
