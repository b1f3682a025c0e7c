"""MGP as a method of the round protocol."""

import numpy as np
import pytest

from benchmarks.harness.nguyen import PROBLEMS
from lexfit.data import Data
from lexfit.search import wire
from lexfit.search.local import search_locally
from lexfit.search.rounds import Search, slices
from lexfit.search.spec import Spec
from tests.mgp.runs import method_for, states_of

X = np.random.default_rng(0).uniform(0.5, 4, (700, 2))
UNSOLVABLE = Data.of(X, np.log(X[:, 0]) * X[:, 1] ** 1.5)
SMALL = {"derivations": 60, "archive_derivations": 30, "round_size": 25}


def stages_run(data=UNSOLVABLE, **settings):
    *_, last = states_of(method_for(data, **SMALL | settings))
    return [done.stage for done in last.finished]


@pytest.mark.parametrize("parts", [2, 7, 100])
def test_slicing_and_the_wire_change_nothing(parts):
    spec = Spec.checked("mgp", seed=5, settings=SMALL)
    whole = search_locally(UNSOLVABLE, spec)

    search = Search(UNSOLVABLE, spec)
    progress, curve = search.start(), []
    while units := search.plan(progress).units:
        search = Search(UNSOLVABLE, spec)
        sent = [wire.encode(search.run(progress, each)) for each in slices(units, parts)[::-1]]
        merged = search.merge(progress, [search.load_result(raw) for raw in sent[::-1]], 0.0)
        progress = search.load_progress(wire.encode(merged))
        curve += progress.points

    assert (search.report(progress), curve, progress.work) == (
        whole.report,
        whole.curve,
        whole.work,
    )


def test_threads_change_nothing_and_the_seed_does():
    one, two, other = (
        search_locally(UNSOLVABLE, Spec.checked("mgp", seed=seed), threads).report
        for seed, threads in ((1, 1), (1, 2), (2, 1))
    )
    assert one == two
    assert one != other


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_every_state_has_findings(preset):
    method = method_for(UNSOLVABLE, preset=preset, **SMALL)
    for state in states_of(method):
        for final in (False, True):
            found = method.findings(state, final=final)
            assert found.traits.keys() == {"path", "boosting_stages"}
            assert len(found.blocks) == len(state.members)
    assert found.traits["boosting_stages"] == 2
    assert {block.archive for block in found.blocks} == {"interpretable", "non_interpretable"}
    assert list(found.series) == ["total", "atomic", "operator", "incomplete", "semantic"]
    assert state.work <= method.default_work


def test_the_curve_falls_to_the_models_error():
    outcome = search_locally(UNSOLVABLE, Spec.checked("mgp", settings={"preset": "paper"}))
    works, errors = zip(*((point.work, point.rmse) for point in outcome.curve), strict=True)
    assert (np.diff(works) > 0).all()
    assert (np.diff(errors) < 0).all()
    assert outcome.report.best.scores.rmse <= errors[-1] * (1 + 1e-6) < errors[0]


def test_a_run_stopped_within_a_stage_gives_a_simplified_model():
    data = Data.of(*PROBLEMS["nguyen-4"].training())
    settings = {"preset": "paper", "round_size": 10}
    outcome = search_locally(data, Spec.checked("mgp", max_work=11_000, settings=settings))
    text = str(outcome.report.best.formula)

    assert 11_000 <= outcome.work < 11_750
    assert outcome.curve[-1].stage.endswith("main")
    assert text.startswith("x0**6")
    assert "(" not in text


def test_without_feedback_a_stage_is_one_round_worth_sharing_out():
    method = method_for(Data.of(*PROBLEMS["nguyen-9"].training()), feedback=False)
    plans = [method.plan(state) for state in states_of(method)]
    assert [plan.units for plan in plans[:3]] == [100, 100, 1000]
    assert plans[2].seconds >= 0.1


def test_the_settings_decide_which_stages_run():
    archives = ["interpretable archive", "non-interpretable archive"]
    assert stages_run(paths="interpretable") == [
        *archives,
        "interpretable main",
        "interpretable boosting",
        "second boosting",
    ]
    assert stages_run(paths="compare", path_factor=100, boosting_stages=1)[2:] == [
        "non-interpretable main",
        "non-interpretable boosting",
    ]
    assert stages_run(path_factor=0, boosting_stages=0)[2:] == [
        "interpretable main",
        "non-interpretable main",
    ]


def test_a_perfect_fit_ends_the_search():
    assert stages_run(Data.of(X, X[:, 0] * X[:, 1])) == ["interpretable archive"]


@pytest.mark.parametrize("order", ["smallest", "creation"])
def test_archives_are_novel_and_within_capacity(order):
    method = method_for(UNSOLVABLE, **SMALL, archive_order=order, interpretable_capacity=12)
    *_, last = states_of(method)
    sizes = [len(m.expression) for m in last.members if m.archive == "interpretable"]
    assert len(sizes) == 12
    assert (sizes == sorted(sizes)) == (order == "smallest")
    assert len({(m.archive, m.expression) for m in last.members}) == len(last.members)
