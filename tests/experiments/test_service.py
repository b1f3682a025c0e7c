"""Experiments through the REST API, on both databases."""

import threading
from uuid import uuid4

import httpx
import numpy as np
import pytest

from lexfit import InputError
from lexfit.data import Data
from lexfit.experiments.design import Protocol
from lexfit.experiments.sampling import split
from lexfit.search.local import search_locally
from lexfit.search.spec import Spec
from lexfit_services.experiments import advancing
from lexfit_services.scheduling import leases
from lexfit_worker import lead
from lexfit_worker.worker import Worker
from tests.service.helpers import sql, submit
from tests.service.toy import Toy

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("service", ["postgresql"], indirect=True)

X = np.linspace(1, 5, 120)
TOY = {"method": "toy"}
BROKEN = {"name": "broken", "method": "toy", "settings": {"fault": "raise"}}


@pytest.fixture
def line(client):
    return client.upload({"x": X, "y": 3 * X}, "line").id


def start(client, line, *configs, **design):
    design = {"dataset_ids": [line], "target": "y", "configs": configs or [TOY]} | design
    return client.submit_experiment(**design)


def step(worker):
    """Run one job of the toy method, which takes one batch."""
    lease = leases.claim(worker.service, worker.name)
    worker.run(lease)
    return lease.job_id


def test_every_combination_runs_once_and_as_it_would_alone(client, worker, line, monkeypatch):
    monkeypatch.setattr(advancing, "SPARE_JOBS", 2)
    monkeypatch.setattr(advancing, "REFILL", 2)
    monkeypatch.setattr(lead, "count_batches", lambda *_: 2)
    other = client.upload({"x": X, "y": 2 * X}, "line").id
    protocol = {"noise": 0.1, "max_train_rows": 50}
    short = TOY | {"settings": {"rounds": 1}}
    design = {"dataset_ids": [line, other], "seeds": [7, 2**53 - 1], "protocol": protocol}
    queued = start(client, line, TOY, short, **design)
    assert (queued.state, queued.progress.runs, queued.progress.seconds_left) == ("queued", 8, None)
    assert len(list(client.jobs())) == 4

    worker.drain()

    assert client.wait_experiment(queued.id, 5).state == "succeeded"
    runs = list(client.runs(queued.id))
    assert [(run.dataset, run.seed, run.config) for run in runs] == [
        (dataset, seed, config)
        for dataset in ("line", "line_2")
        for seed in (7, 2**53 - 1)
        for config in ("toy", "toy rounds=1")
    ]
    for run in runs:
        data = Data.of(X[:, None], X * (3 if run.dataset == "line" else 2), ("x",))
        rows = split(data, Protocol(**protocol), run.seed)
        spec = Spec.checked("toy", seed=run.seed, max_work=run.work, settings=run.settings)
        formula = search_locally(rows.train, spec).report.best.formula
        assert run.formula == str(formula) == client.job(run.job_id).best.formula
        assert run.score == run.test_r2 != run.train_r2
        assert run.test_rmse == rows.test.rmse(formula.predict(rows.test.columns.T))
        assert run.digest == client.dataset(run.dataset_id).digest
        assert f"numpy {np.__version__}" in run.versions
        assert client.job(run.job_id).holdout_rows == 0  # 50 rows are too few, though 120 are not
    assert sql(worker.service.database, "SELECT count(*) FROM submissions") == [0]


@on_sqlite
def test_a_run_under_a_time_budget_replays_to_the_same_formula(client, worker, line):
    timed = TOY | {"max_time": 0.02, "settings": {"rounds": 10**6, "sleep": 0.0005}}
    first = start(client, line, timed, seeds=[1, 5], protocol={"noise": 0.2})
    with pytest.raises(InputError, match="only a run that has succeeded"):
        client.replay(first.id, 1)
    worker.drain()

    again = client.replay(first.id, 1)
    worker.drain()

    run, twin = client.run(first.id, 1), client.run(again.id, 0)
    assert (twin.seed, twin.formula, twin.score, twin.work) == (5, run.formula, run.score, run.work)
    assert client.job(twin.job_id).traits == client.job(run.job_id).traits


