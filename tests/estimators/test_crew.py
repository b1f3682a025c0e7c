"""Sharing rounds among processes, and what can befall them."""

import multiprocessing
import os
import signal
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from lexfit.data import Data
from lexfit.search import child, crew, wire
from lexfit.search.crew import Crew
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.rounds import Progress, Search
from lexfit.search.spec import Spec
from tests.estimators.brief import budget, every_method
from tests.service.servers import Process, is_gone, until
from tests.service.toy import TOY, Gate, Toy

X = np.random.default_rng(0).uniform(1, 3, (300, 2))
DATA = Data.of(X, np.abs(np.sin(5 * X[:, 0]) - X[:, 1] / 3))

# A script with no guard, whose second round waits at the gate in the folder that it is given.
SCRIPT = """
import sys
import numpy as np
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec
from tests.service.toy import TOY

METHODS["toy"] = TOY
spec = Spec.checked("toy", settings={"planned": 1, "gate": sys.argv[1]})
print("work", search_locally(Data.of(np.eye(3), np.arange(3.0)), spec, 2).work)
"""


@pytest.fixture(autouse=True)
def toy(monkeypatch):
    monkeypatch.setitem(METHODS, "toy", TOY)


@pytest.fixture
def started(monkeypatch):
    """The children that are started. None may outlive the test."""
    before, children = set(psutil.Process().children()), []
    monkeypatch.setattr(crew, "Child", lambda s: children.append(child.Child(s)) or children[-1])
    yield children
    assert set(psutil.Process().children()) <= before


def trail(workers, **settings):
    spec = Spec.checked("toy", settings={"planned": 1} | settings)
    return search_locally(DATA, spec, workers).report.traits["trail"]


@every_method
def test_children_change_nothing(method, started, monkeypatch):
    monkeypatch.setattr(crew, "SHORTEST_SEARCH", 0)
    monkeypatch.setattr(crew, "SHORTEST_ROUND", 0)
    spec = Spec.checked(method, max_work=budget(method, 0.03))
    alone, shared = search_locally(DATA, spec), search_locally(DATA, spec, 3)
    assert len(started) == 3
    assert (shared.report, shared.curve) == (alone.report, alone.curve)


def test_a_new_interpreter_gives_what_a_fork_would(started, monkeypatch):
    monkeypatch.setattr(child, "FORKS", False)
    search = Search(DATA, Spec.checked("tir"))
    progress = Progress(0, 1.0, search.method.start())
    plan = search.plan(progress)
    with closing(Crew(search, 2)) as team:
        monkeypatch.setattr(crew, "SHORTEST_ROUND", 0)
        meanwhile = team.run_round(progress, plan)
        until(lambda: all(one.is_ready for one in started), 300)
        monkeypatch.setattr(search, "run", None)  # Now only the children can.
        shared = team.run_round(progress, plan)
    here, there = (wire.encode(search.merge(progress, each, 0)) for each in (meanwhile, shared))
    assert here == there


def test_a_search_of_cheap_rounds_starts_no_process(started):
    assert trail(2, planned=0.001) == trail(1)
    assert not started


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stuck"])
def test_a_lost_child_is_replaced_and_nothing_changes(fault, started, monkeypatch):
    parent, run, expected = os.getpid(), Toy.run, trail(1)

    def struck(method, state, units):
        if os.getpid() != parent and state.round == 1 and 0 in units:
            os.kill(os.getpid(), fault)
        return run(method, state, units)

    monkeypatch.setattr(Toy, "run", struck)
    monkeypatch.setattr(crew, "PATIENCE", 0.0)
    assert trail(2, planned=0.1) == expected
    assert len(started) > 2


def test_a_batchs_error_reaches_the_caller(started):
    with pytest.raises(ArithmeticError, match="luck"):
        trail(2, fault="raise")
    assert started


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_daemonic_process_can_have_a_crew():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(trail, [2]) == trail(1)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_no_child_outlives_its_parent_and_ctrl_c_keeps_the_best_so_far(how, tmp_path):
    gate = Gate(tmp_path)
    with Process([sys.executable, "-c", SCRIPT, tmp_path]) as script:
        until(lambda: len(gate.callers) == 2)
        children = [psutil.Process(pid) for pid in gate.callers]
        parent = children[0].parent()
        for process in [parent, *children * (how == signal.SIGINT)]:  # A terminal tells them all.
            process.send_signal(how)
        until(lambda: all(map(is_gone, children)))
        if how == signal.SIGINT:
            script.says("work 8")
            assert "Traceback" not in script.output
