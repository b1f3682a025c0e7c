"""Past a limit the refusal is quick and clear, in a service with little memory and time to use."""

import gzip
import itertools
import json
import resource
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import httpx
import numpy as np
import pytest

from lexfit import Client, Predictor
from lexfit.errors import InputError
from lexfit.schemas import JobOptions
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec
from lexfit.tables import table_of
from lexfit_services import jobs, results
from lexfit_services.settings import Settings
from tests.service.helpers import LINE
from tests.service.servers import LEXFIT, Process

MEMORY, SECONDS = 700 * 10**6, 40  # for all the requests together, beyond what it had at rest
JSON = {"Content-Type": "application/json"}
MILLION = b"0," * 500_000


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """A service with the default limits and no workers, and a data set in it."""
    environment = {"LEXFIT_HOME": str(tmp_path_factory.mktemp("capped")), "MALLOC_ARENA_MAX": "1"}
    with Process([*LEXFIT, "serve", "--port", 0, "--workers", 0], environment) as server:
        with Client(server.url) as client:
            x = np.arange(20_000)
            dataset = client.upload({"x": x, "y": x * x, "kind": ["a", "b"] * 10_000})
        process = server.process
        most = process.memory_info().data + MEMORY
        process.rlimit(resource.RLIMIT_DATA, (most, most))
        most = round(sum(process.cpu_times()[:2])) + SECONDS
        process.rlimit(resource.RLIMIT_CPU, (most, most))
        with httpx.Client(base_url=f"{server.url}/api/v1", timeout=120) as http:
            yield http, str(dataset.id)
            assert http.get("jobs").json()["items"] == []


def assert_refused(response, status, cause):
    assert response.status_code == status, response.text
    assert cause in response.json()["cause"]


def test_a_vast_body_is_refused_unread(capped):
    http, _ = capped
    for path, length, limit in [
        ("jobs", 600 * 10**6, "LEXFIT_MAX_REQUEST_MB"),
        ("experiments", 600 * 10**6, "LEXFIT_MAX_REQUEST_MB"),
        ("datasets", 601 * 10**6, "LEXFIT_MAX_UPLOAD_MB"),
    ]:
        url = http.base_url.join(path)
        with closing(HTTPConnection(url.host, url.port, timeout=120)) as connection:
            connection.request("POST", url.path, MILLION * 5, JSON | {"Content-Length": length})
            response = connection.getresponse()
            assert (response.status, limit in response.read().decode()) == (413, True)


def test_json_that_would_swell_is_refused(capped):
    http, dataset_id = capped
    for path in ("datasets", f"models/{dataset_id}/predict"):
        empties = b'{"columns": {"x": [' + b"{}," * 11 * 10**6 + b"{}]}}"
        assert_refused(http.post(path, content=empties, headers=JSON), 422, "values, and the limit")
        wide = {"columns": dict.fromkeys(map(str, range(50_000)), 1)}
        assert_refused(http.post(path, json=wide), 422, "50,000 columns, and the limit")
        assert_refused(http.post(path, json={"columns": {"x": [{}] * 300_000}}), 422, "valid")
    for path, field in [("jobs", "inputs"), ("experiments", "seeds"), ("experiments", "datasets")]:
        body = {"dataset_id": dataset_id, "target": "y", field: [{}] * 10**6}
        assert_refused(http.post(path, json=body), 422, "")


@pytest.mark.parametrize("depth", [40, 900, 10**6])
def test_deep_json_is_refused(capped, depth):
    http, dataset_id = capped
    deep = "[" * depth + "]" * depth
    body = json.dumps({"dataset_id": dataset_id, "target": "y", "settings": {"max_size": "deep"}})
    response = http.post("jobs", content=body.replace('"deep"', deep), headers=JSON)
    assert_refused(response, 422, "nested more than 32 levels")
    response = http.post("datasets", content=f'{{"columns": {{"x": {deep}}}}}', headers=JSON)
    assert response.status_code == 422


def test_a_file_that_would_swell_is_refused(capped):
    http, _ = capped
    for content, cause in [
        (gzip.compress(MILLION) * 1001, "unpacks to more than the limit of 1,000,000,000"),
        (gzip.compress(b"x,y\r" + b"1,2\r" * 10) + gzip.compress(b"\r" * 10**6) * 30, "rows, and"),
        (MILLION, "columns, and the limit is 2,000"),
    ]:
        assert_refused(http.post("datasets", files={"file": content}), 422, cause)


