"""The compose file, with no Docker engine: it is parsed, and its commands are run here."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psycopg
import pytest

from lexfit import Client, Formula, MGPRegressor
from lexfit.errors import ServiceError
from tests.service.servers import LEXFIT, ROOT, Process, free_port, program, until

SECRETS = {"LEXFIT_API_KEY": "a key", "POSTGRES_PASSWORD": "p@ss/word"}
NGUYEN_9 = {"method": "mgp", "seed": 1, "settings": {"feedback": False}}
STARTUP = 300  # seconds, in case the kernels must be compiled


def compose(env):
    tool = program("docker-compose", "conda install -c conda-forge docker-compose")
    command = [tool, "--env-file", os.devnull, "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"]} | env
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    done = compose(SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    done = compose(SECRETS | {secret: ""})
    assert done.returncode
    assert secret in done.stderr


def test_only_the_api_is_published_and_every_server_is_watched(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert "container_name" not in services["worker"]  # It would forbid --scale.
    for name in services.keys() - {"migrate"}:
        assert services[name]["restart"] == "unless-stopped"
        assert services[name]["healthcheck"]["test"]
    assert re.findall(r"^USER (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["lexfit"]


@pytest.fixture
def cluster(services, database_url, redis):
    """Compose's own commands, with two workers. Only the addresses differ."""
    port = str(free_port())
    here = {"LEXFIT_DATABASE_URL": database_url, "LEXFIT_BROKER_URL": redis.url}
    here["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def start(name, words=None):
        command = [word.replace("8000", port) for word in words or services[name]["command"]]
        return stack.enter_context(Process(command, services[name]["environment"] | here))

    def is_healthy(name):
        return start(name, services[name]["healthcheck"]["test"][1:]).process.wait() == 0

    with ExitStack() as stack:
        assert start("migrate").process.wait() == 0
        assert not is_healthy("worker")
        api, _, _ = start("api"), start("worker"), start("worker")
        until(lambda: query(database_url, "SELECT count(*) FROM workers") == [(2,)], STARTUP)
        assert api.url.endswith(port)
        assert is_healthy("worker")
        until(lambda: is_healthy("api"))
        yield api.url


def query(url, text, *values):
    with psycopg.connect(url) as connection:
        return connection.execute(text, values).fetchall()


def test_nguyen_9_gives_one_exact_formula_through_every_door(cluster, database_url, tmp_path):
    axis = np.linspace(-5, 5, 100)
    X = np.column_stack([grid.ravel() for grid in np.meshgrid(axis, axis, indexing="ij")])
    columns = {"x0": X[:, 0], "x1": X[:, 1], "y": np.sin(X[:, 0]) + np.sin(X[:, 1] ** 2)}

    def fit(client):
        job = client.submit(client.upload(columns).id, "y", **NGUYEN_9)
        return client.wait(job.id, timeout=STARTUP)

    with pytest.raises(ServiceError, match="key"):
        fit(Client(cluster))
    job = fit(Client(cluster, api_key=SECRETS["LEXFIT_API_KEY"]))

    fresh = np.random.default_rng(0).uniform(-20, 20, (500, 2))
    found = Formula.parse(job.best.formula, job.inputs).predict(fresh)
    np.testing.assert_allclose(found, np.sin(fresh[:, 0]) + np.sin(fresh[:, 1] ** 2), atol=1e-12)
    takers = query(database_url, "SELECT DISTINCT worker FROM batches WHERE kind = 'run'")
    assert len(takers) == 2
    best = "SELECT formula FROM models WHERE recommended AND rmse < 1e-12 AND job_id = %s"
    assert query(database_url, best, job.id) == [(job.best.formula,)]
    for table in ("archive_members", "metrics", "series", "traits"):
        assert query(database_url, f"SELECT 1 FROM {table} WHERE job_id = %s", job.id)

    command = [*LEXFIT, "serve", "--port", 0, "--workers", 1]
    with Process(command, {"LEXFIT_HOME": str(tmp_path)}) as serve:
        embedded = fit(Client(serve.url))
    assert (embedded.best.formula, embedded.progress.work) == (job.best.formula, job.progress.work)
    for threads in (1, 3):
        model = MGPRegressor(feedback=False, random_state=NGUYEN_9["seed"], n_jobs=threads)
        assert str(model.fit(X, columns["y"]).formula_) == job.best.formula
