"""The REST API and its client, over real HTTP."""

import math
import re
import socket
from dataclasses import astuple, replace
from uuid import uuid4

import httpx
import numpy as np
import pandas as pd
import polars as pl
import pytest

from lexfit import Client, InputError
from lexfit.errors import ServiceError
from lexfit.tables import Limits, table_of
from lexfit_services.scheduling.sweeper import sweep
from lexfit_services.settings import Settings
from tests.service.helpers import LINE, assert_undisturbed, serving, sql

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)


@pytest.fixture
def client(service):
    with serving(service) as url, Client(url) as client:
        yield client


@pytest.fixture
def http(client):
    with httpx.Client(base_url=f"{client.url}/api/v1") as http:
        yield http


def assert_error(response, status, field, cause=""):
    assert (response.status_code, response.json()["field"]) == (status, field), response.text
    assert response.json().keys() == {"field", "cause"}
    assert cause in response.json()["cause"]


def test_a_table_goes_in_and_a_predictor_comes_out(client, worker, tmp_path):
    pd.DataFrame(LINE | {"idle": [5, 1, 4, 2, 3]}).to_csv(tmp_path / "line.csv", index=False)
    dataset = client.upload(tmp_path / "line.csv")
    queued = client.submit(dataset.id, " Y", method="toy", seed=np.int64(7), exclude=["idle"])
    worker.drain()
    job = client.wait(queued.id)

    assert (dataset.name, dataset.rows, dataset.columns[0].kind) == ("line.csv", 5, "number")
    assert (queued.state, queued.target, queued.inputs) == ("queued", "y", ["x"])
    assert_undisturbed(job)
    assert [model.recommended for model in client.models(job.id)] == [False, True]
    assert client.model(job.best.id) == job.best
    slope = float(job.best.formula.removesuffix("*x"))
    found = client.predict(job.best.id, {"x": np.array([2, np.nan, 1e308])})
    assert (found.predictions, found.undefined) == ([2 * slope, None, None], 2)
    assert client.predict(job.best.id, dataset.id).predictions == [slope * x for x in LINE["x"]]
    assert client.predict(client.models(job.id)[0].id, {"z": [4, 5]}).predictions == [1, 1]
    with pytest.raises(InputError, match="x"):
        client.predict(job.best.id, {"z": [1]})


@on_sqlite
def test_an_upload_may_settle_what_its_file_leaves_open(client, tmp_path):
    (tmp_path / "marks.tsv").write_text("x\ty\n1,234\t1\n2,345\t2\n")
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name in ("a", "b"):
            pd.DataFrame({name: [1, 2], "y": [3, 4]}).to_excel(book, sheet_name=name, index=False)

    for mark, least in [(",", 1.234), (".", 1234)]:
        assert client.upload(tmp_path / "marks.tsv", decimal=mark).columns[0].minimum == least
    assert client.upload(tmp_path / "book.xlsx", sheet="b").columns[0].name == "b"
    with pytest.raises(InputError, match="decimal"):
        client.upload(tmp_path / "marks.tsv", decimal=";")


@on_sqlite
def test_a_large_frame_goes_as_parquet_and_reads_as_a_small_one_does(client, monkeypatch):
    columns = {
        "x": np.array([0.1, np.nan, 1e-300, np.inf]),
        7: [1, None, 2**60, 4],
        "": [True, False, True, True],
        "kind": ["a", None, "b\0", "a"],
        "marks": ["1,5", "2,25", "n/a", "3"],
        "when": np.array(["2020-01-01", "NaT", "2020-03-01", "2021-01-01"], "datetime64[ns]"),
    }
    tables = columns, pd.DataFrame(columns), pl.DataFrame(LINE)
    in_json = [client.upload(table) for table in tables]

    monkeypatch.setattr("lexfit.client.MOST_IN_JSON", 0)
    monkeypatch.setattr("lexfit.client._plain", None)
    assert [client.upload(table).digest for table in tables] == [one.digest for one in in_json]
    assert in_json[0].digest == table_of(columns).digest
    assert in_json[0].columns[-1].kind == "date"
    with pytest.raises(InputError, match="has 1 value"):
        client.upload({"x": [1, 2], "y": [1]})


