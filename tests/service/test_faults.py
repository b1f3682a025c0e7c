"""Real processes, killed in the middle of a job."""

import signal
from contextlib import ExitStack

import httpx
import pytest

from lexfit import Client
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from tests.service.helpers import LINE, assert_undisturbed, sql
from tests.service.servers import TOY_LEXFIT, Postgres, Process, is_gone, until

SLOW = {"rounds": 8, "sleep": 0.06, "planned": 0.5}  # about two seconds on two workers


@pytest.fixture
def start():
    """Starts `lexfit` commands, which end with the test."""
    with ExitStack() as stack:
        yield lambda env, *words: stack.enter_context(
            Process([*TOY_LEXFIT, *words], {"LEXFIT_LEASE_SECONDS": "2"} | env)
        )


def health(client):
    return httpx.get(f"{client.url}/healthz", timeout=30).json()


def submit(client, **settings):
    return client.submit(client.upload(LINE).id, "y", method="toy", settings=SLOW | settings).id


def mid_job(client):
    job_id = submit(client)
    until(lambda: client.job(job_id).progress.round >= 1)
    return job_id


def assert_finishes(client, job_id):
    job = client.wait(job_id, timeout=90)
    assert (job.state, job.progress.round) == ("succeeded", SLOW["rounds"]), job.error
    assert [point.work for point in client.metrics(job_id)] == list(range(8, 65, 8))
    assert_undisturbed(job)


def kill_a_busy_worker(database, parent):
    name = until(lambda: sql(database, "SELECT worker FROM batches WHERE state = 'leased'"))[0]
    [child] = [one for one in parent.process.children() if one.pid == int(name.split("-")[-2])]
    child.kill()


def test_the_embedded_service_survives_kill_9_of_a_worker_and_of_itself(start, tmp_path):
    env = {"LEXFIT_HOME": str(tmp_path)}
    serve = start(env, "serve", "--port", 0, "--workers", 2)
    client = Client(serve.url)
    until(lambda: health(client)["workers"] == 2)

    job_id = mid_job(client)
    kill_a_busy_worker(Database.of(Settings(home=tmp_path)), serve)
    assert_finishes(client, job_id)
    until(lambda: health(client)["workers"] == 2)

    job_id = mid_job(client)
    children = serve.process.children()
    serve.process.kill()
    until(lambda: all(map(is_gone, children)))
    serve = start(env, "serve", "--port", 0, "--workers", 1)
    assert_finishes(Client(serve.url), job_id)

    children = serve.process.children()
    assert serve.stop(signal.SIGINT) == 0
    until(lambda: all(map(is_gone, children)))
    assert "Traceback" not in serve.output


def test_a_cluster_survives_the_death_of_its_workers(start, database_url, redis):
    env = {"LEXFIT_DATABASE_URL": database_url, "LEXFIT_BROKER_URL": redis.url}
    worker = start(env, "worker", "--concurrency", 2)
    client = Client(start(env, "serve", "--port", 0).url)
    database = Database.of(Settings(database_url=database_url))
    until(lambda: health(client)["workers"] == 2)

    job_id = mid_job(client)
    kill_a_busy_worker(database, worker)
    assert_finishes(client, job_id)

    deadly, bystander = submit(client, fault="die", units=1), submit(client)
    assert "workers died" in client.wait(deadly, timeout=90).error
    assert_finishes(client, bystander)

    job_id = mid_job(client)
    worker.kill()
    worker = start(env, "worker", "--concurrency", 2)
    assert_finishes(client, job_id)

    mid_job(client)
    assert worker.stop() == 0
    assert "The worker is ready" in worker.output
    assert sql(database, "SELECT id FROM batches WHERE state = 'leased'") == []
    assert sql(database, "SELECT name FROM workers") == []


def test_a_cluster_survives_crashes_of_redis_and_postgresql(start, redis):
    with Postgres() as postgres:
        url = postgres.create_database("crashing")
        env = {"LEXFIT_DATABASE_URL": url, "LEXFIT_BROKER_URL": redis.url}
        worker = start(env, "worker", "--concurrency", 2)
        client = Client(start(env, "serve", "--port", 0).url)
        until(lambda: health(client)["workers"] == 2)

        running = mid_job(client)
        redis.crash()
        assert_finishes(client, running)
        accepted = submit(client)
        assert not health(client)["broker"]
        redis.start()
        assert_finishes(client, accepted)

        job_id = mid_job(client)
        postgres.crash()
        assert not health(client)["database"]
        assert httpx.get(f"{client.url}/api/v1/jobs").status_code == 503
        worker.says("Worker .* cannot use the database")
        postgres.start()
        assert_finishes(client, job_id)
        until(lambda: health(client)["healthy"])
        assert worker.process.poll() is None
