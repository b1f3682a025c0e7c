"""The figures of one run, and how they are taken."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

WORST = 20  # gaps that are listed
NOTICEABLE = 0.1  # seconds. A gap is ranked as if its figure and its floor both had this much more.
MB = 1e6


class Gap(NamedTuple):
    what: str
    seconds: float
    floor: float
    floor_is: str

    def __str__(self) -> str:
        times = f"{self.seconds:8.3f} s {self.seconds / self.floor:7.1f}x {self.floor:7.3f} s"
        return f"  {self.what:44}{times}  {self.floor_is}"


@dataclass
class Ledger:
    gaps: list[Gap] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)

    def time(self, what: str, seconds: float, floor: float, floor_is: str) -> None:
        self.gaps.append(Gap(what, seconds, max(floor, 1e-6), floor_is))
        print(self.gaps[-1], flush=True)

    def at_most(self, what: str, figure: float, limit: float, unit: str = "") -> None:
        self._target(what, figure, f"at most {limit:,.4g}", figure <= limit, unit)

    def at_least(self, what: str, figure: float, limit: float, unit: str = "") -> None:
        self._target(what, figure, f"at least {limit:,.4g}", figure >= limit, unit)

    def summarise(self) -> None:
        print("\nThe widest gaps: the figure, its ratio to the floor, and the floor")
        self.gaps.sort(key=lambda gap: (gap.floor + NOTICEABLE) / (gap.seconds + NOTICEABLE))
        print(*self.gaps[:WORST], "\nTargets", *sorted(self.targets), sep="\n")

    def _target(self, what: str, figure: float, limit: str, is_met: bool, unit: str) -> None:
        verdict = "met" if is_met else "MISSED"
        self.targets.append(f"  {what:66}{figure:9,.2f} {unit:3}{limit:>16}  {verdict}")
        print(self.targets[-1], flush=True)


def timed(action: Callable[[], object], repeats: int = 1) -> float:
    """The least of several times, by the clock."""

    def once() -> float:
        began = time.perf_counter()
        action()
        return time.perf_counter() - began

    return min(once() for _ in range(repeats))


@dataclass
class Peak:
    mb: float = 0.0


@contextmanager
def peak_memory(*roots: psutil.Process) -> Iterator[Peak]:
    """The most that any one of these processes or their children holds, sampled every 20 ms."""
    peak, done = Peak(), threading.Event()
    family = [*roots, *(child for root in roots for child in root.children(recursive=True))]

    def watch() -> None:
        while True:
            for process in family:
                with suppress(psutil.Error):
                    peak.mb = max(peak.mb, process.memory_info().rss / MB)
            if done.wait(0.02):
                return

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


class Ran(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


def run(command: Sequence[object], **environment: str) -> Ran:
    """A command in a process of its own, which must succeed."""
    began, words = time.perf_counter(), [*map(str, command)]
    process = psutil.Popen(words, stdout=subprocess.PIPE, text=True, env=os.environ | environment)
    with peak_memory(process) as peak:
        output, _ = process.communicate()
        seconds = time.perf_counter() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Ran(seconds, peak.mb, output)
