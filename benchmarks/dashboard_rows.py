"""What a job's page costs on a small table and on a large one, on both databases.

python -m benchmarks.dashboard_rows [--rows 2000000]

The cost is the least of several timings of the whole request, turn about with its twin's.
"""

import argparse
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from benchmarks.experiments_scale import least
from lexfit.schemas import JobOptions
from lexfit.tables import table_of
from lexfit_api.app import create_app
from lexfit_services import jobs
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.service.servers import Postgres

FEW = 1000


def job_page(service: Service, rows: int) -> Callable[[], object]:
    x = np.random.default_rng(0).uniform(1, 2, (4, rows))
    table = table_of({f"x{i}": column for i, column in enumerate(x)} | {"y": 3 * x[0] * x[1]})
    options = JobOptions(target="y", formulas=["a*x0*x1"], max_work=0)
    job = jobs.submit_table(service, "table", table, options)
    worker = Worker(service)
    with worker.alive():
        worker.drain()
    assert jobs.get_job(service.database, job.id).best
    browser = TestClient(create_app(service), "http://127.0.0.1")
    return lambda: browser.get(f"/jobs/{job.id}").raise_for_status()


def measure(name: str, settings: Settings, rows: int) -> None:
    service = Service(settings, open_database(settings), LocalBell(threading.BoundedSemaphore()))
    small, large = least([job_page(service, FEW), job_page(service, rows)], 15)
    print(f"{name}: {small:.0f} ms on {FEW:,} rows, {large:.0f} ms on {rows:,}")
    service.database.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as home:
        measure("SQLite", Settings(home=Path(home), database_url=None), rows)
    with Postgres() as server:
        measure("PostgreSQL", Settings(database_url=server.create_database("rows")), rows)


if __name__ == "__main__":
    main()
