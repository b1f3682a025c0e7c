"""One table and seed through the estimator, the command and REST."""

import json
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from lexfit import Client, Predictor
from lexfit.formats import EXPORT_FORMATS
from lexfit_cli.main import app
from lexfit_services.service import Service
from lexfit_services.settings import Settings
from lexfit_services.storage.schema import open_database
from lexfit_worker.local_bell import LocalBell
from lexfit_worker.worker import Worker
from tests.estimators.brief import estimator, every_method
from tests.service.helpers import serving

TYPED = 'a*x**b + c*"metal=zinc"'


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, bars = rng.uniform(1, 3, 130), rng.uniform(0.05, 0.2, 130)
    metal = rng.choice(["iron", "zinc"], 130)
    y = 2 * x**1.5 + (metal == "zinc") + rng.normal(0, bars)
    x[7] = np.nan
    return pd.DataFrame({"id": range(130), "x": x, "metal": metal, "bars": bars, "T (°C)": y})


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXFIT_HOME", str(tmp_path / "command"))
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers.
    settings = Settings(home=tmp_path / "service")
    service = Service(settings, open_database(settings), LocalBell(threading.BoundedSemaphore()))
    worker = Worker(service)
    with serving(service) as url, Client(url) as client, worker.alive():
        yield client, worker
    service.database.close()


def lexfit(*words):
    done = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@every_method
def test_every_interface_gives_the_same_model_and_evidence(method, frame, served, tmp_path):
    client, worker = served
    table, file = tmp_path / "table.csv", tmp_path / "model.json"
    frame.to_csv(table, index=False)
    X, y = frame[["id", "x", "metal"]], frame["T (°C)"]
    asked = {"holdout": 0.2, "formulas": [TYPED]}
    model = estimator(method, 0.03, random_state=4, **asked).fit(X, y, error_bars=frame.bars)
    predictor = model.predictor_

    asked |= {"method": method, "seed": 4, "max_work": model.max_work, "error_bars": "bars"}
    job = client.submit(client.upload(table).id, "t", **asked)
    worker.drain()
    job = client.job(job.id)
    words = ["--method", method, "--seed", 4, "--max-work", model.max_work, "--holdout", 0.2]
    words += ["--error-bars", "bars", "--formula", TYPED, "--workers", 4, "--save", file]
    printed = lexfit("fit", table, "--target", "t", *words)

    assert Predictor.load(file) == Predictor.from_json(client.export(job.best.id)) == predictor
    assert model.set_params(n_jobs=4).fit(X, y, error_bars=frame.bars).predictor_ == predictor
    assert (job.notes, job.holdout_rows) == (model.notes_, 26)
    assert job.baseline.holdout_rmse == model.baseline_.holdout.rmse
    assert job.best.reduced_chi_square == model.model_.reduced_chi_square
    assert client.behaviour(job.best.id) == predictor.behaviour()
    assert printed.splitlines()[0] == f"T (°C) = {predictor.formula}"
    for to in EXPORT_FORMATS:
        shown = lexfit("export", file, "--to", to).strip()
        assert shown == client.export(job.best.id, to).strip() == predictor.export(to).strip()
    for position in (0, predictor.chosen):
        expected = predictor.pick(position).predict(frame, 0.9).as_schema()
        assert client.predict(client.models(job.id)[position].id, frame, 0.9) == expected
        shown = lexfit("predict", file, table, "--interval", 0.9, "--pick", position, "--json")
        assert json.loads(shown) == expected.model_dump()