def test_a_job_or_an_experiment_that_asks_too_much_is_refused(capped):
    http, dataset_id = capped
    roomy = {"interpretable_capacity": 200, "interpretable_steps": 500, "max_rows": 100_000}
    for options, cause in [
        ({"formulas": ["x+" * 10**6 + "x"]}, "longer than 100,000 characters"),
        ({"formulas": ["-" * 4000 + "x"]}, "nested too deeply"),
        ({"formulas": ["x+" * 101 + "x"]}, "the limit is 200 (LEXFIT_MAX_FORMULA_NODES)"),
        ({"formulas": ["x"] * 21}, "at most 20"),
        ({"inputs": [" x"] * 500_000}, "500,000 names, for 3 columns"),
        ({"method": "tir", "settings": {"domains": {"x": [5, 9]}}}, "leaves its stated domain"),
        ({"max_time": 1e9}, "less than or equal to 2592000"),
        ({"method": "tir", "settings": {"population_size": 10**9}}, "less than or equal to 10000"),
        ({"method": "mgp", "settings": roomy}, "(LEXFIT_MAX_SEARCH_MB); lower max_rows"),
    ]:
        response = http.post("jobs", json={"dataset_id": dataset_id, "target": "y"} | options)
        assert_refused(response, 422, cause)
    for design, cause in [
        ({"seeds": [*range(250_001)]}, "LEXFIT_MAX_RUNS"),
        ({"seeds": [*range(100_000)], "configs": [{}] * 100}, "10,000,000 runs"),
        ({"configs": [{"method": "mgp", "candidates": [{}, roomy]}]}, "LEXFIT_MAX_SEARCH_MB"),
    ]:
        whole = {"dataset_ids": [dataset_id], "target": "y", "protocol": {"max_train_rows": 10**6}}
        assert_refused(http.post("experiments", json=whole | design), 422, cause)
    assert_refused(http.get("jobs", params={"limit": 1001}), 422, "less than or equal to 1000")


@pytest.mark.parametrize("method", [*METHODS])
def test_every_number_among_the_settings_has_a_bound(method):
    properties = METHODS[method].settings.model_json_schema()["properties"]
    for name, described in properties.items():
        for kind in described.get("anyOf", [described]):
            assert kind.get("type") not in ("integer", "number") or "maximum" in kind, name


def test_the_limits_are_above_real_use():
    settings = Settings()
    assert settings.max_runs >= 100_000
    settings.limits.check_size(500 * 10**6)
    for rows, inputs in [(5_000_000, 50), (100_000, 1000)]:
        settings.limits.check_shape(rows, inputs)
        for method, preset in itertools.product(["mgp", "tir", "itea"], ["default", "paper"]):
            spec = Spec.checked(method, settings={"preset": preset})
            spec.check_memory(rows, inputs, settings.max_search_mb)


def test_the_same_settings_may_suit_one_table_and_not_another():
    settings = {"preset": "paper", "population_size": 10_000, "max_terms": 40}
    spec = Spec.checked("tir", settings=settings)
    spec.check_memory(1000, 5, 1000)
    with pytest.raises(InputError, match="lower population_size"):
        spec.check_memory(1000, 500, 1000)


@pytest.mark.parametrize("service", ["sqlite"], indirect=True)
def test_a_typed_formula_may_be_as_long_and_deep_as_the_settings_allow(service, worker):
    deepest = "a*x" + " + (x - x)" * 498 + " - (x - x)"
    options = JobOptions(target="y", method="toy", max_work=0, formulas=[deepest])

    def submit(**limits):
        raised = replace(service, settings=service.settings.model_copy(update=limits))
        return jobs.submit_table(raised, "line", table_of(LINE), options)

    with pytest.raises(InputError, match=r"500 levels.*LEXFIT_MAX_FORMULA_DEPTH"):
        submit(max_formula_nodes=2000)
    job = submit(max_formula_nodes=2000, max_formula_depth=500)
    worker.drain()

    best = jobs.get_job(service.database, job.id).best
    assert (best.size, best.constants[0].value) == (1999, pytest.approx(3))
    predictor = results.load_predictor(service.database, best.id)
    assert predictor.behaviour().defined
    assert Predictor.from_json(predictor.export("json")).values({"x": [2]}) == pytest.approx([6])
