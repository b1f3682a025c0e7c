"""What MGP finds."""

import numpy as np
import pytest

from benchmarks.harness.nguyen import PROBLEMS
from lexfit import Formula
from lexfit.data import Data
from lexfit.formula.intervals import bounds
from lexfit.formula.tree import parameters_of
from lexfit.search.local import search_locally
from lexfit.search.mgp.simplify import simplify
from lexfit.search.spec import Spec
from tests.mgp.runs import WIDE

LINE = np.linspace(-5, 5, 100)


def best(X, y, seed=0, weights=None, **settings):
    data = Data.of(np.reshape(X, (len(y), -1)), y, weights=weights)
    return search_locally(data, Spec.checked("mgp", seed=seed, settings=settings)).report.best


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_nguyen_problems_are_recovered_without_coefficients(name, preset):
    problem = PROBLEMS[name]
    lexicon = {} if problem.solvable else {"lexicon": WIDE}
    X, y = problem.training(100 if problem.inputs == 1 else 15)
    formula = best(X, y, preset=preset, **lexicon).formula

    beyond = np.random.default_rng(0).uniform(5, 10, (50, problem.inputs))
    assert formula.predict(beyond) == pytest.approx(problem.truth(beyond))
    assert not parameters_of(formula.tree)


def test_both_paths_recover_a_mixed_formula():
    y = LINE**2 + np.sin(LINE)
    assert str(best(LINE, y, fit_coefficients=False).formula) == "x0**2 + sin(x0)"
    assert best(LINE, y, preset="paper").scores.rmse > 0.1


def test_coefficients_are_fitted_by_default_and_not_by_the_presets():
    y = 2.5 * LINE**2 - 0.7 * LINE + 4
    assert str(best(LINE, y).formula) == "2.5*x0**2 - 0.7*x0 + 4"
    assert not parameters_of(best(LINE, y, preset="paper").formula.tree)


@pytest.mark.parametrize("unit", [1e-100, 1e-17, 1e12, 1e100])
def test_an_exact_law_is_found_in_any_units(unit):
    X = np.random.default_rng(1).uniform(1, 3, (60, 2)) * unit
    y = X[:, 0] * X[:, 1] + X[:, 1] ** 2
    assert str(best(X, y, preset="paper").formula) == "x0*x1 + x1**2"


@pytest.mark.parametrize(("scale", "offset"), [(1e-34, 0), (1e24, 0), (1e-200, 0), (1, 1e9)])
def test_a_target_on_another_scale_than_its_inputs_is_fitted(scale, offset):
    y = scale * (LINE**2 + 3 * LINE) + offset
    model = best(LINE, y)
    assert model.scores.r2 > 1 - 1e-10
    assert model.size <= 11


@pytest.mark.parametrize("value", [0.0, 1.0, -6.6e-34])
def test_a_constant_target_gives_that_constant(value):
    formula = best(LINE, np.full(100, value)).formula
    assert (formula.size, formula.tree.value) == (1, value)


def test_constant_inputs_give_the_mean():
    assert best(np.ones(100), LINE + 7).formula.predict([[1.0]]) == pytest.approx([7])


def test_rows_count_by_their_weights():
    y, weights = LINE**3 + LINE, np.ones(100)
    y[::3], weights[::3] = LINE[::3] ** 2, 1e-30
    assert str(best(LINE, y, weights=weights, preset="paper").formula) == "x0**3 + x0"


def test_a_large_table_is_searched_on_a_sample_and_fitted_on_every_row():
    rng = np.random.default_rng(2)
    x = rng.uniform(-3, 3, 20_000)
    y = 1.7 * x**2 + rng.normal(0, 0.5, len(x))
    (slope,) = parameters_of(best(x, y, max_rows=300).formula.tree)
    assert slope.value == pytest.approx((x**2 @ y) / (x**2 @ x**2), rel=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_a_model_of_noisy_data_has_no_pole_and_predicts_new_rows(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(0, 1, (400, 4))
    truth = 3 * X[:, 0] - 0.5 * X[:, 1] * X[:, 2] + 10
    seen = slice(100)
    formula = best(X[seen], truth[seen] + rng.normal(0, 0.5, 100), seed).formula

    assert bounds(formula.tree, Data.of(X[seen], truth[seen]).box)
    assert np.std(formula.predict(X) - truth) < 0.5


@pytest.mark.parametrize("units", [(1e150, 1), (1e150, 1e-150), (1e20, 1e-20)])
def test_inputs_on_extreme_scales_give_a_model_better_than_the_mean(units):
    X = np.random.default_rng(3).normal(3, 1, (200, 2)).round() + 0.5
    assert best(X * units, 1e250 * np.exp(X[:, 0])).scores.r2 > 0.5


@pytest.mark.parametrize("rows", [2, 3, 5])
def test_a_handful_of_rows_gives_a_finite_model(rows):
    X = np.random.default_rng(rows).uniform(1, 2, (rows, 3))
    assert best(X, np.sqrt(X[:, 0]) + 0.1).scores.r2 > -1e-9


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(x + x)*(x + x*x) - x*x", "2*x**3 + x**2"),
        ("x*(x/x + x*x + x*x + x) - x", "2*x**3 + x**2"),
        ("2*x**3 + x**2 + sin(x)", "2*x**3 + x**2"),  # The fit is better without the sine.
    ],
)
def test_simplify_expands_and_prunes(text, expected):
    data = Data.of(LINE[:, None], 2 * LINE**3 + LINE**2)
    simple = simplify(Formula.parse(text, ["x"]).tree, data, data.spread, 200)
    assert str(Formula(simple, ("x",))) == expected


def test_simplify_leaves_a_product_whose_expansion_would_lose_its_digits():
    x = 1000 + LINE / 5
    tree = Formula.parse("(x - 1000)**8", ["x"]).tree
    data = Data.of(x[:, None], (x - 1000) ** 8)
    assert simplify(tree, data, data.spread, 200) == tree