def test_numbers_that_are_not_finite_are_null(client, worker):
    job = client.submit(client.upload(pd.DataFrame(LINE)).id, "y", method="toy")
    worker.drain()

    assert client.series(job.id) == {"edges": [1, None, None]}
    assert [member.rmse for member in client.archives(job.id)] == [None]
    assert client.job(job.id).traits["nan"] is None


def test_any_column_name_stays_text(client, worker):
    x, y = "<b>'; DROP TABLE jobs; --", "T (°C) \u202e"
    job = client.submit(client.upload({x: LINE["x"], y: LINE["y"]}).id, y, method="toy")
    worker.drain()

    job = client.job(job.id)
    assert job.inputs == [x]
    assert client.predict(job.best.id, {x: [0]}).predictions == [0]


def test_pages_cover_everything_once(client, http, worker):
    dataset = client.upload(LINE)
    ids = [client.submit(dataset.id, "y", method="toy", settings={"rounds": 130}).id for _ in "abc"]
    client.cancel(ids[1])
    worker.drain()

    first = http.get("jobs", params={"limit": 2}).json()
    rest = http.get("jobs", params={"limit": 2, "after": first["next"]}).json()
    assert [job["id"] for job in first["items"] + rest["items"]] == [*map(str, reversed(ids))]
    assert rest["next"] is None
    assert [job.id for job in client.jobs(state="cancelled")] == [ids[1]]
    assert list(client.jobs(dataset_id=uuid4(), state=None)) == []
    assert [point.position for point in client.metrics(ids[0])] == list(range(130))
    assert list(client.datasets()) == [dataset] == [client.dataset(dataset.id)]


def test_a_bad_job_gets_its_field_and_cause_and_leaves_nothing(service, client):
    dataset = client.upload(LINE | {"name": list("abcde")})
    for options, field, cause in [
        ({"target": "z"}, "target", "name"),
        ({"target": "name"}, "target", "text"),
        ({"target": "\0"}, "target", ""),
        ({"target": "\ud800"}, "target", ""),
        ({"inputs": ["w"]}, "inputs", "w"),
        ({"settings": {"round": 1}}, "settings.round", "did you mean rounds?"),
        ({"settings": {"rounds": "many"}}, "settings.rounds", "integer"),
        ({"method": "magic"}, "method", "toy"),
        ({"seed": 2**53}, "seed", "less than"),
        ({"max_time": math.nan}, "max_time", "finite"),
        ({"max_work": 0}, "max_work", "greater than"),
        ({"holdout": 0.9}, "holdout", "less than"),
        ({"formulas": ["a*name"]}, "formulas", "not one of the inputs"),
        ({"error_bars": "y"}, "error_bars", "is the target"),
        ({"colour": "red"}, "colour", "not permitted"),
        ({"dataset_id": uuid4()}, "dataset_id", "there is no dataset"),
    ]:
        with pytest.raises(InputError) as raised:
            client.submit(**{"dataset_id": dataset.id, "target": "y", "method": "toy"} | options)
        assert raised.value.field == field
        assert cause in raised.value.cause

    for table in ("jobs", "batches", "submissions"):
        assert sql(service.database, f"SELECT id FROM {table}") == []