def test_failed_runs_are_counted_and_only_they_are_retried(client, worker, line, monkeypatch):
    experiment = start(client, line, TOY, BROKEN, seeds=[0, 1])
    worker.drain()
    summary = client.summary(experiment.id)
    kept = list(client.runs(experiment.id, config="toy"))
    assert (summary.experiment.state, summary.experiment.progress.failed) == ("failed", 2)
    assert summary.errors == {r"ArithmeticError: bad\x00luck": 2}
    ranked = [(one.failed, one.mean_rank) for one in summary.groups[0].standings]
    assert ranked == [(0, 1), (2, 2)]

    working = Toy.run
    monkeypatch.setattr(Toy, "run", lambda self, state, units: working(self, self.start(), units))
    retried = client.retry_experiment(experiment.id)
    assert (retried.state, retried.progress.failed, retried.finished_at) == ("running", 0, None)
    assert client.retry_experiment(experiment.id).progress == retried.progress
    worker.drain()

    assert client.experiment(experiment.id).state == "succeeded"
    assert list(client.runs(experiment.id, config="toy")) == kept
    mended = client.runs(experiment.id, config="broken")
    assert [(run.attempts, run.error) for run in mended] == [(2, None)] * 2
    assert len(list(client.jobs())) == 6


def test_a_small_job_overtakes_a_large_experiment_which_then_cancels(client, worker, line):
    experiment = start(client, line, seeds=[*range(10_000)])
    step(worker)
    small = submit(worker.service)
    assert step(worker) == small
    step(worker)
    progress = client.experiment(experiment.id).progress
    assert (progress.succeeded, progress.share) == (2, 0.0002)
    assert progress.seconds_left > 10

    cancelled = client.cancel_experiment(experiment.id)

    assert (cancelled.state, cancelled.progress.cancelled) == ("cancelled", 9998)
    assert client.cancel_experiment(experiment.id) == cancelled
    assert client.retry_experiment(experiment.id) == cancelled
    assert leases.claim(worker.service, worker.name) is None
    assert client.summary(experiment.id).cells[0].score is not None
    assert sql(worker.service.database, "SELECT count(*) FROM submissions") == [0]


def test_a_run_is_running_while_its_job_is_and_ends_with_it(client, worker, line, monkeypatch):
    monkeypatch.setattr(lead, "count_batches", lambda *_: 2)
    experiment = start(client, line, seeds=[0, 1])
    job_id = step(worker)

    assert client.experiment(experiment.id).progress.running == 1
    assert [run.state for run in client.runs(experiment.id)] == ["running", "queued"]
    assert [run.number for run in client.runs(experiment.id, state="queued")] == [1]
    assert [run.job_id for run in client.runs(experiment.id, state="running")] == [job_id]
    states = [one.key["state"] for one in client.aggregate(experiment.id, "state")]
    assert states == ["queued", "running"]

    client.cancel(job_id)
    worker.drain()
    assert [run.state for run in client.runs(experiment.id)] == ["cancelled", "succeeded"]


@on_postgresql
def test_workers_that_race_a_cancel_leave_the_counts_true(client, service, line, monkeypatch):
    monkeypatch.setattr(advancing, "SPARE_JOBS", 8)
    monkeypatch.setattr(advancing, "REFILL", 4)
    experiment = start(client, line, seeds=[*range(500)])
    threads = [threading.Thread(target=Worker(service).drain) for _ in range(3)]
    for thread in threads:
        thread.start()
    next(seen for seen in client.watch_experiment(experiment.id) if seen.progress.succeeded > 20)

    progress = client.cancel_experiment(experiment.id).progress
    for thread in threads:
        thread.join()

    (counted,) = client.aggregate(experiment.id)
    assert (counted.succeeded, counted.cancelled) == (progress.succeeded, progress.cancelled)
    assert progress.succeeded + progress.cancelled == 500
    assert sql(service.database, "SELECT open_jobs FROM experiments") == [0]
    assert set(sql(service.database, "SELECT state FROM jobs")) <= {"succeeded", "cancelled"}


