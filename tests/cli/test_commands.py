"""The `lexfit` command, run as a user runs it."""

import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from lexfit.errors import InputError
from lexfit.schemas import Job
from lexfit.search.methods import METHODS
from lexfit_cli.fitting import parse_settings
from lexfit_cli.main import app
from tests.service.servers import ROOT, TOY_LEXFIT, Process, until
from tests.service.toy import TOY

TOY_FIT = ["--target", "y", "--method", "toy"]
ENDLESS = ["--set", "rounds=1000000", "--set", "sleep=0.01"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXFIT_HOME", str(tmp_path / "home"))
    monkeypatch.setitem(METHODS, "toy", TOY)
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers.
    return tmp_path / "home"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "line.csv").write_text("x,y,name\n1,3,a\n2,6,b\n3,9,c\n4.5,13.5,d\n")
    return tmp_path / "line.csv"


def lexfit(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


def stored(home, query):
    if not (home / "lexfit.db").exists():
        return []
    with closing(sqlite3.connect(home / "lexfit.db")) as database:
        tables = database.execute("SELECT name FROM sqlite_master").fetchall()
        return database.execute(query).fetchall() if tables else []


def test_help_loads_no_numeric_library():
    command = [sys.executable, "-X", "importtime", "-m", "lexfit_cli", "fit", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)

    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "scipy", "polars", "sympy", "sqlalchemy"}
    assert all(method in done.stdout for method in METHODS.keys() - {"toy"})


def test_fit_prints_the_job_that_it_records(table, home):
    dear = ["--set", "planned=1"]
    plain = lexfit("fit", table, *TOY_FIT, *dear, "--workers", 1)
    job = Job.model_validate_json(
        lexfit("fit", table, *TOY_FIT, *dear, "--workers", 3, "--json").stdout
    )

    assert plain.exit_code == 0
    assert plain.stdout.splitlines()[0] == f"y = {job.best.formula}"
    assert "RMSE" in plain.stdout
    assert job.notes[0] in plain.stdout
    assert stored(home, "SELECT state FROM jobs") == [("succeeded",)] * 2


