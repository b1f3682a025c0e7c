"""A request that is repeated under its key takes effect once, and `Client` relies on that."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from uuid import uuid4

import httpx
import numpy as np
import pytest

from lexfit import Client, InputError, ServiceError
from lexfit_services import jobs
from lexfit_services.storage.schema import open_database
from tests.service.helpers import assert_undisturbed, serving, sql, submit

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)

TABLE = {"x": np.arange(20.0), "y": 3 * np.arange(20.0)}
DESIGN = {"target": "y", "configs": [{"method": "toy"}], "seeds": [0]}


def counts(service):
    tables = "datasets", "experiments", "jobs"
    return [sql(service.database, f"SELECT count(*) FROM {table}")[0] for table in tables]


def disrupt(client, monkeypatch, *faults):
    """Let each fault in turn stand in for one answer of the service, which does get the request."""
    send, left = client._http.send, list(faults)

    def unreliable(request):
        response = send(request)
        if not left:
            return response
        if isinstance(fault := left.pop(0), Exception):
            raise fault
        return httpx.Response(fault, text="Bad Gateway")

    monkeypatch.setattr(client._http, "send", unreliable)


def test_a_repeated_request_returns_what_the_first_made(service, client, worker):
    def requests():
        dataset = client.upload(TABLE, idempotency_key="table")
        job = client.submit(dataset.id, "y", method="toy", idempotency_key="job")
        design = DESIGN | {"dataset_ids": [dataset.id]}
        experiment = client.submit_experiment(**design, idempotency_key="experiment")
        worker.drain()
        replay = client.replay(experiment.id, 0, idempotency_key="replay")
        return dataset.id, job.id, experiment.id, replay.id

    assert requests() == requests()
    assert counts(service) == [1, 2, 3]


def test_a_key_belongs_to_one_request(service, client):
    dataset = client.upload(TABLE, idempotency_key="table")
    with pytest.raises(InputError, match="target"):  # A refusal does not use the key up.
        client.submit(dataset.id, "z", idempotency_key="job")
    job = client.submit(dataset.id, "y", method="toy", idempotency_key="job")

    for other in (
        lambda: client.submit(dataset.id, "y", method="toy", seed=1, idempotency_key="job"),
        lambda: client.submit_experiment(**DESIGN, dataset_ids=[dataset.id], idempotency_key="job"),
        lambda: client.upload(TABLE | {"x": TABLE["y"]}, idempotency_key="table"),
    ):
        with pytest.raises(InputError, match="Idempotency-Key: it was used for a different"):
            other()
    assert counts(service) == [1, 0, 1]
    spelled_out = {"seed": 0, "method": "toy", "idempotency_key": "job"}
    assert client.submit(dataset.id, "y", **spelled_out).id == job.id


def test_two_replicas_that_race_make_one_job(service, client, monkeypatch):
    dataset = client.upload(TABLE)
    both_found_no_key, check = threading.Barrier(2, timeout=60), jobs.checked_job

    def check_together(*given):
        both_found_no_key.wait()
        return check(*given)

    def submit_to(url):
        with Client(url) as own:
            return own.submit(dataset.id, "y", method="toy", idempotency_key="one").id

    monkeypatch.setattr(jobs, "checked_job", check_together)
    database = open_database(service.settings)
    with serving(replace(service, database=database)) as other, ThreadPoolExecutor() as pool:
        assert len(set(pool.map(submit_to, [client.url, other]))) == 1
    database.close()
    assert counts(service) == [1, 0, 1]


def test_old_keys_are_forgotten(service, client):
    client.upload(TABLE, idempotency_key="old")
    client.upload(TABLE, idempotency_key="recent")
    long_ago = "created_at = '2001-01-01 00:00:00'"
    sql(service.database, f"UPDATE idempotency_keys SET {long_ago} WHERE key = 'old'")

    client.upload(TABLE, idempotency_key="new")
    assert sql(service.database, "SELECT key FROM idempotency_keys ORDER BY 1") == ["new", "recent"]


@on_sqlite
def test_the_client_repeats_a_call_whose_answer_was_lost(service, client, tmp_path, monkeypatch):
    (tmp_path / "line.csv").write_text("x,y\n" + "".join(f"{x},{3 * x}\n" for x in range(20)))

    def with_lost_answers(call, *arguments, **options):
        with monkeypatch.context() as patch:
            disrupt(client, patch, httpx.ReadError("reset"), 502)
            return call(*arguments, **options)

    dataset = with_lost_answers(client.upload, tmp_path / "line.csv")
    job = with_lost_answers(client.submit, dataset.id, "y", method="toy")
    with_lost_answers(client.submit_experiment, dataset_ids=[dataset.id], **DESIGN)
    assert (dataset.rows, counts(service)) == (20, [1, 1, 2])
    with_lost_answers(client.delete_job, job.id)
    assert counts(service) == [1, 1, 1]


@pytest.mark.parametrize("service", ["postgresql"], indirect=True)
def test_the_client_waits_through_a_crash_of_the_database(service, postgres, client, worker):
    job_id, statuses = submit(service), []
    refused = threading.Event()

    def note(response):
        statuses.append(response.status_code)
        if response.status_code == 503:
            refused.set()

    client._http.event_hooks["response"].append(note)
    with ThreadPoolExecutor() as pool:
        postgres.crash()
        try:
            waited = pool.submit(client.wait, job_id, 120)
            assert refused.wait(60)
        finally:
            postgres.start()
        worker.drain()
        assert_undisturbed(waited.result())
    assert set(statuses) == {200, 503}


@on_sqlite
def test_patience_and_a_timeout_both_end_the_wait(service):
    job_id = submit(service)
    with serving(service) as url:
        hasty, patient = Client(url, patience=0.2), Client(url, patience=10_000)
        assert hasty.job(job_id) == patient.job(job_id)
    with socket.socket() as held, hasty, patient:  # so that nothing else takes the port
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", httpx.URL(url).port))
        with pytest.raises(ServiceError, match="cannot reach"):
            hasty.job(uuid4())
        with pytest.raises(ServiceError, match="cannot reach"):
            patient.wait(job_id, timeout=0.2)
