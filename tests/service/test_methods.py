"""Every registered method, through the database."""

import numpy as np
import pytest

from lexfit.schemas import JobOptions, Metric, Model
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec
from lexfit.tables import select, table_of
from lexfit_services import jobs, results
from lexfit_worker import lead


@pytest.mark.parametrize("service", ["postgresql"], indirect=True)
@pytest.mark.parametrize("method", [*METHODS])
def test_a_job_cut_into_batches_replays_on_one_thread(service, worker, method, monkeypatch):
    monkeypatch.setattr(lead, "count_batches", lambda plan, _: min(plan.units, 3))
    a, b, noise = np.random.default_rng(0).uniform(1, 3, (3, 120))
    table = table_of({"a": a, "b": b, "y": a * np.log(b + a) + 0.1 * noise})
    options = JobOptions(target="y", method=method, seed=3, max_time=0.3)
    job = jobs.submit_table(service, "noisy", table, options)

    worker.drain()

    job = jobs.get_job(service.database, job.id)
    assert job.state == "succeeded", job.error
    spec = Spec.checked(method, seed=3, max_work=job.progress.work)
    local = search_locally(select(table, "y").data, spec)
    front = results.list_results(service.database, Model, job.id, limit=1000).items
    curve = results.list_results(service.database, Metric, job.id, limit=10**6).items
    assert [model.formula for model in front] == [str(one.formula) for one in local.report.front]
    assert [point.work for point in curve] == [point.work for point in local.curve]
    assert job.best.rmse == local.report.best.scores.rmse
    assert job.best.holdout_rmse == local.report.best.holdout.rmse
