"""The API, Redis and PostgreSQL, each lost in the middle of a job."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lexfit import Client
from tests.resilience.striking import FANNED, mid_job
from tests.service.deployments import Cluster
from tests.service.helpers import LINE, submit
from tests.service.servers import Postgres, SmallDisk, until


@pytest.fixture(scope="module")
def cluster():
    with SmallDisk(200) as disk, Cluster(postgres=Postgres(disk=disk.path)) as cluster:
        cluster.note_endings()
        cluster.disk, cluster.supervisor = disk, cluster.worker(2)
        cluster.api, cluster.replica = cluster.serve(), cluster.serve()
        cluster.await_workers(2)
        yield cluster


def health(cluster):
    return httpx.get(f"{cluster.api.url}/healthz", timeout=30).json()


def test_two_replicas_make_one_job_of_one_key_and_one_outlives_the_other(cluster):
    gate = cluster.gate()
    with Client(cluster.replica.url) as client:
        line = client.upload(LINE).id
    settings = FANNED | {"gate": str(gate.folder)}
    body = {"dataset_id": str(line), "target": "y", "method": "toy", "settings": settings}

    def post(url):
        key = {"Idempotency-Key": "twice"}
        return httpx.post(f"{url}/api/v1/jobs", json=body, headers=key, timeout=30).json()["id"]

    with ThreadPoolExecutor(4) as pool:
        (job_id,) = set(pool.map(post, [cluster.api.url, cluster.replica.url] * 2))
    until(lambda: gate.callers)
    cluster.replica.kill()  # and its sweeper with it
    gate.open()

    with Client(cluster.api.url) as client:
        cluster.assert_came_through(client.wait(job_id, timeout=90).id)


def test_redis_restarts_empty_while_a_worker_is_half_busy(cluster):
    service = cluster.service()
    running, gate = mid_job(cluster, service, units=1)

    cluster.redis.crash()
    accepted = submit(service, **FANNED)
    assert not health(cluster)["broker"]
    cluster.redis.start()

    cluster.assert_came_through(accepted)
    gate.open()
    cluster.assert_came_through(running)
    assert cluster.supervisor.process.poll() is None


def test_neither_a_running_job_nor_a_new_one_needs_redis(cluster):
    job_id, gate = mid_job(cluster, cluster.service(), busy=2)

    cluster.redis.crash()
    gate.open()

    cluster.assert_came_through(job_id)
    cluster.assert_came_through(submit(cluster.service(), **FANNED))
    cluster.redis.start()


def test_postgresql_crashes(cluster):
    job_id, gate = mid_job(cluster, cluster.service(), busy=2)

    cluster.postgres.crash()
    gate.open()
    assert not health(cluster)["database"]
    assert httpx.get(f"{cluster.api.url}/api/v1/jobs").status_code == 503
    cluster.supervisor.says("Worker .* cannot use the database")
    cluster.postgres.start()

    cluster.assert_came_through(job_id)
    until(lambda: health(cluster)["healthy"])
    assert cluster.supervisor.process.poll() is None


def test_postgresqls_disk_fills(cluster):
    job_id, gate = mid_job(cluster, cluster.service(), ballast=500_000)

    cluster.disk.fill()
    gate.open()
    cluster.supervisor.says("Worker .* cannot use the database.*No space left")
    cluster.disk.free()
    cluster.revive_postgresql()

    cluster.assert_came_through(job_id)
