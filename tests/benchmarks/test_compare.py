import sys

import psutil
import pytest

from benchmarks import compare
from benchmarks.harness import tools
from benchmarks.harness.results import Key, Result
from benchmarks.harness.summary import summarise
from benchmarks.harness.worker import CannotStart, Worker

# Speaks the workers' protocol, and needs 0.2 s to think of a square root.
STAND_IN = """
import json, os, sys, time
print("{}", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    time.sleep(request.get("sleep", 0))
    formula = "1.01*sqrt(x0)" if request["seconds"] >= 0.2 else "x0"
    print(json.dumps({"formula": formula, "seconds": 0.1, "work": os.getpid()}), flush=True)
"""


@pytest.fixture
def peer(tmp_path):
    path = tmp_path / "peer"
    path.write_text(f"#!{sys.executable}{STAND_IN}")
    path.chmod(0o755)
    return path


def run(capsys, peer, arguments):
    out = str(peer.with_name("out.jsonl"))
    compare.main([*arguments.split(), "--tools=operon", f"--peer-python={peer}", "--out", out])
    return capsys.readouterr().out


def test_a_worker_is_kept_until_it_hangs_or_dies_and_is_then_replaced(peer):
    worker = Worker([str(peer)])
    first = worker.ask({"seconds": 1}, 30)["work"]
    assert worker.ask({"seconds": 1}, 30)["work"] == first
    assert worker.ask({"seconds": 1, "sleep": 60}, 0.1) == {"error": "killed after 0.1 s"}
    assert not psutil.pid_exists(first)
    assert worker.ask({}, 30) == {"error": "the worker died"}
    assert worker.ask({"seconds": 1}, 30)["work"] != first
    worker.stop()


def test_a_missing_tool_stops_the_run_and_is_not_scored_as_a_miss():
    with pytest.raises(CannotStart):
        Worker([sys.executable, "-c", "raise SystemExit(1)"]).ask({}, 1)


def test_a_run_resumes_from_its_file(capsys, peer):
    arguments = "--suite nguyen --only nguyen-1,nguyen-8 --seeds 0-1 --processes 2"
    first = run(capsys, peer, arguments)
    peer.unlink()
    assert "clean 2 of 4" in first
    assert run(capsys, peer, arguments) == first
    assert "clean 2 of 4" in run(capsys, peer, "")


def test_the_budget_doubles_until_the_law_is_found(capsys, peer):
    out = run(capsys, peer, "--suite nguyen --only nguyen-8 --time-to-law")
    assert out.count("nguyen-8") == 3
    assert "median budget 0.2 s" in out


def test_fits_of_kept_laws_are_not_shown(capsys, peer):
    assert "sqrt" not in run(capsys, peer, "--suite laws-kept --only kept-1")


def test_srbench_scores_can_be_added_to_a_finished_run(capsys, peer, tmp_path):
    (tmp_path / "feynman.tsv").write_text("name\tformula\tvariables\nf\tsqrt(a)\ta:1:5\n")
    arguments = f"--suite feynman --data {tmp_path}"
    assert "SRBench" not in run(capsys, peer, arguments)
    peer.unlink()
    assert "by SRBench's rule 1 of 1" in run(capsys, peer, f"{arguments} --srbench")


@pytest.mark.parametrize("rate", [1e3, 1e6])
def test_a_peer_gets_the_evaluations_that_fill_a_fraction_of_a_second(rate):
    def peer(task, evaluations):
        return tools.Fit("x0", 0.01 + evaluations / rate, 0)

    assert 0.09 <= tools.paced(peer, tools.Task(None, None, 0.1, 0)).seconds <= 0.125


def test_table_targets_compare_the_same_tables():
    fits = {
        ("lexfit", 5): ([0.9, 0.8, 0.7, -0.3], 20),
        ("operon", 5): ([0.8, 0.8, 0.6, 0.5], 29),
        ("operon", 50): ([0.95, 0.9, 0.6], 40),
    }
    lines = summarise(
        Result(Key("tables", f"t{table}", 0, *entrant, False), "fitted", size=size, r2=r2)
        for entrant, (scores, size) in fits.items()
        for table, r2 in enumerate(scores)
    )
    assert [line.split(" | ")[1:] for line in lines if "target" in line] == [
        ["least -0.300", "MISSED"],
        ["3 of 4 (75%)", "met"],
        ["20 against 29", "MISSED"],
        ["1 of 3 (33%)", "MISSED"],
    ]
