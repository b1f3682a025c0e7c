"""A worker's memory stays flat, from round to round and from job to job."""

import gc
import tracemalloc

import numpy as np
import pytest

from lexfit.schemas import JobOptions
from lexfit.tables import table_of
from lexfit_services import jobs
from lexfit_services.scheduling import leases, presence, slicing
from lexfit_worker.searches import KEPT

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
    settings = {"derivations": 100_000, "round_size": 20}
    options = JobOptions(target="y", method="mgp", settings=settings)
    job = jobs.submit_table(service, "noise", noise(1000, 0), options)

    def run_until(rounds):
        while jobs.get_job(service.database, job.id).progress.round < rounds:
            presence.announce(service, "other")
            lease = leases.claim(service, worker.name)
            while lease:
                lease = worker.run(lease)

    run_until(10)
    held = request.getfixturevalue("held")
    run_until(20)
    before = held()
    run_until(50)

    assert held() - before < 100_000


def test_only_the_last_few_data_sets_are_kept(service, worker, held):
    rows = 100_000

    def run_jobs(seeds):
        for seed in seeds:
            options = JobOptions(target="y", method="toy", settings={"rounds": 1})
            jobs.submit_table(service, "noise", noise(rows, seed), options)
            worker.drain()

    run_jobs(range(KEPT))
    before = held()
    run_jobs(range(KEPT, 2 * KEPT))

    assert held() - before < 8 * rows
