"""How long a small job waits behind a queue of runs, through Celery and PostgreSQL.

python -m benchmarks.experiments_fairness [--runs 10000] [--workers 2] [--jobs 20] [--batch 0.5]

Each run is one batch that sleeps, so that its length is known. The wait is on the database's clock,
from the job's creation to its start.
"""

import argparse
import random
import statistics
import time

from lexfit import Client
from tests.service.deployments import Cluster
from tests.service.helpers import LINE
from tests.service.servers import until


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=20)
    parser.add_argument("--batch", type=float, default=0.5, help="seconds")
    options = parser.parse_args()
    config = {"method": "toy", "settings": {"rounds": 1, "units": 1, "sleep": options.batch}}
    design = {"configs": [config], "seeds": [*range(options.runs)], "target": "y"}

    with Cluster.as_deployed() as cluster, Client(cluster.serve().url) as client:
        cluster.worker(options.workers)
        line = client.upload(LINE).id
        start = time.perf_counter()
        experiment = client.submit_experiment(dataset_ids=[line], **design).id
        submitting = time.perf_counter() - start
        until(lambda: client.experiment(experiment).progress.succeeded >= 2 * options.workers)
        waits, moments = [], random.Random(0)
        for _ in range(options.jobs):
            time.sleep(moments.uniform(0, options.batch))
            job = client.wait(client.submit(line, "y", method="toy").id)
            waits.append((job.started_at - job.created_at).total_seconds() / options.batch)
        progress = client.experiment(experiment).progress
        start = time.perf_counter()
        client.cancel_experiment(experiment)
        cancelling = time.perf_counter() - start

    print(
        f"{options.runs:,} runs: submitted in {submitting:.2f} s, cancelled in {cancelling:.2f} s"
    )
    print(f"{progress.runs - progress.ended:,} were still queued after {options.jobs} small jobs")
    usual, worst = statistics.median(waits), max(waits)
    print(f"Wait in batches of {options.batch} s: median {usual:.2f}, worst {worst:.2f} (target 2)")


if __name__ == "__main__":
    main()
