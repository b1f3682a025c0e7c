"""What a scrape and a deletion cost with a large experiment stored, on both databases.

python -m benchmarks.deleting [--runs 100000]

While the experiment is deleted, another thread submits a small job twice a second.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from prometheus_client import generate_latest

from benchmarks.experiments_scale import store
from lexfit.schemas import JobRequest
from lexfit_api.metrics import registry_for
from lexfit_services import datasets, deleting, jobs
from lexfit_services.census import take_census
from lexfit_services.settings import Settings
from tests.service.servers import Postgres


def seconds(call, *arguments) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def measure(name: str, settings: Settings, runs: int) -> None:
    service, experiment = store(settings, 100, runs)
    database = service.database
    request = JobRequest(dataset_id=datasets.list_datasets(database).items[0].id, target="y")
    jobs.cancel_job(database, jobs.submit_job(service, request).id)
    scrape = min(seconds(generate_latest, registry_for(service)) for _ in range(5))
    before = take_census(service).database_bytes

    waits = []
    with ThreadPoolExecutor(1) as pool:
        deletion = pool.submit(seconds, deleting.delete_experiment, database, experiment)
        while not deletion.done():
            waits.append(seconds(jobs.submit_job, service, request))
            time.sleep(0.5)
    after = take_census(service).database_bytes
    print(
        f"{name}: a scrape takes {1000 * scrape:.0f} ms. Deletion takes {deletion.result():.1f} s, "
        f"and the slowest of {len(waits)} submissions meanwhile {max(waits):.2f} s. "
        f"The database goes from {before / 1e6:.0f} MB to {after / 1e6:.1f} MB."
    )
    database.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100_000)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as home:
        measure("SQLite", Settings(home=Path(home)), runs)
    with Postgres() as server:
        measure("PostgreSQL", Settings(database_url=server.create_database("deleting")), runs)


if __name__ == "__main__":
    main()
