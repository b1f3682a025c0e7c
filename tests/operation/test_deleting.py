"""Deletion removes all of one thing and nothing of another, and gives the space back."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from uuid import uuid4

import numpy as np
import pytest

from lexfit import InputError
from lexfit.tables import table_of
from lexfit_services import datasets, deleting, jobs
from lexfit_services.errors import NotFound
from lexfit_services.scheduling import leases
from lexfit_services.storage.rows import Row
from tests.cli.test_commands import lexfit
from tests.service.helpers import LINE, assert_undisturbed, sql, submit
from tests.service.toy import Toy

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)
on_postgresql = pytest.mark.parametrize("service", ["postgresql"], indirect=True)

X = np.linspace(1, 5, 40)
SERVICES_OWN = {"workers", "sweeps", "idempotency_keys"}


def census(service):
    """The tables that hold anything, and how many rows."""
    tables = Row.metadata.tables.keys() - SERVICES_OWN
    counts = {name: sql(service.database, f"SELECT count(*) FROM {name}")[0] for name in tables}
    return {name: count for name, count in counts.items() if count}


def start(client, dataset_id, **design):
    design = {"datasets": [{"dataset_id": dataset_id, "tags": ["a"]}]} | design
    return client.submit_experiment(target="y", configs=[{"method": "toy"}], **design).id


def test_a_job_goes_with_all_it_found_and_others_stay(service, client, worker):
    kept = submit(service)
    worker.drain()
    before = census(service)
    ended = client.submit(client.job(kept).dataset_id, "y", method="toy")
    worker.drain()
    queued = client.submit(ended.dataset_id, "y", method="toy")

    client.delete_job(ended.id)
    client.delete_job(queued.id)

    assert census(service) == before
    assert_undisturbed(client.job(kept))
    with pytest.raises(InputError, match="there is no job"):
        client.delete_job(ended.id)


@pytest.mark.parametrize("when", ["claimed", "searching"])
def test_a_running_job_may_be_deleted(service, worker, monkeypatch, when):
    doomed = submit(service)
    lease = leases.claim(service, worker.name)
    with monkeypatch.context() as patch:
        if when == "claimed":
            deleting.delete_job(service.database, doomed)
        else:
            start = Toy.start
            patch.setattr(
                Toy,
                "start",
                lambda toy: deleting.delete_job(service.database, doomed) or start(toy),
            )
        assert worker.run(lease) is None

    assert census(service).keys() == {"datasets", "contents", "chunks"}
    following = submit(service)
    worker.drain()
    assert_undisturbed(jobs.get_job(service.database, following))


def test_a_data_set_in_use_is_refused_and_says_by_what(client):
    train, test = (client.upload({"x": X, "y": slope * X}).id for slope in (2, 3))
    two = [client.submit(train, "y", method="toy").id for _ in range(2)]
    experiment = start(client, train, datasets=[{"dataset_id": train, "test_dataset_id": test}])

    for dataset_id in (train, test):
        with pytest.raises(InputError, match=f"used by experiment {experiment}, which"):
            client.delete_dataset(dataset_id)
    with pytest.raises(InputError, match=f"part of experiment {experiment}"):
        client.delete_job(client.run(experiment, 0).job_id)
    client.delete_experiment(experiment)
    client.delete_dataset(test)
    with pytest.raises(InputError, match=f"job ({two[0]}|{two[1]}) and 1 other job,"):
        client.delete_dataset(train)
    assert [job.state for job in client.jobs()] == ["queued", "queued"]


def test_shared_content_goes_with_its_last_upload(service, client):
    first, second = client.upload(LINE), client.upload(LINE)

    client.delete_dataset(first.id)
    assert datasets.load_table(service.database, second.id).digest == second.digest
    client.delete_dataset(second.id)
    assert census(service) == {}


@on_postgresql
def test_uploads_and_deletions_of_one_table_may_race(service):
    table = table_of(LINE)

    def churn(_):
        stored = datasets.add_dataset(service.database, "line", table)
        assert datasets.load_table(service.database, stored.id).digest == table.digest
        deleting.delete_dataset(service.database, stored.id)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(churn, range(60)))
    assert census(service) == {}


def test_a_data_set_deleted_during_a_submission_is_not_found(service, client, monkeypatch):
    check = jobs.selected_columns

    def check_slowly(*given):
        with suppress(NotFound):
            deleting.delete_dataset(service.database, dataset.id)
        return check(*given)

    monkeypatch.setattr(jobs, "selected_columns", check_slowly)
    for ask in (lambda id_: client.submit(id_, "y", method="toy"), lambda id_: start(client, id_)):
        dataset = client.upload({"x": X, "y": X})
        with pytest.raises(InputError, match="there is no dataset"):
            ask(dataset.id)
    assert census(service) == {}


@on_sqlite
def test_a_suite_that_is_refused_leaves_no_data_sets(service, client):
    with pytest.raises(InputError, match="to test on"):
        client.submit_experiment(suite="nguyen", protocol={"test_share": 0.9999})
    assert census(service) == {}


def test_an_experiment_goes_in_steps_that_may_be_interrupted(service, client, worker, monkeypatch):
    dataset = client.upload({"x": X, "y": 3 * X})
    before = census(service)
    experiment = start(client, dataset.id, seeds=[*range(6)])
    for _ in range(3):
        worker.run(leases.claim(service, worker.name))
    running = leases.claim(service, worker.name)
    monkeypatch.setattr(deleting, "JOBS_AT_ONCE", 2)
    monkeypatch.setattr(deleting, "STEP_SECONDS", -1)
    monkeypatch.setattr(deleting, "RUNS_AT_ONCE", 2)

    def one_step():
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(deleting, "make_way", lambda _: 1 / 0)
            deleting.delete_experiment(service.database, experiment)

    one_step()
    assert census(service)["jobs"] == 4
    progress = client.summary(experiment).experiment.progress
    assert (progress.succeeded, progress.cancelled) == (3, 3)
    for _ in range(3):
        one_step()
    assert len(list(client.runs(experiment))) == 4
    with pytest.raises(InputError, match="partly deleted"):
        client.summary(experiment)

    client.delete_experiment(experiment)
    assert worker.run(running) is None
    assert census(service) == before


@on_sqlite
def test_the_embedded_store_shrinks(service):
    def size():
        return sum(file.stat().st_size for file in service.settings.home.glob("lexfit.db*"))

    noise = np.random.default_rng(0).random(500_000)
    stored = datasets.add_dataset(service.database, "noise", table_of({"x": noise}))
    assert size() > 3_000_000

    deleting.delete_dataset(service.database, stored.id)
    assert size() < 400_000


@on_sqlite
@pytest.mark.parametrize("remote", [False, True])
def test_the_commands_list_and_delete(service, client, worker, monkeypatch, remote):
    monkeypatch.setenv("LEXFIT_HOME", str(service.settings.home))
    where = ["--server", client.url] if remote else []
    dataset = client.upload({"x": X, "y": 3 * X}, "a\x1b[2J.csv")
    job = client.submit(dataset.id, "y", method="toy")
    experiment = start(client, dataset.id, name="trial", seeds=[0])
    worker.drain()

    assert r"40    2        a\x1b[2J.csv" in lexfit("list", "datasets", *where).stdout
    assert "succeeded  1 of 1      trial" in lexfit("list", "experiments", *where).stdout
    assert f"{dataset.id}  y = {client.job(job.id).best.rounded}" in lexfit("list", *where).stdout
    assert json.loads(lexfit("list", "datasets", "--json", *where).stdout)["rows"] == 40

    refused = lexfit("delete", "dataset", dataset.id, *where)
    assert (refused.exit_code, "is used by" in refused.stderr) == (2, True)
    assert lexfit("delete", "job", uuid4(), job.id, *where).exit_code == 2
    assert lexfit("delete", "experiment", experiment, *where).exit_code == 0
    assert lexfit("delete", "dataset", dataset.id, *where).exit_code == 0
    assert census(service) == {}
    assert lexfit("list", *where).stderr == "There are no jobs.\n"
