"""The embedded store: `lexfit serve` and `lexfit fit`, killed, together, and out of space."""

import json
import os
import signal
import threading
from uuid import UUID

import pytest

from lexfit_services.service import Service
from lexfit_worker.local_bell import LocalBell
from tests.resilience.striking import mid_job
from tests.service.deployments import Deployment
from tests.service.servers import SmallDisk, is_gone, until


@pytest.fixture
def store():
    with SmallDisk(20) as disk, Deployment(home=disk.path) as store:
        store.note_endings()
        store.disk = disk
        yield store


@pytest.fixture
def fit(store, tmp_path):
    """Starts `lexfit fit`, and gives the command once its job is held at the gate."""
    (table := tmp_path / "line.csv").write_text("x,y\n1,3\n2,6\n3,9\n4.5,13.5\n6,18\n")

    def start(gate):
        words = ["--target", "y", "--method", "toy", "--set", f"gate={gate.folder}", "--json"]
        command = store.start("fit", table, *words)
        until(lambda: gate.callers or command.process.poll() is not None)
        assert gate.callers, command.output
        return command

    return start


def test_the_service_survives_a_full_disk_and_kill_9_of_a_worker_and_of_itself(store):
    service = Service(store.settings, store.database, LocalBell(threading.BoundedSemaphore()))
    serve = store.serve("--workers", 2)
    store.await_workers(2)

    job_id, gate = mid_job(store, service, ballast=2_000_000)
    store.disk.fill()
    gate.open()
    serve.says("Worker .* cannot use the database.*disk")
    store.disk.free()
    store.assert_came_through(job_id)

    job_id, gate = mid_job(store, service)
    os.kill(gate.callers.pop(), signal.SIGKILL)
    gate.open()
    store.assert_came_through(job_id)

    job_id, gate = mid_job(store, service, rounds=20, sleep=0.01)
    children = serve.process.children()
    serve.process.kill()
    serve = store.serve("--workers", 1)
    gate.open()
    until(lambda: all(map(is_gone, children)))
    store.assert_came_through(job_id)

    serve.says("serving at")
    children = serve.process.children()
    assert serve.stop(signal.SIGINT) == 0
    until(lambda: all(map(is_gone, children)))
    assert "Traceback" not in serve.output


def test_the_next_command_ends_the_job_of_a_killed_fit_and_not_of_a_live_one(store, fit):
    killed, live = fit(store.gate()), fit(gate := store.gate())
    abandoned, attended = map(UUID, store.sql("SELECT id FROM jobs ORDER BY id"))
    children = killed.process.children(recursive=True)

    killed.stop(signal.SIGKILL)
    until(lambda: all(map(is_gone, children)))
    (opened := store.gate()).open()
    next_command = fit(opened)

    assert next_command.process.wait(60) == 0
    assert f"Cancelled job {abandoned}" in next_command.output
    assert store.endings(abandoned) == ["cancelled"]
    gate.open()
    assert live.process.wait(60) == 0
    assert json.loads(live.output[live.output.index("{") :])["state"] == "succeeded"
    store.assert_came_through(attended)


def test_the_service_finishes_the_job_of_a_killed_fit(store, fit):
    killed = fit(gate := store.gate())
    store.serve("--workers", 1)

    killed.stop(signal.SIGKILL)
    gate.open()

    store.assert_came_through(UUID(*store.sql("SELECT id FROM jobs")))
