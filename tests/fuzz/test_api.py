"""Requests that Schemathesis draws from the OpenAPI description never meet a fault of ours."""

import json
import random
from collections import Counter

import httpx
import hypothesis
import numpy as np
import schemathesis
from requests import Session
from schemathesis import GenerationMode

from tests.fuzz.effort import EFFORT, SEED

X = np.linspace(1, 5, 30)
AWKWARD = ["\0", "a\0b", "\ud800", "%", "' --", "\u202e", "x" * 300, "", " "]

_cases = []  # Drawing them is most of the cost, so both databases get the same.


def drawn(url):
    if not _cases:
        schema = schemathesis.openapi.from_url(f"{url}/openapi.json")
        for operation in (found.ok() for found in schema.get_all_operations()):
            for mode in GenerationMode:
                _cases.extend(cases_of(operation, mode))
    return _cases


def cases_of(operation, mode):
    cases = []

    @hypothesis.seed(SEED)
    @hypothesis.settings(
        max_examples=(6 if operation.body else 2) * EFFORT,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def draw(case):
        cases.append(case)

    if operation.path.startswith("/api/"):
        draw()
    return cases


def stored(client, worker):
    """Values that exist, by the name of their field. A drawn id would only ever give a 404."""
    dataset = client.upload({"x": X, "y": 3 * X})
    job = client.submit(dataset.id, "y", method="toy")
    design = {"dataset_ids": [dataset.id], "configs": [{"method": "toy"}], "seeds": [0, 1]}
    experiment = client.submit_experiment(target="y", **design)
    worker.drain()
    return {
        "dataset_id": str(dataset.id),
        "dataset_ids": [str(dataset.id)],
        "job_id": str(job.id),
        "model_id": str(client.job(job.id).best.id),
        "experiment_id": str(experiment.id),
        "run_id": 0,
        "target": "y",
    }


def grounded(value, real, rng):
    """Mostly real ids in place of drawn ones, and now and then text that databases dislike."""
    if isinstance(value, dict):
        return {
            name: real[name] if name in real and rng.random() < 0.9 else grounded(one, real, rng)
            for name, one in value.items()
        }
    if isinstance(value, list):
        return [grounded(one, real, rng) for one in value]
    return rng.choice(AWKWARD) if isinstance(value, str) and rng.random() < 0.1 else value


def test_no_request_gets_a_server_error(client, worker):
    real, rng, statuses = stored(client, worker), random.Random(SEED), Counter()
    faults = []
    with Session() as session:
        for case in sorted(drawn(client.url), key=lambda case: case.method == "DELETE"):
            request = case.as_transport_kwargs(base_url=client.url)
            if rng.random() < 0.9:
                request["url"] = client.url + case.operation.path.format(**real)
            if "json" in request:
                request["json"] = grounded(request["json"], real, rng)
            response = session.request(**request, timeout=60)
            statuses[response.status_code] += 1
            if response.status_code >= 500 or not (response.ok or "cause" in response.json()):
                faults.append((response.status_code, request))
    assert not faults
    assert statuses.keys() >= {200, 201, 202, 204, 404, 422}, statuses


def test_awkward_text_in_any_field_gets_no_server_error(client, worker):
    real = stored(client, worker)
    problem = {"dataset_id": real["dataset_id"], "name": "a", "tags": ["a"], "truth": "3*x"}
    options = {"target": "y", "inputs": ["x"], "exclude": []}
    method = {"method": "tir", "settings": {"domains": {"x": [0, 9]}}}
    config = method | {"name": "a", "candidates": [{"preset": "default"}]}
    bodies = {
        "datasets": {"name": "a", "columns": {"x": ["a", "b"], "y": [1, 2]}},
        "jobs": options | method | {"dataset_id": real["dataset_id"], "formulas": ["a*x"]},
        "experiments": {"name": "a", "datasets": [problem | options], "configs": [config]},
        f"models/{real['model_id']}/predict": {"columns": {"x": ["1"]}},
    }
    faults = []
    with httpx.Client(base_url=f"{client.url}/api/v1") as http:
        for path, body in bodies.items():
            for index, changed in enumerate([body, *respelled(body)]):
                headers = {"Content-Type": "application/json"}
                response = http.post(path, content=json.dumps(changed), headers=headers)
                assert index or response.is_success, response.text
                faults += [changed] * response.is_server_error
        listed = ["datasets", "jobs", "experiments"]
        runs = f"experiments/{real['experiment_id']}/runs"
        asked = [f"{runs}?{name}=%00" for name in ("dataset", "config", "tag")]
        for path in [*listed, "experiments?search=%00%ed%a0%80", *asked]:
            faults += [path] * http.get(path).is_server_error
    assert not faults


def respelled(value):
    """Copies with one text or one key replaced."""
    if isinstance(value, str):
        yield from AWKWARD[1:3]
    elif isinstance(value, list):
        for i, one in enumerate(value):
            yield from ([*value[:i], other, *value[i + 1 :]] for other in respelled(one))
    elif isinstance(value, dict):
        for name, one in value.items():
            yield from (value | {name: other} for other in respelled(one))
        yield from (value | {other: one} for other in AWKWARD[1:3])
