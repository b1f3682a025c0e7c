"""A worker's memory stays flat, from round to round and from job to job."""

import gc
import tracemalloc
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from lexfit.schemas import JobOptions, JobRequest
from lexfit.tables import table_of
from lexfit_services import jobs
from lexfit_services.scheduling import leases, presence, slicing
from lexfit_worker import lead, searches
from lexfit_worker.worker import Worker

pytestmark = pytest.mark.parametrize("service", ["sqlite"], indirect=True)


@pytest.fixture
def held():
    """Gives the bytes that Python and NumPy hold."""
    tracemalloc.start()
    yield lambda: (gc.collect(), tracemalloc.get_traced_memory()[0])[1]
    tracemalloc.stop()


def noise(rows, seed):
    return table_of(
        dict(zip("xy", np.random.default_rng(seed).normal(size=(2, rows)), strict=True))
    )


def test_rounds_leave_nothing_behind(service, worker, monkeypatch, request):
    monkeypatch.setattr(slicing, "CHEAP_ROUND", 0)
    monkeypatch.setattr(slicing, "SHORTEST_BATCH", 1e-9)
    monkeypatch.setattr(lead, "REPORT_SHARE", 1e-9)  # No statement is first run by the clock.
    settings = {"derivations": 100_000, "round_size": 20}
    options = JobOptions(target="y", method="mgp", settings=settings)
    job = jobs.submit_table(service, "noise", noise(1000, 0), options)

    def run_until(rounds):
        while jobs.get_job(service.database, job.id).progress.round < rounds:
            presence.announce(service, "other")
            lease = leases.claim(service, worker.name)
            leases.renew(service, lease)
            while lease:
                lease = worker.run(lease)

    run_until(10)
    held = request.getfixturevalue("held")
    run_until(20)
    before = held()
    run_until(50)

    assert held() - before < 100_000


ROWS = 100_000  # A table of them counts for 3.2 MB, and a search of it for three times that.


def run_on(service, table, **settings):
    options = JobOptions(target="y", method="toy", settings={"rounds": 1} | settings)
    return jobs.submit_table(service, "noise", table, options)


def with_room(service, megabytes):
    settings = service.settings.model_copy(update={"cache_mb": megabytes})
    return Worker(replace(service, settings=settings))


def test_the_data_that_is_kept_is_bounded_in_bytes(service, held):
    worker = with_room(service, 1)
    run_on(service, noise(100, 0))
    worker.drain()
    before = held()

    for seed in range(4):
        run_on(service, noise(ROWS, seed))
        worker.drain()
    last = held() - before
    worker.searches.rest()

    assert 16 * ROWS < last < 2 * 16 * ROWS
    assert held() - before < 4 * ROWS


@pytest.mark.parametrize("megabytes", [1, 256])
def test_a_data_set_travels_to_a_worker_once(service, monkeypatch, megabytes):
    loads = Mock(wraps=searches.load_table)
    monkeypatch.setattr(searches, "load_table", loads)
    monkeypatch.setattr(lead, "count_batches", lambda *_: 3)
    first = run_on(service, noise(ROWS, 0), rounds=3)
    for seed in range(1, searches.KEPT + 2):
        request = JobRequest(dataset_id=first.dataset_id, target="y", method="toy", seed=seed)
        jobs.submit_job(service, request)

    with_room(service, megabytes).drain()

    assert loads.call_count == 1


def test_jobs_too_large_to_keep_together_are_not_loaded_for_each_turn(service, monkeypatch):
    loads = Mock(wraps=searches.load_table)
    monkeypatch.setattr(searches, "load_table", loads)
    monkeypatch.setattr(searches, "STAY", 10**6)
    monkeypatch.setattr(lead, "TURN_SECONDS", 0)
    ids = [run_on(service, noise(ROWS, seed), rounds=5).id for seed in range(2)]

    with_room(service, 1).drain()

    assert [jobs.get_job(service.database, one).state for one in ids] == ["succeeded"] * 2
    assert loads.call_count == 2