def test_halving_spends_its_rows_on_the_better_candidates(client, worker, line, monkeypatch):
    seen = []
    monkeypatch.setattr(lead.Lead, "__init__", _recording(lead.Lead.__init__, seen))
    candidates = [{"rounds": rounds} for rounds in (0, 0, 0, 1, 20, 0)]
    tuned = TOY | {"settings": {"units": 2}, "candidates": candidates}
    experiment = start(client, line, tuned, seeds=[3], protocol={"folds": 3})
    assert client.run(experiment.id, 0).settings is None

    worker.drain()

    run = client.run(experiment.id, 0)
    assert (run.state, run.candidate, run.settings["rounds"]) == ("succeeded", 4, 20)
    assert [rows for rows, _ in seen] == [20] * 18 + [60] * 6 + [90]
    assert len({rounds for _, rounds in seen[18:]}) == 2
    assert run.seconds > client.job(run.job_id).progress.seconds
    again = client.replay(experiment.id, 0)
    worker.drain()
    assert client.run(again.id, 0).formula == run.formula


def _recording(init, seen):
    def record(self, job_id, search, checkpoint):
        seen.append((search.data.rows, search.spec.settings["rounds"]))
        init(self, job_id, search, checkpoint)

    return record


@on_sqlite
def test_a_failed_fold_fails_its_run(client, worker, line):
    tuned = TOY | {"candidates": [{}, {"fault": "raise"}]}
    experiment = start(client, line, tuned, seeds=[0], protocol={"folds": 2})
    worker.drain()
    run = client.run(experiment.id, 0)
    assert (run.state, run.error[:15], run.job_id) == ("failed", "ArithmeticError", None)


@on_sqlite
def test_a_truth_gives_a_recovery_rate_and_a_test_set_is_used_whole(client, worker, line):
    far = client.upload({"y": [30.0, 61.0, None], "x": [10.0, 20.0, 30.0]}).id
    datasets = [
        {"dataset_id": line, "truth": "3*x", "tags": ["straight"], "test_dataset_id": far},
        {"dataset_id": line, "truth": "3*x + x**2/1000"},
        {"dataset_id": line},
    ]
    experiment = start(client, line, dataset_ids=[], datasets=datasets, seeds=[0])
    worker.drain()

    runs, summary = list(client.runs(experiment.id)), client.summary(experiment.id)
    assert [run.recovered for run in runs] == [True, False, None]
    rates = {group.tag: group.standings[0].recovery_rate for group in summary.groups}
    assert rates == {None: 0.5, "straight": 1}
    assert runs[0].test_rmse == pytest.approx(0.5**0.5)
    assert "it has 120 rows" in " ".join(client.job(runs[0].job_id).notes)


@on_postgresql
def test_the_nguyen_suite_reruns_the_paper(client, worker):
    experiment = client.submit_experiment(suite="nguyen", seeds=[0])
    worker.drain()

    summary = client.summary(experiment.id)
    cells = {cell.dataset: cell for cell in summary.cells}
    rates = {group.tag: group.standings[0].recovery_rate for group in summary.groups}
    assert (len(cells), rates["unsolvable"]) == (12, 0)
    assert rates["solvable"] >= 7 / 9
    assert (cells["nguyen-1"].test_r2, cells["nguyen-1"].boosted) == (None, (0, 0))
    assert cells["nguyen-1"].formulas[0].form == "x0**3 + x0**2 + x0"
    assert cells["nguyen-7"].boosted == (1, 1)
    assert cells["nguyen-7"].test_r2.median < cells["nguyen-7"].train_r2.median
    assert client.dataset(summary.datasets[-1].dataset_id).rows == 10_000


