"""A worker's peak memory on a job, beside the estimate that LEXFIT_MAX_SEARCH_MB is held against.

    python -m benchmarks.search_memory

Each job runs in a new process. The target is noise, so that no stage is skipped.
"""

import multiprocessing
import resource
import tempfile
import threading
from pathlib import Path
from typing import Any

import numpy as np

from lexfit.schemas import JobOptions
from lexfit.search.methods import compile_kernels
from lexfit.search.spec import Spec
from lexfit.tables import table_of
from lexfit_services import jobs
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker

_LONG = {"interpretable_steps": 500, "non_interpretable_steps": 500, "max_size": 400}
_CROWDED = {"preset": "paper", "population_size": 1500, "max_terms": 40, "generations": 1}
CASES = [  # method, rows, inputs, settings
    ("mgp", 10_000, 5, {}),
    ("mgp", 100_000, 5, {"max_rows": 100_000, "derivations": 20}),
    ("mgp", 100, 5, _LONG | {"archive_derivations": 2000, "derivations": 20}),
    ("tir", 100, 100, _CROWDED),
    ("tir", 50_000, 50, {"max_rows": 50_000, "generations": 2}),
]


def peak_mb(method: str, rows: int, inputs: int, settings: dict[str, Any]) -> float:
    """Beyond what the process had taken once the table was stored."""
    values = np.random.default_rng(0).uniform(1, 3, (inputs + 1, rows))
    table = table_of({f"x{i}": column for i, column in enumerate(values)})
    with tempfile.TemporaryDirectory() as home:
        own = Settings(home=Path(home), database_url=None, max_search_mb=10**6)
        service = Service(own, open_database(own), LocalBell(threading.BoundedSemaphore()))
        options = JobOptions(target="x0", method=method, settings=settings, holdout=0)
        job = jobs.submit_table(service, "noise", table, options)
        compile_kernels()
        before, worker = _most_kib(), Worker(service)
        with worker.alive():
            worker.drain()
        if error := jobs.get_job(service.database, job.id).error:
            raise RuntimeError(error)
    return (_most_kib() - before) * 1024 / 10**6


def _most_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main() -> None:
    print("| Method | Table | Settings | Estimate, MB | Peak, MB |\n|---|---|---|---|---|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for method, rows, inputs, settings in CASES:
            estimate, _ = Spec.checked(method, settings=settings).method_settings.memory(
                rows, inputs
            )
            peak = pool.apply(peak_mb, (method, rows, inputs, settings))
            given = " ".join(f"{name}={value}" for name, value in settings.items())
            figures = f"{estimate / 10**6:,.0f} | {peak:,.0f}"
            print(f"| {method} | {rows:,} x {inputs} | {given} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
