"""How busy the scheduler keeps many workers, and how many batches a second it can hand out.

python -m benchmarks.service_ceiling [--workers 64] [--seconds 10]

The workers are real Celery processes on PostgreSQL and Redis, and only their batches are simulated:
each sleeps. Busy is the share of the workers' time that they sleep. For the ceiling, batches take
no time; every worker's own share of the scheduling then runs on this machine's cores too.
"""

import argparse
import time
from collections.abc import Callable
from math import ceil

from lexfit.experiments.design import ExperimentRequest
from lexfit.search.methods import METHODS
from lexfit.tables import table_of
from lexfit_services import datasets
from lexfit_services.experiments.progress import cancel_experiment
from lexfit_services.experiments.submitting import submit_experiment
from lexfit_services.scheduling.slicing import LONGEST_BATCH
from lexfit_services.service import Service
from tests.service.deployments import Cluster
from tests.service.helpers import LINE, submit
from tests.service.servers import TOY_LEXFIT, timing, until
from tests.service.toy import TOY

CHILDREN = 16  # of each Celery worker
ONE_BATCH = {"rounds": 1, "units": 1}


def wide(service: Service, units: int, rounds: int, sleep: float) -> object:
    """One job whose rounds are planned so that each unit is a batch."""
    return submit(service, rounds=rounds, units=units, sleep=sleep, planned=LONGEST_BATCH * units)


def experiment(service: Service, runs: int, sleep: float) -> Callable[[], object]:
    """Runs of one batch each. It gives the way to cancel them."""
    line = datasets.add_dataset(service.database, "line", table_of(LINE)).id
    config = {"method": "toy", "settings": ONE_BATCH | {"sleep": sleep}}
    request = ExperimentRequest(
        dataset_ids=[line], target="y", configs=[config], seeds=[*range(runs)]
    )
    queued = submit_experiment(service, request)
    return lambda: cancel_experiment(service.database, queued.id)


def pace(cluster: Cluster, seconds: float) -> tuple[float, dict[str, float]]:
    """Batches a second once work is under way, and milliseconds of CPU for each."""
    time.sleep(2)
    [start] = cluster.sql("SELECT statement_timestamp()")
    with timing() as spent:
        time.sleep(seconds)
    after = f"finished_at - timestamptz '{start}'"
    [done] = cluster.sql(
        f"SELECT count(*) FROM batches WHERE {after} BETWEEN '0 s' AND '{seconds} s'"
    )
    return done / seconds, {
        kind: 1000 * cpu * seconds / spent["clock"] / done for kind, cpu in spent.items()
    }


def empty(cluster: Cluster) -> None:
    until(lambda: not cluster.sql("SELECT id FROM submissions"), 300)


def warm_up(cluster: Cluster, workers: int) -> None:
    """Each process compiles a statement once, and each connection plans it the first few times."""
    experiment(cluster.service(), 10 * workers, sleep=0.2)
    wide(cluster.service(), 8 * workers, rounds=1, sleep=0.2)
    empty(cluster)


def busy(cluster: Cluster, workers: int, seconds: int) -> None:
    service = cluster.service()
    print(f"{workers} workers, with batches that sleep for 1 s (target: 90% busy)")
    cancel = experiment(service, 10 * workers * seconds, sleep=1)
    print(f"{pace(cluster, seconds)[0] / workers:8.1%}  the runs of one experiment")
    cancel()

    # The first ones keep every worker asleep until the rest are queued.
    gate = cluster.gate()
    for _ in range(workers):
        submit(service, rounds=2, units=1, gate=str(gate.folder))
    for _ in range(workers * (seconds + 3)):
        submit(service, **ONE_BATCH, sleep=1)
    gate.open()
    print(f"{pace(cluster, seconds)[0] / workers:8.1%}  separate jobs")
    empty(cluster)

    for waves in 8, 2:
        units, rounds = waves * workers, max(2, ceil(seconds / waves))
        job = cluster.ended(wide(service, units, rounds, sleep=1), 600)
        share = units * rounds / workers / (job.finished_at - job.created_at).total_seconds()
        print(f"{share:8.1%}  one job of {rounds} rounds, each of {waves} batches for each worker")


def ceiling(cluster: Cluster, seconds: int) -> None:
    service = cluster.service()
    print("Batches that take no time: how many a second, and milliseconds of CPU for each")
    cancel = experiment(service, 500 * (seconds + 2), sleep=0)
    show("whole jobs of one experiment", *pace(cluster, seconds))
    cancel()
    wide(service, 2048, 1000, sleep=0)
    show("slices of one job", *pace(cluster, seconds))


def show(name: str, rate: float, cpu: dict[str, float]) -> None:
    parts = f"PostgreSQL {cpu['postgres']:.2f}, workers {cpu['worker']:.2f}"
    carried = f"a core of PostgreSQL carries {1000 / cpu['postgres']:,.0f} workers on 1 s batches"
    print(f"{rate:8.0f}  {name} ({parts}): {carried}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=64, help=f"a multiple of {CHILDREN}")
    parser.add_argument("--seconds", type=int, default=10, help="of each measurement")
    options = parser.parse_args()
    METHODS["toy"] = TOY
    connections = f"max_connections={3 * options.workers + 20}"
    with Cluster.as_deployed(TOY_LEXFIT, connections) as cluster:
        for worker in [cluster.worker(CHILDREN) for _ in range(options.workers // CHILDREN)]:
            worker.says("is ready", seconds=300)
        cluster.await_workers(options.workers)
        warm_up(cluster, options.workers)
        busy(cluster, options.workers, options.seconds)
        ceiling(cluster, options.seconds)
        [held] = cluster.sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'lexfit'")
        print(f"PostgreSQL has {held} connections")


if __name__ == "__main__":
    main()
