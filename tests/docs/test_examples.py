"""The manual's examples are run as a reader would run them, and print what it shows."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lexfit_cli.main import app
from tests.docs.pages import ROOT, examples
from tests.service.servers import Process, free_port, program

ADDRESS = "http://127.0.0.1:8000"  # In the examples, it stands for the tests' own service.

# The pages of one reading share a folder. Those not here need a cluster or a benchmark's data.
READINGS = [
    "README",
    "docs/quickstart",
    "docs/lab-spreadsheet",
    "docs/table-to-c",
    "docs/compare-methods",
    "docs/estimators docs/evidence",
    "docs/tables docs/exports",
    "docs/api docs/experiments docs/database",
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="module")
def server(home):
    command = [sys.executable, "-m", "lexfit_cli", "serve", "--port", free_port(), "--workers", 1]
    with Process(command, env={"LEXFIT_HOME": str(home)}) as process:
        yield process.url


@pytest.mark.parametrize("reading", READINGS)
def test_the_examples_run_and_print_what_is_shown(reading, tmp_path, monkeypatch, request):
    found = [each for name in reading.split() for each in examples(ROOT / f"{name}.md")]
    assert found
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LEXFIT_HOME", str(tmp_path / "store"))
    names = {}
    for example in found:
        if ADDRESS in example.code:
            example.code = example.code.replace(ADDRESS, request.getfixturevalue("server"))
            monkeypatch.setenv("LEXFIT_HOME", str(request.getfixturevalue("home")))
        printed = run(example, names)
        assert shows(printed, example.shown), f"{example.place} printed:\n{printed}"


def test_other_output_is_noticed():
    printed = "y = 2.51*x\n\nRMSE   0.1\nsize 3\n"
    assert shows(printed, "y = 2.5...*x\n...\nRMSE 0.1\n")
    assert not any(shows(printed, shown) for shown in ("y = 2.5", "y = 2.6...", "size 3\nRMSE ..."))


def run(example, names):
    if example.saved_as:
        Path(example.saved_as).write_text(example.code)
        return ""
    if example.language == "python":
        with redirect_stdout(StringIO()) as printed:
            exec(compile(example.code, example.place, "exec"), names)
        return printed.getvalue()
    if example.language == "sql":
        with closing(sqlite3.connect(Path(os.environ["LEXFIT_HOME"]) / "lexfit.db")) as database:
            database.executescript(example.code)
        return ""
    return "".join(map(run_command, example.code.replace("\\\n", "").splitlines()))


def run_command(line):
    name, *words = shlex.split(line)
    if line.startswith("lexfit fit "):  # In this process, which has the kernels loaded already.
        result = CliRunner().invoke(app, words, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        return result.stdout
    if name == "gcc":
        program(name, "apt-get install gcc")
    command = ["bash", "-o", "pipefail", "-c", line]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
    return done.stdout


def shows(printed, shown):
    """Whether the shown lines are printed, in order. `...` is any text, and spacing is free."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    wanted = (" ".join(line.split()) for line in shown.splitlines())
    patterns = (".*".join(map(re.escape, w.split("..."))) for w in wanted if w not in ("", "..."))
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)
