"""Withheld rows test the search, and cost the result nothing."""

from dataclasses import replace

import numpy as np
import pytest

from lexfit import Formula
from lexfit.data import Data
from lexfit.evidence.holdout import Split
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.tree import call, constant, parameter, variable
from lexfit.search import report
from lexfit.search.local import search_locally
from lexfit.search.protocol import Findings
from lexfit.search.report import Reporter
from lexfit.search.spec import Spec
from tests.estimators.brief import budget, every_method

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, (200, 2))
DATA = Data.of(X, 2.5 * X[:, 0] ** 2 + 0.3 * X[:, 1] + RNG.normal(0, 0.1, 200))
WITHHELD = ~np.isin(DATA.y, Split(DATA, 40, 0).searched.y)
x0, x1 = variable(0), variable(1)


def reported(best, *others, data=DATA, final=True):
    reporter = Reporter(Split(data, 40, 0), Spec.checked("tir"))
    return reporter.report(Findings(best, "It is best.", others), final=final)


@pytest.mark.parametrize(
    ("rows", "options", "count", "words"),
    [
        (100, {}, 20, "before the constants were refitted"),
        (99, {}, 0, "too few"),
        (50, {"holdout": 0.2}, 10, "10 of 50"),
        (6, {"holdout": 0.2}, 0, "too few"),
        (500, {"holdout": 0}, 0, "as asked"),
        (500, {"settings": {"preset": "paper"}}, 0, "paper"),
        (500, {"formulas": ["a*x"]}, 0, "typed"),
    ],
)
def test_what_is_withheld_is_said(rows, options, count, words):
    withheld, note = Spec.checked("tir", **options).withheld(rows)
    assert withheld == count
    assert words in note


@every_method
def test_withheld_targets_reach_neither_the_search_nor_the_choice(method):
    spec = Spec.checked(method, max_work=budget(method, 0.02))
    spoiled = replace(DATA, y=np.where(WITHHELD, 1000.0, DATA.y))
    # With no refit to tell them apart.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "refitted", lambda tree, *_, **__: tree)
        fair, foul = search_locally(DATA, spec), search_locally(spoiled, spec)

    assert (fair.curve, fair.report.best.formula) == (foul.curve, foul.report.best.formula)
    assert fair.report.best.holdout.rmse < 1 < 900 < foul.report.best.holdout.rmse


def test_withheld_rows_of_one_value_are_scored_against_the_whole_tables_spread():
    data = replace(DATA, y=np.where(WITHHELD, 0, 1e-9))
    assert reported(constant(1e-9), data=data).best.holdout.r2 == pytest.approx(1 - 1 / 0.16)


def test_the_method_sees_the_whole_tables_ranges():
    assert all((Split(DATA, 100, seed).searched.box == DATA.box).all() for seed in range(5))


def test_the_refit_moves_only_parameters_and_follows_the_holdout_score():
    tree = parameter(2) * x0**2 - parameter(0.1) * x1 + constant(0.5)
    model = reported(tree).best

    before = Formula(tree, DATA.names).predict(X)
    assert model.holdout.rmse == pytest.approx(np.sqrt(np.mean((before - DATA.y)[WITHHELD] ** 2)))
    a, b = np.linalg.lstsq(np.c_[X[:, 0] ** 2, X[:, 1]], DATA.y - 0.5)[0]
    assert model.formula.rounded(9) == f"{a:.9g}*x0**2 + {b:.9g}*x1 + 0.5"
    assert reported(tree, final=False).best.formula.tree == tree


def test_the_front_is_refitted_and_larger_formulas_must_earn_their_place():
    best = parameter(2.5) * x0**2 + parameter(0.3) * x1
    searched = Split(DATA, 40, 0).searched
    larger = fit_constants(best + parameter(1e-3) * call("sin", x0 * 90), searched)
    front = reported(fit_constants(best, searched), parameter(1) * x0, larger).front
    assert [model.size for model in front] == [3, 9]
    assert front[0].constants[0].value == pytest.approx(X[:, 0] @ DATA.y / (X[:, 0] @ X[:, 0]))


def test_the_linear_fit_joins_the_front_below_a_larger_choice():
    found = reported(parameter(2.5) * x0**2 + parameter(0.3) * x1 + parameter(0))
    assert [model.size for model in found.front] == [9, 11]
    assert found.front[0].scores.rmse == pytest.approx(found.baseline.scores.rmse)


def test_an_exact_formula_keeps_its_round_constants():
    data = replace(DATA, y=3 * X[:, 0] / 7 + 0.1)
    tree = parameter(3 / 7) * x0 + parameter(0.1)
    assert reported(tree, data=data).best.formula.tree == tree


def test_a_refit_brings_in_no_pole():
    x = np.r_[np.linspace(1, 1.9, 100), np.linspace(2.1, 3, 100)]
    data = Data.of(x[:, None], 1 / ((x - 2) ** 2 - 0.002))
    tree = constant(1) / ((x0 - 2) ** 2 + parameter(0.001))
    assert reported(tree, data=data).best.formula.tree == tree


def test_a_choice_that_is_undefined_at_a_withheld_row_gives_way():
    pole = parameter(1) / (x0 - X[WITHHELD][0, 0]) + call("exp", x0)
    line = parameter(5) * x0
    for others, size in [([line], 3), ([], 1)]:
        found = reported(pole, *others)
        assert found.best.size == size
        assert "undefined" in found.reason
        assert all(np.isfinite(model.formula.predict(X)).all() for model in found.front)


def test_the_baseline_is_weighted_least_squares_at_any_scale():
    weights = RNG.uniform(1, 5, 200)
    design, root = np.c_[X, np.ones(200)], np.sqrt(weights)

    def rmse(fitted, scored):
        line = np.linalg.lstsq((design * root[:, None])[fitted], (DATA.y * root)[fitted])[0]
        return np.sqrt(np.average(((design @ line - DATA.y) ** 2)[scored], weights=weights[scored]))

    data = Data.of(np.c_[X * [1e-30, 1] + [0, 1e6], np.ones(200)], DATA.y, weights=weights)
    baseline = reported(x0, data=data).baseline
    assert baseline.scores.rmse == pytest.approx(rmse(slice(None), slice(None)))
    assert baseline.holdout.rmse == pytest.approx(rmse(~WITHHELD, WITHHELD))


@pytest.mark.parametrize("count", [0, 40])
def test_a_large_table_is_searched_on_a_sample_and_refitted_whole(count, monkeypatch):
    monkeypatch.setattr("lexfit.evidence.holdout.MOST_SEARCHED", 50)
    split, tree = Split(DATA, count, 0), parameter(2) * x0**2 + parameter(1) * x1

    best = Reporter(split, Spec.checked("tir")).report(Findings(tree, ""), final=True).best

    assert split.searched.rows == 50
    assert (split.searched.box == DATA.box).all()
    assert not (count and np.isin(split.searched.y, DATA.y[WITHHELD]).any())
    assert best.scores.rmse == pytest.approx(
        DATA.rmse(evaluate(fit_constants(tree, DATA), DATA.columns))
    )


@every_method
def test_a_formula_is_called_exact_only_if_the_withheld_rows_agree(method):
    spec, y = Spec.checked(method), X[:, 0] * X[:, 1]
    spoiled = y + (np.arange(200) == WITHHELD.argmax())

    assert "not every row" not in search_locally(Data.of(X, y), spec).report.reason
    assert "not every row" in search_locally(Data.of(X, spoiled), spec).report.reason
