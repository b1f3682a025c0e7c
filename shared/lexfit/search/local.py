"""The driver that runs a search in this process, on threads."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import perf_counter

from lexfit.data import Data
from lexfit.search.protocol import Point
from lexfit.search.report import Report
from lexfit.search.rounds import Search, one_blas_thread, slices
from lexfit.search.spec import Spec

SHORTEST_BATCH = 0.001  # seconds; handing a thread less than this costs more than it gains


@dataclass(frozen=True)
class Outcome:
    report: Report
    curve: list[Point]
    work: int  # replays this search when given as max_work
    seconds: float


def search_locally(data: Data, spec: Spec, threads: int = 1) -> Outcome:
    """Run a search to its end. Ctrl-C ends it early, with the best found so far."""
    search = Search(data, spec)
    threads = threads if search.method.gains_from_threads else 1
    curve: list[Point] = []
    with one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        clock = perf_counter()
        progress = search.start()
        with suppress(KeyboardInterrupt):
            while (plan := search.plan(progress)).units:
                batches = slices(plan.units, min(threads, int(plan.seconds / SHORTEST_BATCH)))
                each = pool.map if len(batches) > 1 else map
                results = list(each(partial(search.run, progress), batches))
                previous, clock = clock, perf_counter()
                progress = search.merge(progress, results, clock - previous)
                curve += progress.points
        return Outcome(search.report(progress), curve, progress.work, progress.seconds)
