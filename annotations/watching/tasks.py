from annotations.jobs.tasks import Task


class RunCheck(Task, kind="watch-check", handler="watching:handle", title="Check {self.address}"):
    check: int
    address: str
    queue = "quick"


class Visit(Task, kind="watch-visit", handler="visits:handle", title="Visit {self.address}"):
    """It is the part of a check that waits for the network, and a worker runs it beside its other work."""

    check: int
    address: str
    queue = "quick"
