import gc
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        bounds = {"at least": self.at_least, "at most": self.at_most}
        target = " and ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)
        verdict = f" [{'met' if self.met else 'MISSED'}: {target}]" if target else ""
        return f"{self.name}: {self.value:,.2f} {self.unit}{verdict} {self.detail}"


def seconds(work: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.perf_counter) -> float:
    """Return the best of several runs, since noise only ever adds time."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def speed_up(name: str, theirs: float, ours: float, at_least: float) -> Figure:
    return Figure(
        name, theirs / ours, "times as fast", at_least=at_least, detail=f"({ours:.3f} s against {theirs:.3f} s)"
    )


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    """Wait for a command, and return the most that it and its children held at once."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            peak = max(peak, sum(one.memory_info().rss for one in [parent, *parent.children(recursive=True)]))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{process.args!r} failed")
    return peak / 2**20
