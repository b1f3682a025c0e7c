"""Two Celery workers against one, and one against no service, on one job of each method.

python -m benchmarks.service_speedup [--methods auto mgp tir itea] [--seconds 10]

A job's time runs from its submission over HTTP until the client has seen it end. Each pair of runs
does the same work, and must give the same formula: the first has a time limit, and the work that it
did is the second's budget. As a machine's speed drifts, overhead is also given by the time that
each of the two runs spent outside its own search.
"""

import argparse
import time
from typing import Any

import numpy as np

from lexfit import Client
from lexfit.schemas import Job
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS, compile_kernels
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from tests.service.deployments import Cluster
from tests.service.servers import LEXFIT

ORDINARY_ROWS, LARGE_ROWS = 2000, 50_000
LONGER = 4  # A large job searches this many times as long.
_WIDE = {"population_size": 5000, "max_rows": LARGE_ROWS}
ORDINARY: dict[str, dict[str, Any]] = {"mgp": {"derivations": 100_000}}  # or it would end early
LARGE: dict[str, dict[str, Any]] = {
    "mgp": {"derivations": 100_000, "round_size": 8000, "max_rows": LARGE_ROWS},
    "tir": _WIDE,
    "itea": _WIDE,
}


def table(rows: int) -> dict[str, Any]:
    """A rough surface without noise, which no method fits exactly and none gives up on."""
    a, b, c, d = np.random.default_rng(0).uniform(1, 4, (4, rows))
    y = np.abs(np.sin(a * b) - c / d) ** 1.5 + np.maximum(a, c) / (1 + np.abs(b - d))
    return {"a": a, "b": b, "c": c, "d": d, "y": y}


def served(client: Client, rows: int, **options: Any) -> tuple[Job, float]:
    dataset = client.upload(table(rows)).id
    began = time.perf_counter()
    job = client.wait(client.submit(dataset, "y", **options).id)
    assert job.best, job.error
    return job, time.perf_counter() - began


def overhead(client: Client, method: str, seconds: float) -> None:
    settings, data = ORDINARY.get(method, {}), select(table_of(table(ORDINARY_ROWS)), "y").data
    began = time.perf_counter()
    outcome = search_locally(data, Spec.checked(method, max_time=seconds, settings=settings))
    bare = time.perf_counter() - began
    job, clock = served(
        client, ORDINARY_ROWS, method=method, max_work=outcome.work, settings=settings
    )
    assert job.best.formula == str(outcome.report.best.formula)
    outside = (clock - job.progress.seconds) - (bare - outcome.seconds)
    times = f"bare {bare:5.1f} s, served {clock:5.1f} s: {clock / bare - 1:+.1%}"
    print(f"  {method:5}{times}; outside the search {outside / bare:+.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS], default=[*METHODS])
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    compile_kernels()
    with Cluster.as_deployed(LEXFIT) as cluster, Client(cluster.serve().url) as client:
        cluster.worker().says("is ready", seconds=600)
        print("The service's overhead with one worker (target: under 10%)")
        for method in options.methods:
            overhead(client, method, options.seconds)
        large = [{"method": name, "settings": LARGE.get(name, {})} for name in options.methods]
        alone = [
            served(client, LARGE_ROWS, **job, max_time=LONGER * options.seconds) for job in large
        ]

        cluster.worker().says("is ready", seconds=600)
        cluster.await_workers(2)
        print(f"Two workers against one, on {LARGE_ROWS:,} rows (target: 1.7x)")
        for request, (first, one) in zip(large, alone, strict=True):
            second, two = served(client, LARGE_ROWS, **request, max_work=first.progress.work)
            assert second.best.formula == first.best.formula
            rounds = f"rounds of {first.progress.seconds / first.progress.round:.1f} s"
            times = f"{one:5.1f} s, then {two:5.1f} s: {one / two:.2f}x"
            print(f"  {first.method:5}{rounds}: {times}", flush=True)


if __name__ == "__main__":
    main()
