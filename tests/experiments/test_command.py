"""`lexfit experiment`, run as a user runs it."""

import json
import re
import signal

import pytest
from typer.testing import CliRunner

from lexfit_cli.experiments.files import read_design
from lexfit_cli.main import app
from tests.service.servers import ROOT, TOY_LEXFIT, Process

on_sqlite = pytest.mark.parametrize("service", ["sqlite"], indirect=True)

STUDY = """
target = "y"
seeds = 2

[[datasets]]
file = "tables/*_odd.csv"
tags = ["odd"]
truth = "3*x"

[[datasets]]
file = "tables/*.csv"

[[configs]]
method = "toy"
settings = { sleep = 0.01 }
"""
BROKEN = '[[configs]]\nname = "broken"\nmethod = "toy"\nsettings = { fault = "raise" }'


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXFIT_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers.
    (tmp_path / "tables").mkdir()
    for name, slope in ("a_odd", 3), ("b", 2):
        rows = "".join(f"{x * x},{slope * x * x}\n" for x in range(12))
        (tmp_path / "tables" / f"{name}.csv").write_text(f"x,y\n{rows}")
    (tmp_path / "study.toml").write_text(STUDY, "utf-8-sig")
    return tmp_path / "study.toml"


def lexfit(*words):
    return CliRunner().invoke(app, ["experiment", *map(str, words)], catch_exceptions=False)


def test_an_interrupted_experiment_carries_on_from_its_id(study, tmp_path):
    with Process([*TOY_LEXFIT, "experiment", study, "--workers", 1]) as first:
        experiment_id = first.says(r"come back to it: lexfit experiment (\S+)")[1]
        assert first.stop() == 130
    saved = tmp_path / "runs.csv"
    with Process(
        [*TOY_LEXFIT, "experiment", experiment_id, "--workers", 1, "--csv", saved]
    ) as again:
        assert again.process.wait(60) == 0
        assert "study: succeeded; 4 of 4 runs ended" in again.output
        assert re.search(r"Tagged odd \(1\).*\n.*recovered.*\n.*100.0%", again.output)
    assert len(saved.read_text().splitlines()) == 5


@on_sqlite
def test_on_a_server_failures_are_shown_and_can_be_retried(study, client, worker):
    study.write_text(STUDY + BROKEN)
    server = "--server", client.url
    queued = lexfit(study, *server, "--no-wait", "--json")
    experiment_id = json.loads(queued.stdout)["experiment"]["id"]
    worker.drain()

    done = lexfit(experiment_id, *server)
    assert (queued.exit_code, done.exit_code) == (0, 1)
    assert "4 failed with: ArithmeticError" in done.stdout
    assert "Friedman test on 2 data sets" in done.stdout
    assert "--retry" in done.stderr
    assert "4 of 8 runs ended" in lexfit(experiment_id, *server, "--retry", "--no-wait").stdout
    assert "4 cancelled" in lexfit(experiment_id, *server, "--cancel").stdout
    assert "Replay of run 2" in lexfit(experiment_id, *server, "--replay", 2, "--no-wait").stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds = 2", "seeds = ", "is not TOML"),
        ("seeds = 2", "seeds = 10_000_000_000", "seeds: give a list, or a count"),
        ("seeds = 2", "seed = 2", "seed: Extra inputs"),
        ("tags =", "tag =", "datasets.0.tag: Extra inputs"),
        ("tables/*.csv", "tables/*.tsv", "datasets.1.file: there is no"),
        ("tables/*.csv", "tables", "tables: Is a directory"),
        ("3*x", "3*x^2", "datasets.0.truth: write a power as"),
        ("sleep", "slep", "configs.0.settings.slep: toy has no such setting"),
    ],
)
def test_a_fault_in_the_file_is_named(study, old, new, message):
    study.write_text(STUDY.replace(old, new))
    refused = lexfit(study)
    assert (refused.exit_code, message in refused.stderr) == (2, True), refused.stderr


@on_sqlite
def test_the_examples_are_accepted(client):
    for path in (paths := [*(ROOT / "examples").glob("*.toml")]):
        client.submit_experiment(**read_design(path, client.upload).model_dump(exclude_unset=True))
    assert len(list(client.experiments())) == len(paths) > 0
