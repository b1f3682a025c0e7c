"""Two Celery workers against one, and one against no service, on one job of each method.

python -m benchmarks.service_speedup [--methods auto mgp tir itea] [--seconds 10]

A search with no service runs for that many seconds, and the work that it did is every job's budget.
A job's time runs from its submission over HTTP until the client has seen it end. The ordinary job
has a small table. The large one searches twice as long, in rounds as long as its method allows.
"""

import argparse
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from lexfit import Client
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS, compile_kernels
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from tests.service.deployments import Cluster
from tests.service.servers import LEXFIT

ORDINARY_ROWS, LARGE_ROWS = 2000, 50_000
LONGER = 2  # A large job searches this many times as long.
_WIDE = {"population_size": 5000, "max_rows": LARGE_ROWS}
ORDINARY: dict[str, dict[str, Any]] = {"mgp": {"derivations": 100_000}}  # or it would end early
LARGE: dict[str, dict[str, Any]] = {
    "mgp": {"derivations": 100_000, "round_size": 8000, "max_rows": LARGE_ROWS},
    "tir": _WIDE,
    "itea": _WIDE,
}


@dataclass
class Case:
    """One search, and how it went with no service."""

    method: str
    rows: int
    settings: dict[str, Any]
    work: int = 0
    formula: str = ""
    seconds: float = 0.0

    @property
    def table(self) -> dict[str, Any]:
        """A rough surface without noise, which no method fits exactly and none gives up on."""
        a, b, c, d = np.random.default_rng(0).uniform(1, 4, (4, self.rows))
        y = np.abs(np.sin(a * b) - c / d) ** 1.5 + np.maximum(a, c) / (1 + np.abs(b - d))
        return {"a": a, "b": b, "c": c, "d": d, "y": y}

    def run_bare(self, seconds: float) -> None:
        data = select(table_of(self.table), "y").data
        spec = Spec.checked(self.method, max_time=seconds, settings=self.settings)
        began = time.perf_counter()
        outcome = search_locally(data, spec)
        self.seconds = time.perf_counter() - began
        self.work, self.formula = outcome.work, str(outcome.report.best.formula)

    def run_served(self, client: Client) -> tuple[float, int]:
        """Its seconds, and its rounds."""
        table = client.upload(self.table).id
        options = {"method": self.method, "max_work": self.work, "settings": self.settings}
        began = time.perf_counter()
        job = client.wait(client.submit(table, "y", **options).id)
        seconds = time.perf_counter() - began
        assert job.best and job.best.formula == self.formula, job.error or "the formulas differ"
        return seconds, job.progress.round


def overhead(case: Case, client: Client, seconds: float) -> float:
    case.run_bare(seconds)
    served, rounds = case.run_served(client)
    times = f"bare {case.seconds:5.1f} s, served {served:5.1f} s"
    size = f"{case.rows:7,} rows, rounds of {case.seconds / rounds:.2f} s"
    print(f"  {case.method:5}{size}: {times}, {served / case.seconds - 1:+.1%}", flush=True)
    return served


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS], default=[*METHODS])
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    compile_kernels()
    with Cluster.as_deployed(LEXFIT) as cluster, Client(cluster.serve().url) as client:
        cluster.worker().says("is ready", seconds=600)
        print("The service's overhead with one worker (target: under 10%)")
        large = []
        for method in options.methods:
            overhead(Case(method, ORDINARY_ROWS, ORDINARY.get(method, {})), client, options.seconds)
            case = Case(method, LARGE_ROWS, LARGE.get(method, {}))
            large.append((case, overhead(case, client, LONGER * options.seconds)))

        cluster.worker().says("is ready", seconds=600)
        cluster.await_workers(2)
        print("Two workers against one, on the large jobs (target: 1.7x)")
        for case, one in large:
            two, _ = case.run_served(client)
            print(f"  {case.method:5}{one:5.1f} s, then {two:5.1f} s: {one / two:.2f}x", flush=True)


if __name__ == "__main__":
    main()
