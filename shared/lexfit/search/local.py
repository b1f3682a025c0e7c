"""The driver that runs a search from this process, with no database."""

from contextlib import closing, suppress
from dataclasses import dataclass
from time import perf_counter

from lexfit.data import Data
from lexfit.search.crew import Crew
from lexfit.search.protocol import Point
from lexfit.search.report import Report
from lexfit.search.rounds import Search, one_blas_thread
from lexfit.search.spec import Spec


@dataclass(frozen=True)
class Outcome:
    report: Report
    curve: list[Point]
    work: int  # replays this search when given as max_work
    seconds: float


def search_locally(data: Data, spec: Spec, workers: int = 1) -> Outcome:
    """Run a search to its end. Ctrl-C ends it early, with the best found so far."""
    search = Search(data, spec)
    curve: list[Point] = []
    with one_blas_thread():
        clock = perf_counter()
        progress = search.start()
        with closing(Crew(search, workers)) as crew, suppress(KeyboardInterrupt):
            while (plan := search.plan(progress)).units:
                results = crew.run_round(progress, plan)
                previous, clock = clock, perf_counter()
                progress = search.merge(progress, results, clock - previous)
                curve += progress.points
        return Outcome(search.report(progress), curve, progress.work, progress.seconds)