@on_sqlite
def test_every_fault_has_one_shape(service, http):
    json = {"Content-Type": "application/json"}
    assert_error(http.post("datasets", files={"file": ("a.csv", b"")}), 422, "file", "empty")
    assert_error(http.post("datasets", data={"file": "x,y"}), 422, "file", "multipart")
    assert_error(http.post("datasets", json={"columns": {"x": 1}}), 422, "columns.x")
    assert_error(http.post("datasets", content=b"{", headers=json), 422, "body", "not JSON")
    assert_error(http.post("jobs", content=b"{", headers=json), 422, "body", "not JSON")
    assert_error(http.post("jobs", data={"target": "y"}), 422, "body", "application/json")
    assert_error(http.post("jobs", json={"dataset_id": str(uuid4())}), 422, "target", "required")
    assert_error(http.get("jobs", params={"limit": 10**9}), 422, "limit")
    assert_error(http.get(f"models/{uuid4()}/export", params={"to": "cobol"}), 422, "to", "latex")
    assert_error(http.get("nothing"), 404, "path")
    assert_error(http.put("jobs"), 405, "method")
    for unknown in (uuid4(), "7"):
        for path in ("", "/models", "/archives", "/metrics", "/series"):
            assert_error(http.get(f"jobs/{unknown}{path}"), 404, "job_id", str(unknown))
        assert_error(http.post(f"jobs/{unknown}/cancel"), 404, "job_id")
        for path in ("", "/export", "/behaviour"):
            assert_error(http.get(f"models/{unknown}{path}"), 404, "model_id")
        assert_error(http.get(f"datasets/{unknown}"), 404, "dataset_id")
        assert_error(http.post(f"models/{unknown}/predict", json={}), 404, "model_id")
    assert sql(service.database, "SELECT id FROM datasets") == []


@on_sqlite
def test_without_a_key_a_web_page_cannot_drive_the_service(client, http):
    for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com:80", "[::1"):
        assert_error(http.get("jobs", headers={"Host": host}), 403, "Host")
    for origin in ("http://example.com", "null", "http://127.0.0.1:1"):
        response = http.post("datasets", json={"columns": LINE}, headers={"Origin": origin})
        assert_error(response, 403, "Origin")
    for headers in ({"Origin": client.url}, {"Host": "localhost:80"}, {"Host": "[::1]:80"}):
        assert http.get("datasets", headers=headers).json()["items"] == []


@on_sqlite
def test_a_key_guards_all_but_health_and_docs(service, monkeypatch):
    with serving(replace(service, settings=Settings(api_key="sésame"))) as url:
        for key in (None, "sésam", "sésame!"):
            with pytest.raises(ServiceError, match="key"), Client(url, api_key=key) as client:
                client.upload(LINE)
        for path, verbs in httpx.get(f"{url}/openapi.json").json()["paths"].items():
            for verb in verbs:
                assert (httpx.request(verb, url + path).status_code == 401) == (path != "/healthz")
        monkeypatch.setenv("LEXFIT_API_KEY", "sésame")
        with Client(url) as client:
            assert client.upload(LINE).rows == 5


@on_sqlite
def test_a_body_past_the_limit_is_refused(service, tmp_path):
    body, json = b" " * 2000, {"Content-Type": "application/json"}
    with serving(replace(service, settings=Settings(max_upload_mb=0.001))) as url:
        for path in ("datasets", "jobs"):
            for content in (body, iter([body])):  # with a length, and chunked
                response = httpx.post(f"{url}/api/v1/{path}", content=content, headers=json)
                assert_error(response, 413, "body", "LEXFIT_MAX_UPLOAD_MB")
        (tmp_path / "large.csv").write_bytes(body * 10_000)  # It is refused while being sent.
        with pytest.raises(InputError, match="over the limit"), Client(url) as client:
            client.upload(tmp_path / "large.csv")


def test_a_home_that_no_shell_expanded_is_still_under_the_users_own(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LEXFIT_HOME", "~/store")
    assert Settings.from_environment().home == tmp_path / "store"


def test_one_setting_raises_all_of_the_readers_limits():
    assert Settings().limits == Limits()
    assert astuple(Settings(max_upload_mb=1200).limits) == tuple(2 * n for n in astuple(Limits()))


@on_sqlite
def test_the_docs_page_needs_no_other_host(client):
    page = httpx.get(f"{client.url}/docs").text
    files = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert files
    assert all(file.startswith("/") and httpx.get(client.url + file).is_success for file in files)


def test_health_needs_a_recent_sweep(service, client, worker):
    before = httpx.get(f"{client.url}/healthz")
    sweep(service)
    after = httpx.get(f"{client.url}/healthz")

    assert (before.status_code, before.json()["sweeper"]) == (503, False)
    assert (after.status_code, after.json()["workers"]) == (200, 1)


def test_the_client_says_when_nothing_listens():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match="cannot reach"):
            Client(f"http://127.0.0.1:{closed.getsockname()[1]}", patience=0).job(uuid4())
