"""Jobs through a cluster that is struck by one fault after another, each beside its twin.

python -m benchmarks.service_soak [--jobs 1000] [--seed 0]

Run it as root, since PostgreSQL gets a small disk to fill. A quarter of the jobs are short searches
by the real methods. The rest sleep, and hash every unit in order, so that one which is lost or
repeated shows. A twin is the same search on one thread, with no service. The soak has a lease of
2 s, so that more of them lapse; the time to resume is then measured with the default lease.
"""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from itertools import cycle, islice
from multiprocessing.pool import ThreadPool
from typing import Any
from uuid import UUID

import numpy as np

from lexfit import Client
from lexfit.schemas import Job, Metric, Model
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from lexfit_services import results
from tests.service.deployments import Cluster
from tests.service.helpers import submit
from tests.service.saboteur import Saboteur
from tests.service.servers import MIXED_LEXFIT, Postgres, SmallDisk, until
from tests.service.toy import TOY

BACKLOG = 40  # jobs
SLEEPING = {"method": "toy", "settings": {"rounds": 3, "units": 3, "sleep": 0.08}}
SEARCHES = [
    {"method": "mgp", "settings": {"derivations": 100, "boosting_stages": 0}},
    {"method": "tir", "max_work": 300, "settings": {"population_size": 100}},
    {"method": "itea", "max_work": 300, "settings": {"population_size": 100}},
    {"method": "auto", "max_work": 5_000},
]
_A, _B, _NOISE = np.random.default_rng(0).uniform(1, 3, (3, 120))
TABLE = {"a": _A, "b": _B, "y": _A * np.log(_A + _B) + 0.1 * _NOISE}


def feed(url: str, count: int) -> list[UUID]:
    """Submit through the API, whose client retries, and wait for every job to end."""
    kinds = (kind for search in cycle(SEARCHES) for kind in (search, *[SLEEPING] * 3))
    ids: list[UUID] = []
    with Client(url) as client:
        table = client.upload(TABLE).id
        for seed, kind in enumerate(islice(kinds, count)):
            ids.append(client.submit(table, "y", seed=seed, **kind).id)
            if len(ids) > BACKLOG and seed % 10 == 0:
                client.wait(ids[-BACKLOG], timeout=300)
        return [client.wait(job_id, timeout=300).id for job_id in ids]


def equals_twin(cluster: Cluster, job: Job) -> bool:
    """In every formula of its front, each point of its curve, and its traits."""
    settings = job.settings | ({"sleep": 0} if job.method == "toy" else {})
    spec = Spec.checked(job.method, seed=job.seed, max_work=job.max_work, settings=settings)
    twin = search_locally(select(table_of(TABLE), "y").data, spec)
    front, curve = (
        results.list_results(cluster.database, kind, job.id, limit=10**6).items
        for kind in (Model, Metric)
    )
    return (
        [(one.formula, one.recommended) for one in front]
        == [(str(one.formula), one.recommended) for one in twin.report.front]
        and [point.work for point in curve] == [point.work for point in twin.curve]
        and job.traits.get("trail") == twin.report.traits.get("trail")
    )


def soak(count: int, seed: int) -> bool:
    struck: Counter[str] = Counter()
    with (
        SmallDisk(400) as disk,
        Cluster(MIXED_LEXFIT, postgres=Postgres("max_wal_size=64MB", disk=disk.path)) as cluster,
        ThreadPool(1) as background,  # Unlike an executor, it does not hold up an interrupt.
    ):
        cluster.note_endings()
        saboteur, began = Saboteur(cluster, disk, seed), time.monotonic()
        feeding, faults = background.apply_async(feed, (saboteur.api.url, count)), saboteur.faults()
        while not time.sleep(1) and not feeding.ready():
            (fault := next(faults))()
            struck[fault.__name__.removeprefix("strike_").replace("_", " ")] += 1
        ended = [cluster.job(job_id) for job_id in feeding.get()]
        print(f"{struck.total()} faults in {time.monotonic() - began:.0f} s:")
        for name, times in sorted(struck.items()):
            print(f"{times:6}  {name}")
        print(f"Workers still there a minute after SIGTERM: {saboteur.lingered} (target 0)")
        return judge(cluster, ended, saboteur.victims) and not saboteur.lingered


def judge(cluster: Cluster, ended: list[Job], victims: dict[UUID, Any]) -> bool:
    as_meant = sum(
        [cluster.ended(job_id).state] == cluster.endings(job_id)
        and cluster.job(job_id).state in ways
        for job_id, ways in victims.items()
    )
    once = sum(cluster.endings(job.id) == ["succeeded"] for job in ended)
    equal = sum(equals_twin(cluster, job) for job in ended)
    [stored] = cluster.sql("SELECT count(*) FROM jobs")
    [again] = cluster.sql("SELECT count(*) FROM batches WHERE attempt > 1")
    [batches] = cluster.sql("SELECT count(*) FROM batches")
    count, extra = len(ended), stored - len(victims) - len(ended)
    for job in ended:
        if job.error:
            print(f"Job {job.id} {job.state}: {job.error}")
    print(f"Batches that were claimed again: {again:,} of {batches:,}")
    print(
        f"Succeeded exactly once: {once:,} (target {count:,}), with {extra} made twice (target 0)"
    )
    print(f"Equal to their twins: {equal:,} (target {count:,})")
    print(
        f"Further jobs that failed or were cancelled once, as meant: {as_meant} of {len(victims)}"
    )
    return once == equal == count and not extra and as_meant == len(victims)


def resumes() -> bool:
    """The kill comes just after a renewal, which is the worst moment."""
    renewal = "SELECT leased_until FROM batches WHERE state = 'leased'"
    waits = []
    with Cluster.as_deployed() as cluster:
        service, most = cluster.service(), cluster.settings.lease_seconds + 5
        cluster.worker(), cluster.worker()
        for whom in "a pool child", "a whole worker":
            cluster.await_workers(2)
            gate = cluster.gate()
            job_id = submit(service, gate=str(gate.folder))
            [child] = until(lambda gate=gate: gate.callers)
            before = cluster.sql(renewal)
            until(lambda before=before: cluster.sql(renewal) != before)
            os.kill(child if whom == "a pool child" else -os.getpgid(child), signal.SIGKILL)
            killed = time.monotonic()
            until(lambda gate=gate: len(gate.callers) == 2)
            waits.append(time.monotonic() - killed)
            print(f"Work resumes {waits[-1]:.1f} s after kill -9 of {whom} (target {most:g} s)")
            gate.open()
            cluster.ended(job_id)
    return max(waits) <= most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0, help="of the faults")
    options = parser.parse_args()
    METHODS["toy"] = TOY
    sys.exit(0 if all([soak(options.jobs, options.seed), resumes()]) else 1)


if __name__ == "__main__":
    main()
