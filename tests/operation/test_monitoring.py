"""Health, metrics and the log."""

import json
import logging
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace

import httpx
import msgspec
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event, make_url

from lexfit.search import wire
from lexfit_services import logs, probes
from lexfit_services.scheduling import leases
from lexfit_services.scheduling.sweeper import sweep
from lexfit_services.settings import Settings
from lexfit_services.storage.database import Database
from lexfit_worker.broker import CeleryBell, celery_app
from tests.service.helpers import serving, submit

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)

X = np.linspace(1, 5, 40)


@pytest.fixture
def patient(monkeypatch):
    """So that a busy machine is not taken for a server that hangs."""
    monkeypatch.setattr(probes, "PATIENCE", 60)


def scraped(url):
    families = text_string_to_metric_families(httpx.get(f"{url}/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {" ".join([one.name, *one.labels.values()]): one.value for one in samples}


@contextmanager
def silent_port():
    """It takes connections and never answers, as a frozen server does."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def test_replicas_agree_on_the_state_and_count_their_own_traffic(service, client, worker, patient):
    dataset = client.upload({"x": X, "y": 3 * X})
    design = {"dataset_ids": [dataset.id], "configs": [{"method": "toy"}], "seeds": [0, 1, 2]}
    client.submit_experiment(target="y", **design)
    worker.run(leases.claim(service, worker.name))
    leases.claim(service, worker.name)
    client.cancel(submit(service))
    client.job(submit(service))
    httpx.request("BREW", f"{client.url}/made/up")
    sweep(service)

    with serving(replace(service)) as url:
        first, second = scraped(client.url), scraped(url)
    expected = {
        "lexfit_up database": 1,
        "lexfit_jobs queued": 1,
        "lexfit_jobs cancelled": 1,
        "lexfit_jobs succeeded": 0,
        "lexfit_runs succeeded": 1,
        "lexfit_runs unfinished": 2,
        "lexfit_batches ready": 2,
        "lexfit_batches leased": 1,
        "lexfit_batches_last_minute": 1,
        "lexfit_datasets": 3,
    }
    assert expected == {name: first[name] for name in expected}
    assert expected == {name: second[name] for name in expected}
    assert 0 < first["lexfit_dataset_bytes"] < first["lexfit_database_bytes"]
    traffic = {name: count for name, count in first.items() if "requests_total" in name}
    assert traffic["lexfit_http_requests_total GET /api/v1/jobs/{job_id} 200"] == 1
    assert "made/up" not in str(traffic) and "BREW" not in str(traffic)
    assert not traffic.keys() & second.keys()


@on_sqlite
def test_a_scrape_reads_no_run_and_no_job_of_one(service, client, patient):
    statements = []
    event.listen(service.database.engine, "before_cursor_execute", lambda *a: statements.append(a))
    scraped(client.url)

    with service.database.engine.connect() as connection:
        plans = [
            step[-1]
            for _, _, sql, values, *_ in [*statements]
            if sql.startswith("SELECT")
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)
        ]
    large = [plan for plan in plans if {"jobs", "runs", "batches"} & set(plan.split())]
    assert large
    assert all(plan.startswith("SEARCH") for plan in large), large


@on_sqlite
def test_health_does_not_wait_for_a_database_that_hangs(service, monkeypatch):
    monkeypatch.setattr(probes, "PATIENCE", 0.2)
    monkeypatch.setattr(probes, "ASK_AGAIN", 3600)
    with silent_port() as port:
        url = make_url(f"postgresql+psycopg://lexfit@127.0.0.1:{port}/x?connect_timeout=3600")
        with serving(replace(service, database=Database(url))) as api:
            answers = [httpx.get(f"{api}/healthz", timeout=60) for _ in range(5)]
            gauges = scraped(api)
            hanging = [thread for thread in threading.enumerate() if thread.name == "probe"]

    assert {(one.status_code, one.json()["database"]) for one in answers} == {(503, False)}
    assert gauges["lexfit_up database"] == 0
    assert "lexfit_workers" not in gauges
    assert len(hanging) <= 2


@on_sqlite
def test_health_says_when_only_the_broker_hangs(service):
    with silent_port() as port:
        bell = CeleryBell(celery_app(Settings(broker_url=f"redis://127.0.0.1:{port}/0")))
        with serving(replace(service, doorbell=bell)) as api:
            answer = httpx.get(f"{api}/healthz", timeout=60)
    assert (answer.status_code, answer.json()["broker"]) == (503, False)


@pytest.fixture
def log(capsys, monkeypatch):
    """A logger, once the test has configured logging. The process's own setup is put back."""
    monkeypatch.setattr(logging.root, "handlers", [])
    yield logging.getLogger("lexfit.test")
    logging.captureWarnings(False)
    logging.getLogger("lexfit").setLevel(logging.NOTSET)


def test_the_log_has_ids_and_no_secret(log, capsys, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", "fourth")
    urls = {"database_url": "postgresql://me:se%40cond@db/x", "broker_url": "redis://:th@ird@r/0"}
    logs.configure_logging(Settings(api_key='fi"rst', **urls))

    with logs.about(job_id=7):
        try:
            raise OSError('fi"rst se@cond', *urls.values())
        except OSError:
            log.exception("Met %s\n", "fourth", extra={"worker": "w"})
    log.info("Next")
    log.debug("Detail")

    text = capsys.readouterr().err
    failure, following = map(json.loads, text.splitlines())
    assert not any(part in text for part in ("rst", "cond", "ird", "fourth"))
    assert (failure["level"], failure["message"]) == ("error", "Met ***\n")
    assert (failure["job_id"], failure["worker"]) == ("7", "w")
    assert "postgresql://me:***@db/x" in failure["traceback"]
    assert "job_id" not in following


def test_a_users_text_cannot_forge_a_line_of_the_log(log, capsys):
    logs.configure_logging(Settings(log_format="text"))
    log.warning("Column %s", "a\nERROR \x1b[2J", extra={"job_id": 7})
    assert capsys.readouterr().err.endswith(" WARNING Column a\\nERROR \\x1b[2J job_id=7\n")


def test_workers_unpickle_neither_messages_nor_checkpoints():
    with pytest.raises(msgspec.ValidationError, match="OBJECT array"):
        wire.decode(wire.encode(("|O", [1], bytes(8))), np.ndarray)
    app = celery_app(Settings(broker_url="redis://127.0.0.1/0"))  # It connects to nothing.
    assert (list(app.conf.accept_content), app.conf.task_serializer) == (["json"], "json")
