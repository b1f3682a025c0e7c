"""The queue, leases and the sweeper, one step at a time on both databases."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from lexfit.experiments.design import ExperimentRequest
from lexfit.experiments.sampling import split
from lexfit.schemas import Metric, Model
from lexfit.search.protocol import Plan
from lexfit.tables import select, table_of
from lexfit_services import datasets, jobs, results
from lexfit_services.experiments.submitting import submit_experiment
from lexfit_services.scheduling import leases, presence
from lexfit_services.scheduling.queue import enqueue
from lexfit_services.scheduling.slicing import count_batches
from lexfit_services.scheduling.sweeper import MOST_DEATHS, sweep
from lexfit_services.storage.bulk import insert_all
from lexfit_services.storage.columns import storable
from lexfit_services.storage.database import Database, is_outage
from lexfit_services.storage.rows import Job, Series, Trait
from lexfit_worker import lead
from tests.service.helpers import assert_undisturbed, sql, submit

LAPSE = "UPDATE batches SET leased_until = '2001-01-01 00:00:00.000000' WHERE state = 'leased'"


def add_workers(service, count):
    for number in range(count):
        presence.announce(service, f"other-{number}")


def run_one(service, worker):
    """Claim and run one batch, and give it back."""
    lease = leases.claim(service, worker.name)
    if following := worker.run(lease):
        leases.hand_back(service.database, following)
    return lease


def test_one_worker_carries_on_through_cheap_rounds(service, worker):
    add_workers(service, 3)
    job_id = submit(service, rounds=50, planned=0.001)

    worker.drain()

    job = jobs.get_job(service.database, job_id)
    assert (job.state, job.progress.round, job.progress.share) == ("succeeded", 50, 1)
    assert job.created_at <= job.started_at <= job.finished_at
    assert set(sql(service.database, "SELECT kind FROM batches")) == {"advance"}
    assert sql(service.database, "SELECT id FROM submissions") == []
    assert_undisturbed(job)


@pytest.mark.parametrize(("others", "batches"), [(0, 0), (1, 2), (3, 4)])
def test_a_dear_round_goes_out_at_once_to_every_worker(service, worker, others, batches):
    add_workers(service, others)
    job_id = submit(service, planned=0.1)

    run_one(service, worker)
    ready = sql(service.database, "SELECT units FROM batches WHERE state = 'ready'")
    worker.drain()

    assert ready == [8 // max(1, batches)] * batches
    assert_undisturbed(jobs.get_job(service.database, job_id))
    curve = results.list_results(service.database, Metric, job_id).items
    assert [point.work for point in curve] == [8, 16, 24]
    assert sql(service.database, "SELECT id FROM batches WHERE result IS NOT NULL") == []


@settings(derandomize=True)
@given(st.integers(1, 10**5), st.floats(0, 1e7), st.integers(-3, 500))
def test_slicing_makes_no_empty_batch_and_leaves_no_worker_idle(units, seconds, workers):
    batches = count_batches(Plan(units, seconds), lambda: workers)
    assert 1 <= batches <= units
    if seconds >= 0.1 * workers > 0:
        assert batches >= min(units, workers)


def test_racing_workers_run_and_merge_each_batch_once(service, worker):
    add_workers(service, 7)
    ids = [submit(service, rounds=6, planned=100) for _ in range(3)]

    def drain(_):
        while sql(service.database, "SELECT id FROM submissions"):
            worker.drain()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(drain, range(4)))

    assert set(sql(service.database, "SELECT attempt FROM batches")) == {1}
    assert len(sql(service.database, "SELECT id FROM batches WHERE kind = 'merge'")) == 18
    for job_id in ids:
        assert_undisturbed(jobs.get_job(service.database, job_id))


def test_a_small_job_does_not_wait_behind_a_large_submission(service, worker):
    first_id = submit(service)
    worker.drain()
    with service.database.begin() as session:
        first = session.get(Job, first_id)
        names = ["dataset_id", "target", "selection", "inputs", "notes", "method", "settings"]
        shared = {name: getattr(first, name) for name in [*names, "version"]}
        enqueue(session, [Job(seed=seed, **shared) for seed in range(200)])
    run_one(service, worker)
    small = submit(service)

    served = [run_one(service, worker).job_id for _ in range(2)]

    assert served[0] == small != served[1]
    assert sql(service.database, "SELECT open_jobs FROM submissions") == [198]


def test_long_jobs_take_turns(service, worker, monkeypatch):
    monkeypatch.setattr(lead, "TURN_SECONDS", 0)
    ids = [submit(service, rounds=9), submit(service, rounds=9)]

    served = []
    for _ in range(6):
        served.append((lease := leases.claim(service, worker.name)).job_id)
        assert worker.run(lease) is None

    assert served == ids * 3


def test_a_worker_that_wakes_past_its_lease_writes_nothing(service, worker):
    job_id = submit(service)
    stale = leases.claim(service, "frozen")
    sql(service.database, LAPSE)
    sweep(service)
    fresh = leases.claim(service, worker.name)

    worker.run(stale)
    with pytest.raises(leases.LeaseLost):
        leases.fail(service.database, stale, "too late")
    assert jobs.get_job(service.database, job_id).best is None

    worker.run(fresh)
    assert_undisturbed(jobs.get_job(service.database, job_id))


@pytest.mark.parametrize("service", ["postgresql"], indirect=True)
def test_a_worker_frozen_inside_a_transaction_loses_its_locks_after_a_lease(service, worker):
    job_id = submit(service)
    frozen = Database.of(service.settings.model_copy(update={"lease_seconds": 1}), for_worker=True)
    connection = frozen.writer.connect()
    for table in "jobs", "submissions":
        connection.execute(text(f"SELECT id FROM {table} FOR UPDATE"))

    worker.drain()

    assert_undisturbed(job := jobs.get_job(service.database, job_id))
    assert job.started_at
    with pytest.raises(DBAPIError) as cut_off:
        connection.commit()
    assert is_outage(cut_off.value)
    frozen.close()


def test_a_runs_job_records_the_ranges_of_its_training_rows(service, worker):
    table = table_of({"x": [*range(1, 41)], "y": [*range(3, 123, 3)]})
    line = datasets.add_dataset(service.database, "line", table).id
    design = {"configs": [{"method": "toy"}], "seeds": [0], "protocol": {"max_train_rows": 5}}
    request = ExperimentRequest(dataset_ids=[line], target="y", **design)
    submit_experiment(service, request)

    worker.drain()

    train = split(select(table, "y").data, request.protocol, seed=0).train
    with service.database.read() as session:
        [x] = session.query(Job).one().inputs
    assert x["range"] == train.box[0].tolist() != [1, 40]


def test_rows_added_in_bulk_keep_every_value(service):
    job_id = submit(service)
    numbers = [5e-324, -1.7976931348623157e308, 0.1 + 0.2, np.float64(1 / 3), np.nan, -np.inf]
    odd = "\0 \ud800 \" \\ ' é"
    traits = [
        {"job_id": job_id, "name": str(at), "text": odd, "number": number}
        for at, number in enumerate(numbers)
    ]
    series = [{"job_id": job_id, "position": 0, "name": "", "points": [odd, -0.0, None]}]

    with service.database.writer.begin() as connection:
        insert_all(connection, {Trait: traits, Series: series})

    with service.database.read() as session:
        stored = session.get(Job, job_id).traits
        assert [trait.number for trait in stored] == [*numbers[:4], None, None]
        assert {trait.text for trait in stored} == {storable(odd)}
        assert repr(session.query(Series).one().points) == repr([odd, -0.0, None])


def test_a_renewed_lease_is_not_swept(service):
    submit(service)
    lease = leases.claim(service, "busy")
    sql(service.database, LAPSE)

    leases.renew(service, lease)
    sweep(service)

    assert leases.claim(service, "other") is None


@pytest.mark.parametrize(("outage", "state"), [(False, "failed"), (True, "running")])
def test_deaths_fail_a_job_but_outages_do_not(service, outage, state):
    job_id = submit(service)
    for _ in range(MOST_DEATHS):
        sweep(service)
        assert leases.claim(service, "doomed")
        sql(service.database, LAPSE)
        if outage:
            sql(service.database, "UPDATE sweeps SET succeeded_at = '2001-01-01 00:00:00.000000'")
        sweep(service)

    job = jobs.get_job(service.database, job_id)
    assert job.state == state
    assert outage or "3 workers died" in job.error


def test_an_error_fails_its_own_job_and_no_other(service, worker):
    bad, good = submit(service, fault="raise"), submit(service)

    worker.drain()

    failed = jobs.get_job(service.database, bad)
    assert (failed.state, failed.error) == ("failed", r"ArithmeticError: bad\x00luck")
    assert_undisturbed(jobs.get_job(service.database, good))


def test_a_cancelled_job_keeps_its_models_whatever_was_in_flight(service, worker):
    add_workers(service, 1)
    job_id = submit(service, planned=0.1)
    run_one(service, worker)
    run_one(service, worker)
    last = leases.claim(service, worker.name)
    found = results.list_results(service.database, Model, job_id)

    cancelled = jobs.cancel_job(service.database, job_id)
    worker.run(last)
    worker.drain()

    assert found.items
    assert results.list_results(service.database, Model, job_id) == found
    assert cancelled.state == "cancelled"
    assert jobs.cancel_job(service.database, job_id) == cancelled
    assert sql(service.database, "SELECT kind FROM batches") == ["advance"]


def test_a_time_budget_counts_search_and_its_work_replays_the_job(service, worker):
    add_workers(service, 1)
    job_id = submit(service, max_time=0.3, rounds=10**6, sleep=0.01, planned=0.1)

    worker.drain()

    job = jobs.get_job(service.database, job_id)
    assert job.progress.seconds >= 0.3
    assert 1 <= job.progress.round <= 4  # Each sleeps for 0.08 s.
    assert_undisturbed(job)


def test_a_worker_that_stops_hands_its_job_back(service, worker):
    job_id = submit(service, rounds=5)
    answers = iter([False])

    worker.drain(stopping=lambda: next(answers, True))

    assert jobs.get_job(service.database, job_id).progress.round == 1
    assert sql(service.database, "SELECT state FROM batches WHERE state != 'done'") == ["ready"]
    worker.drain()
    assert_undisturbed(jobs.get_job(service.database, job_id))