@on_sqlite
def test_a_request_with_a_fault_is_refused_whole_and_names_it(client, service, line):
    tiny = client.upload({"x": [1, 2, 3], "y": [2, 4, 7]}).id
    tuned = TOY | {"candidates": [{}, {"round": 1}]}

    def problem(**given):
        return {"datasets": [{"dataset_id": line} | given]}

    faults = [
        ({"dataset_ids": []}, "datasets", "there are none"),
        ({"dataset_ids": [line, uuid4()]}, "dataset_id", "there is no dataset"),
        ({"dataset_ids": [line, tiny]}, "dataset_ids.1", "give 2 to train on and 1 to test"),
        ({"target": None}, "dataset_ids.0.target", "give the column"),
        ({"target": "z"}, "dataset_ids.0.target", "no column"),
        ({"seeds": [1, 2, 1]}, "seeds", "1 is given twice"),
        ({"seeds": [2**53]}, "seeds.0", "less than"),
        ({"seeds": [*range(3000)], "configs": [TOY] * 100}, "experiment", "LEXFIT_MAX_RUNS"),
        ({"configs": [TOY, tuned]}, "configs.1.settings.round", "did you mean rounds"),
        ({"configs": [{"method": "magic"}]}, "configs.0.method", "not one of"),
        ({"protocol": {"noise": float("nan")}}, "protocol.noise", "finite"),
        ({"suite": "feynman"}, "suite", "nguyen"),
        (problem(truth="__import__('os')"), "datasets.0.truth", "functions are"),
        (problem(truth="log(-x)"), "datasets.0.truth", "undefined"),
        (problem(test_dataset_id=client.upload({"x": X}).id), "datasets.0.test_dataset_id", "'y'"),
    ]
    for design, field, cause in faults:
        with pytest.raises(InputError, match=cause) as refusal:
            start(client, line, **design)
        assert refusal.value.field == field
    assert sql(service.database, "SELECT count(*) FROM experiments") == [0]

    known = start(client, line).id
    for path, status in [
        (f"{uuid4()}/runs.csv", 404),
        (f"{uuid4()}/summary", 404),
        (f"{known}/runs/10", 404),
        (f"{known}/runs?sort=formula", 422),
        (f"{known}/runs?min_score=nan", 422),
        (f"{known}/runs?stat=failed", 422),
        (f"{known}/aggregates?by=config,colour", 422),
    ]:
        response = httpx.get(f"{client.url}/api/v1/experiments/{path}")
        assert (response.status_code, [*response.json()]) == (status, ["field", "cause"])


def test_any_name_is_stored_and_found_as_text(client, worker, line):
    odd = "100%_\0'"
    problem = {"dataset_id": line, "name": odd, "tags": [odd]}
    design = {"dataset_ids": [], "datasets": [problem], "name": odd, "seeds": [0]}
    experiment = start(client, line, TOY | {"name": odd}, **design)
    start(client, line, name="1000 runs", seeds=[0])
    worker.drain()

    assert [one.id for one in client.experiments(odd[2:])] == [experiment.id]
    assert [one.name for one in client.experiments("RUNS")] == ["1000 runs"]
    summary = client.summary(experiment.id)
    cell, tag = summary.cells[0], summary.groups[1].tag
    (run,) = client.runs(experiment.id, dataset=cell.dataset, config=cell.config, tag=tag)
    assert run.state == "succeeded"


@on_sqlite
def test_the_longest_name_may_be_repeated(client, worker, line):
    name = "n" * 255
    problems, configs = [{"dataset_id": line, "name": name}] * 2, [TOY | {"name": name}] * 2
    queued = start(client, line, *configs, dataset_ids=[], datasets=problems, seeds=[0])
    worker.drain()

    assert len({(cell.dataset, cell.config) for cell in client.summary(queued.id).cells}) == 4
    assert client.replay(queued.id, 3).progress.runs == 1
