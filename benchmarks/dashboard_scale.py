"""What the dashboard's pages cost with few runs stored and with many, and on a large table.

python -m benchmarks.dashboard_scale [--few 1000] [--many 100000] [--rows 2000000]

The stores are those of `experiments_scale`, with 100 jobs of no experiment that are older than
every run. A page's cost is the least of several timings of its request, turn about with its twin's.
"""

import argparse
import asyncio
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from uuid import UUID

import httpx
import numpy as np
from sqlalchemy import insert, select, text

from benchmarks.experiments_scale import least, store
from lexfit.schemas import JobOptions
from lexfit.tables import table_of
from lexfit_api.app import create_app
from lexfit_services import jobs
from lexfit_services.experiments import runs
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_services.storage.rows import Job
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.service.servers import Postgres

Pages = dict[str, Callable[[], object]]


def service_of(settings: Settings, database: Database) -> Service:
    return Service(settings, database, LocalBell(threading.BoundedSemaphore()))


def requests(service: Service, addresses: dict[str, str]) -> Pages:
    transport = httpx.ASGITransport(create_app(service))
    http = httpx.AsyncClient(transport=transport, base_url="http://localhost")

    def get(address: str) -> object:
        return asyncio.run(http.get(address)).raise_for_status()

    return {name: partial(get, address) for name, address in addresses.items()}


def pages_among(settings: Settings, count: int) -> Pages:
    database, experiment = store(settings, 10, count)
    run = runs.get_run(database, experiment, count // 2)
    with database.begin() as session:
        job = session.execute(select(Job.__table__).limit(1)).one()._asdict()
        older = [job | {"id": UUID(int=2**100 + i), "standalone": True} for i in range(100)]
        session.execute(insert(Job.__table__), older)
        if not database.is_embedded:  # as its autovacuum would
            session.execute(text("ANALYZE jobs"))
    addresses = {
        "new job": "/",
        "jobs": "/jobs",
        "jobs that succeeded": "/jobs?state=succeeded",
        "jobs that failed": "/jobs?state=failed",
        "a search that finds no job": "/jobs?search=nothing",
        "a job": f"/jobs/{run.job_id}",
        "data sets": "/datasets",
        "a data set with its jobs": f"/datasets/{run.dataset_id}",
        "experiments": "/experiments",
        "an experiment, before its summary": f"/experiments/{experiment}",
        "runs": f"/experiments/{experiment}/runs",
        "runs by score": f"/experiments/{experiment}/runs?sort=score",
        "workers": "/workers",
    }
    return requests(service_of(settings, database), addresses)


def job_page_on(settings: Settings, rows: int) -> Pages:
    service = service_of(settings, open_database(settings))
    x = np.random.default_rng(0).uniform(1, 2, (4, rows))
    table = table_of({f"x{i}": column for i, column in enumerate(x)} | {"y": 3 * x[0] * x[1]})
    options = JobOptions(target="y", formulas=["a*x0*x1"], max_work=0)
    job = jobs.submit_table(service, "table", table, options)
    worker = Worker(service)
    with worker.alive():
        worker.drain()
    assert jobs.get_job(service.database, job.id).best
    return requests(service, {"a job": f"/jobs/{job.id}"})


def compare(title: str, small: Pages, large: Pages) -> None:
    print(f"\n{title}; milliseconds")
    for page in small:
        before, after = least([small[page], large[page]], 15)
        print(f"  {page:36}{before:9.1f}{after:9.1f}{after / before:7.1f}x", flush=True)


def measure(name: str, settings: Callable[[str], Settings], options: argparse.Namespace) -> None:
    few, many = (pages_among(settings(f"runs_{n}"), n) for n in (options.few, options.many))
    compare(f"{name}, {options.few:,} runs and {options.many:,}", few, many)
    short, long = (job_page_on(settings(f"rows_{n}"), n) for n in (1000, options.rows))
    compare(f"{name}, 1,000 rows and {options.rows:,}", short, long)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--few", type=int, default=1000)
    parser.add_argument("--many", type=int, default=100_000)
    parser.add_argument("--rows", type=int, default=2_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        measure("SQLite", lambda name: Settings(home=Path(home, name), database_url=None), options)
    with Postgres() as server:
        measure("PostgreSQL", lambda n: Settings(database_url=server.create_database(n)), options)


if __name__ == "__main__":
    main()
