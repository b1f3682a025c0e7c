"""A job that has ended goes on with more budget."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lexfit import InputError
from lexfit.experiments.design import ExperimentRequest
from lexfit.schemas import JobOptions, Metric, Model
from lexfit.search.methods import METHODS
from lexfit.tables import table_of
from lexfit_services import datasets, jobs, results
from lexfit_services.continuing import continue_job
from lexfit_services.errors import Conflict
from lexfit_services.experiments import runs, submitting
from lexfit_services.scheduling import leases, presence
from lexfit_worker.worker import Worker
from tests.service.helpers import LINE, assert_undisturbed, sql, submit
from tests.service.toy import Toy

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)


def found(service, job_id):
    front = results.list_results(service.database, Model, job_id, limit=1000).items
    curve = results.list_results(service.database, Metric, job_id, limit=10**6).items
    return [model.formula for model in front], [(point.work, point.rmse) for point in curve]


@on_sqlite
@pytest.mark.parametrize("method", [*METHODS])
def test_a_continued_job_equals_one_run_with_the_larger_budget(service, worker, method):
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 120))
    table = table_of({"a": a, "b": b, "y": a * np.log(b + a) + 0.1 * noise})

    def run(max_work):
        options = JobOptions(target="y", method=method, max_work=max_work)
        job_id = jobs.submit_table(service, "noisy", table, options).id
        worker.drain()
        return jobs.get_job(service.database, job_id)

    short = run(1)
    budget = 2 * short.progress.work + 1
    continue_job(service, short.id, max_work=budget)
    whole = run(budget)

    continued = jobs.get_job(service.database, short.id)
    assert continued.progress.work == whole.progress.work > short.progress.work
    assert found(service, short.id) == found(service, whole.id)


def test_a_worker_that_remembers_the_old_budget_follows_the_new_one(service, worker):
    presence.announce(service, "other")
    job_id = submit(service, max_work=16, rounds=9, planned=0.1)
    remembering = Worker(service)
    remembering.run(leases.claim(service, remembering.name))
    worker.drain()
    first = jobs.get_job(service.database, job_id)

    queued = continue_job(service, job_id, max_work=40)
    remembering.drain()

    assert (queued.state, queued.finished_at, queued.progress.share) == ("queued", None, 0.4)
    job = jobs.get_job(service.database, job_id)
    assert (job.state, job.progress.work, job.started_at) == ("succeeded", 40, first.started_at)
    assert_undisturbed(job)


def test_requests_at_once_continue_a_job_once(service, worker):
    job_id = submit(service, max_work=8)
    worker.drain()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: continue_job(service, job_id, max_work=16), range(4)))

    assert {answer.max_work for answer in answers} == {16}
    assert sql(service.database, "SELECT open_jobs FROM submissions") == [1]
    with pytest.raises(Conflict, match="still queued"):
        continue_job(service, job_id, max_work=24)
    worker.drain()
    assert continue_job(service, job_id, max_work=16).state == "succeeded"


def test_a_job_cancelled_in_mid_round_resumes_whatever_was_in_flight(service, worker):
    presence.announce(service, "other")
    job_id = submit(service, planned=0.1)
    for _ in range(2):
        worker.run(leases.claim(service, worker.name))
    stale = leases.claim(service, "slow")
    jobs.cancel_job(service.database, job_id)

    continue_job(service, job_id)
    assert worker.run(stale) is None
    worker.drain()

    job = jobs.get_job(service.database, job_id)
    assert (job.state, job.progress.round) == ("succeeded", 3)
    assert_undisturbed(job)


@on_sqlite
def test_a_failed_job_is_tried_again(service, worker, monkeypatch):
    job_id = submit(service)
    with monkeypatch.context() as patch:
        patch.setattr(Toy, "merge", None)
        worker.drain()
    assert jobs.get_job(service.database, job_id).state == "failed"

    continue_job(service, job_id)
    worker.drain()

    job = jobs.get_job(service.database, job_id)
    assert (job.state, job.error) == ("succeeded", None)


@on_sqlite
def test_a_budget_that_adds_nothing_and_an_experiments_job_are_refused(service, worker):
    job_id = submit(service, max_work=10)
    line = datasets.add_dataset(service.database, "line", table_of(LINE)).id
    design = {"dataset_ids": [line], "target": "y", "configs": [{"method": "toy"}], "seeds": [0]}
    experiment = submitting.submit_experiment(service, ExperimentRequest(**design))
    worker.drain()
    before = jobs.get_job(service.database, job_id)

    for budget, cause in [
        ({}, "give it a larger"),
        ({"max_work": 16}, "exceed the 16 spent"),
        ({"max_time": float("nan")}, "max_time"),
        ({"max_work": 2**53}, "less than"),
    ]:
        with pytest.raises(InputError, match=cause):
            continue_job(service, job_id, **budget)
    with pytest.raises(Conflict, match="part of an experiment"):
        continue_job(service, runs.get_run(service.database, experiment.id, 0).job_id, 10**6)
    assert jobs.get_job(service.database, job_id) == before
