"""Celery workers that die, freeze or are told to stop in the middle of a batch."""

import os
import random
import signal
import time

import psutil
import pytest

from lexfit_services import jobs
from lexfit_services.scheduling.sweeper import sweeping
from tests.resilience.striking import FANNED, mid_job
from tests.service.deployments import BUSY, Cluster
from tests.service.helpers import submit
from tests.service.servers import is_gone, until


@pytest.fixture(scope="module")
def cluster():
    with Cluster() as cluster, sweeping(cluster.service()):
        cluster.note_endings()
        cluster.supervisor = None
        yield cluster


@pytest.fixture
def service(cluster):
    """With a worker of two processes, which is started anew if the last test ended it."""
    if cluster.supervisor is None or cluster.supervisor.process.poll() is not None:
        cluster.supervisor = cluster.worker(2)
        cluster.supervisor.says("The worker is ready")

    def is_whole():
        """A child that was killed is still listed until Celery has noticed and replaced it."""
        named = {int(name.split("-")[-2]) for name in cluster.sql("SELECT name FROM workers")}
        living = {c.pid for c in cluster.supervisor.process.children() if not is_gone(c)}
        return len(living) == 2 and named == living

    until(is_whole)
    return cluster.service()


def test_kill_9_of_a_pool_child(cluster, service):
    job_id, gate = mid_job(cluster, service)

    os.kill(gate.callers.pop(), signal.SIGKILL)
    gate.open()

    cluster.assert_came_through(job_id)


def test_a_worker_frozen_past_its_lease_and_then_woken(cluster, service):
    job_id, gate = mid_job(cluster, service, units=1)
    frozen = psutil.Process(gate.callers.pop())

    frozen.suspend()
    until(lambda: len(gate.callers) == 2)  # The other has taken its batch.
    frozen.resume()
    gate.open()

    cluster.assert_came_through(job_id)
    assert frozen.is_running()


def test_duplicate_messages_run_nothing_twice(cluster, service):
    job_id, gate = mid_job(cluster, service, units=1)

    for _ in range(5):
        service.doorbell.ring(10)
    gate.open()

    cluster.assert_came_through(job_id)
    assert len(gate.callers) == 1
    assert set(cluster.sql(f"SELECT attempt FROM batches WHERE job_id = '{job_id}'")) == {1}


def test_a_cancel_that_races_the_last_batch_ends_the_job_once(cluster, service):
    delays = random.Random(0)
    for _ in range(12):
        job_id, gate = mid_job(cluster, service, units=1, rounds=2)

        gate.open()
        time.sleep(delays.uniform(0, 0.025))
        answer = jobs.cancel_job(service.database, job_id)

        until(lambda: not cluster.sql(BUSY))
        assert cluster.endings(job_id) == [answer.state]
        if answer.state == "succeeded":
            cluster.assert_came_through(job_id)
    assert cluster.sql("SELECT id FROM submissions") == []


def test_a_batch_past_the_workers_memory_fails_only_its_job(cluster, service):
    children = cluster.processes()
    for child in children:
        most = child.memory_info().vms + 2**30
        child.rlimit(psutil.RLIMIT_AS, (most, most))

    hoarding, bystander = submit(service, fault="hoard"), submit(service, **FANNED)

    assert "ran out of memory" in cluster.ended(hoarding).error
    assert cluster.endings(hoarding) == ["failed"]
    cluster.assert_came_through(bystander)
    assert not any(map(is_gone, children))


def test_a_batch_that_keeps_killing_its_worker_fails_only_its_job(cluster, service):
    deadly, bystander = submit(service, fault="die"), submit(service, **FANNED)

    assert "3 workers died" in cluster.ended(deadly).error
    assert cluster.endings(deadly) == ["failed"]
    cluster.assert_came_through(bystander)


@pytest.mark.parametrize("whom", ["the supervisor", "every process"])
def test_sigterm_finishes_the_batch_or_hands_it_back(cluster, service, whom):
    job_id, gate = mid_job(cluster, service, busy=2, rounds=6)
    supervisor = cluster.supervisor.process

    (os.kill if whom == "the supervisor" else os.killpg)(supervisor.pid, signal.SIGTERM)
    cluster.supervisor.says("is stopping")
    gate.open()

    assert supervisor.wait(60) == 0
    assert cluster.sql(BUSY) == cluster.sql("SELECT name FROM workers") == []
    assert cluster.job(job_id).state == "running"
    assert set(cluster.sql(f"SELECT deaths FROM batches WHERE job_id = '{job_id}'")) == {0}
    cluster.supervisor = cluster.worker(2)
    cluster.assert_came_through(job_id)


def test_sigterm_ends_a_worker_whose_children_do_not_finish(cluster, service):
    job_id, gate = mid_job(cluster, service, busy=2)
    children = cluster.supervisor.process.children()
    children[0].suspend()  # The other stays in its batch, behind the gate.

    assert cluster.supervisor.stop() == 0

    assert all(map(is_gone, children))
    until(lambda: not cluster.sql(BUSY))
    deaths = cluster.sql(f"SELECT deaths FROM batches WHERE job_id = '{job_id}'")
    assert sum(deaths) == 1  # The other has handed its batch back.
    gate.open()
    cluster.supervisor = cluster.worker(2)
    cluster.assert_came_through(job_id)


def test_kill_9_of_a_whole_worker_leaves_no_orphan(cluster, service):
    job_id, gate = mid_job(cluster, service, busy=2)
    children = cluster.supervisor.process.children()

    cluster.supervisor.process.kill()
    cluster.supervisor = cluster.worker(2)

    until(lambda: all(map(is_gone, children)))
    gate.open()
    cluster.assert_came_through(job_id)