@pytest.mark.parametrize(
    ("content", "words", "message"),
    [
        ("", [], "empty"),
        (None, [], "cannot read"),
        ("x,z\n1,2\n3,4\n", [], "target"),
        ("x,y\n1,a\n3,b\n", [], "target"),
        ("x,y\n1,2\n3,4\n", ["--set", "round=2"], "did you mean rounds?"),
        ("x,y\n1,2\n3,4\n", ["--set", "rounds"], "KEY=VALUE"),
        ("x,y\n1,2\n3,4\n", ["--max-time", "nan"], "max_time"),
        ("x,y\n1,2\n3,4\n", ["--server", "localhost"], "http://"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(tmp_path, home, content, words, message):
    if content is not None:
        (tmp_path / "bad.csv").write_text(content)

    done = lexfit("fit", tmp_path / "bad.csv", *TOY_FIT, *words)

    assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert stored(home, "SELECT id FROM jobs UNION SELECT id FROM datasets") == []


def test_the_decimal_mark_can_be_stated(tmp_path):
    (tmp_path / "marks.tsv").write_text("x\ty\n1,234\t1\n2,345\t2\n")
    assert lexfit("fit", tmp_path / "marks.tsv", *TOY_FIT).exit_code == 2
    assert lexfit("fit", tmp_path / "marks.tsv", *TOY_FIT, "--decimal", ",").exit_code == 0


def test_a_failed_job_is_a_failed_command(table):
    done = lexfit("fit", table, *TOY_FIT, "--set", "fault=raise")
    assert done.exit_code == 1
    assert "the job failed: ArithmeticError" in done.stderr


def test_names_are_printed_as_text(tmp_path):
    x, y = "\x1b[2J[bold]x\x9b", "[/red]\x1b]0;y\x07"
    (tmp_path / "odd.json").write_text(json.dumps({x: [1, 2, 3], y: [3, 6, 9]}))

    for target in (y, "missing\x1b[2J"):
        done = lexfit("fit", tmp_path / "odd.json", "--target", target, "--method", "toy")
        assert "[bold]x" in done.output
        assert "[/red]" in done.output
        assert done.output.replace("\n", "").isprintable()


def test_settings_are_json_or_else_text():
    pairs = ["a=1", "b = false", "c=paper", 'd=["sin"]', "e=x=y"]
    assert parse_settings(pairs) == {"a": 1, "b": False, "c": "paper", "d": ["sin"], "e": "x=y"}
    with pytest.raises(InputError):
        parse_settings(["=1"])


def test_ctrl_c_gives_the_best_so_far(table, home):
    with Process([*TOY_LEXFIT, "fit", table, *TOY_FIT, *ENDLESS, "--json"]) as fit:
        until(lambda: stored(home, "SELECT id FROM models"))
        assert fit.stop(signal.SIGINT) == 130
        job = json.loads(fit.output)

    assert (job["state"], job["traits"]["report"]) == ("cancelled", "final")
    assert job["best"]["r2"] > 0.9
    assert stored(home, "SELECT state FROM jobs") == [("cancelled",)]


def test_a_server_gives_the_same_formula_and_ctrl_c_cancels_its_job(table, tmp_path):
    remote = tmp_path / "remote"
    command = [*TOY_LEXFIT, "serve", "--port", 0, "--workers", 1]
    with Process(command, {"LEXFIT_HOME": str(remote)}) as serve:
        here = lexfit("fit", table, *TOY_FIT, "--seed", 5, "--save", tmp_path / "here.json")
        saving = ["--save", tmp_path / "there.json"]
        there = lexfit("fit", table, *TOY_FIT, "--seed", 5, "--server", serve.url, *saving)
        assert there.stdout.splitlines()[:-1] == here.stdout.splitlines()[:-1] != []
        assert (tmp_path / "here.json").read_text() == (tmp_path / "there.json").read_text()

        with Process([*TOY_LEXFIT, "fit", table, *TOY_FIT, *ENDLESS, "--server", serve.url]) as fit:
            until(lambda: len(stored(remote, "SELECT DISTINCT job_id FROM models")) == 2)
            assert fit.stop(signal.SIGINT) == 130
            assert fit.output.startswith("y = ")
        assert stored(remote, "SELECT state FROM jobs ORDER BY id")[1] == ("cancelled",)


def test_serve_needs_a_key_beyond_loopback():
    for host in ("0.0.0.0", "::", ""):
        done = lexfit("serve", "--host", host, "--port", 0)
        assert done.exit_code == 2
        assert "LEXFIT_API_KEY" in done.stderr


def test_a_bad_environment_is_named_without_its_secrets(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = f"postgresql://me:hush@127.0.0.1:{closed.getsockname()[1]}/db"
        for command, name, value, message in [
            ("worker", "LEXFIT_API_KEY", "hush", "LEXFIT_BROKER_URL"),
            ("migrate", "LEXFIT_BROKER_URL", "redis://:hush@", "LEXFIT_DATABASE_URL"),
            ("migrate", "LEXFIT_DATABASE_URL", "me:hush@host", "postgresql://"),
            ("migrate", "LEXFIT_DATABASE_URL", down, "cannot use the database"),
            ("migrate", "LEXFIT_LEASE_SECONDS", "soon", "LEXFIT_LEASE_SECONDS"),
            ("migrate", "LEXFIT_HOME", str(ROOT / "Makefile" / "home"), "cannot make"),
        ]:
            with monkeypatch.context() as patch:
                patch.setitem(os.environ, name, value)
                done = lexfit(command)
            assert done.exit_code
            assert message in done.stderr
            assert "hush" not in done.output


def test_a_saved_model_predicts_and_says_what_it_cannot(table, tmp_path):
    model, new = tmp_path / "model.json", tmp_path / "new.csv"
    typed = ["--formula", "k*sqrt(x)", "--max-work", 0]
    assert "k = 5.31 ± 0.63" in lexfit("fit", table, *TOY_FIT, *typed, "--save", model).stdout
    k = json.loads(model.read_text())["front"][0]["constants"][0]["value"]
    new.write_text("other;X\n1;4\n1;-1\n1;\n1;9\n")

    done = lexfit("predict", model, new)

    rows = ["row,prediction,outside", f"2,{2 * k},0", "3,NaN,1", "4,NaN,0", f"5,{3 * k},1"]
    assert done.stdout.splitlines() == rows
    assert "No prediction for 2 rows" in done.stderr
    assert "Outside the training range: 2 rows" in done.stderr
    for words, message in [
        (["predict", model, new, "--interval", 95], "such as 0.95"),
        (["predict", new, model], "not a Lexfit model file"),
        (["export", model, "--pick", 1], "0 to 0"),
        (["export", tmp_path / "none.json"], "cannot read"),
    ]:
        done = lexfit(*words)
        assert (done.exit_code, done.stdout) == (2, "")
        assert message in done.stderr


def test_another_formula_can_be_picked_and_a_wrong_pick_loses_nothing(table, tmp_path):
    model = tmp_path / "model.json"
    assert lexfit("fit", table, *TOY_FIT, "--pick", 0, "--save", model).stdout.startswith("y = 1\n")
    assert lexfit("export", model).stdout == "y = 1\n"

    done = lexfit("fit", table, *TOY_FIT, "--pick", 7, "--save", model)
    assert done.exit_code == 2
    assert done.stdout.startswith(lexfit("export", model).stdout)


def test_a_place_that_cannot_be_saved_to_is_refused_before_the_search(table, tmp_path, home):
    for place in (table, tmp_path, tmp_path / "none" / "model.json"):
        assert lexfit("fit", table, *TOY_FIT, "--save", place).exit_code == 2
    assert stored(home, "SELECT id FROM jobs") == []


def test_the_size_limit_holds_for_files_too(table, monkeypatch):
    monkeypatch.setenv("LEXFIT_MAX_UPLOAD_MB", "0.00001")
    assert "LEXFIT_MAX_UPLOAD_MB" in lexfit("fit", table, *TOY_FIT).stderr


def test_the_next_fit_ends_the_job_of_a_killed_one_but_not_of_a_live_one(table, home):
    states = "SELECT state FROM jobs ORDER BY id LIMIT 1"
    with Process([*TOY_LEXFIT, "fit", table, *TOY_FIT, *ENDLESS]) as fit:
        until(lambda: stored(home, "SELECT id FROM models"))
        lexfit("fit", table, *TOY_FIT)
        assert stored(home, states) == [("running",)]
        fit.stop(signal.SIGKILL)

    assert "whose command was killed" in lexfit("fit", table, *TOY_FIT).stderr
    assert stored(home, states) == [("cancelled",)]
    assert len(stored(home, "SELECT DISTINCT job_id FROM models")) == 3
    assert lexfit("fit", table, *TOY_FIT).stderr == ""
