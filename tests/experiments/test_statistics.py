"""Splits, recovery and statistics, against SciPy, scikit-learn and worked examples."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import HalvingGridSearchCV, train_test_split

from lexfit.data import Data
from lexfit.experiments.design import Protocol
from lexfit.experiments.recovery import Truth, form_of
from lexfit.experiments.sampling import Halving, split
from lexfit.experiments.statistics import bootstrap_interval, compare, median, ranks
from lexfit.formula.fitting import fit_constants
from lexfit.formula.formula import Formula
from lexfit.formula.tree import call, parameter, variable
from tests.trees import random_trees

a, b = variable(0), variable(1)


def numbered(rows):
    return Data.of(np.arange(rows)[:, None], np.arange(rows))


@pytest.mark.parametrize("rows", [5, 47, 100, 1001])
def test_the_split_is_the_one_that_srbench_makes(rows):
    train, test = train_test_split(range(rows), train_size=0.75, test_size=0.25, random_state=23654)
    ours = split(numbered(rows), Protocol(max_train_rows=60), 23654)
    assert (ours.train.y.tolist(), ours.test.y.tolist()) == (train[:60], test)


def test_noise_is_a_share_of_the_root_mean_square_and_spares_the_test_rows():
    rows = split(numbered(8000), Protocol(noise=0.1), 2**40)
    clean = rows.train.columns[0]
    assert np.std(rows.train.y - clean) == pytest.approx(0.1 * np.mean(clean**2) ** 0.5, rel=0.03)
    assert (rows.test.y == rows.test.columns[0]).all()


@pytest.mark.parametrize(("candidates", "factor"), [(2, 3), (6, 3), (10, 3), (7, 2)])
def test_halving_keeps_the_schedule_of_scikit_learn(candidates, factor):
    data, grid = numbered(360), {"constant": range(candidates)}
    theirs = HalvingGridSearchCV(DummyRegressor(), grid, factor=factor).fit(data.columns.T, data.y)
    halving, alive = Halving.of(candidates, Protocol(halving_factor=factor)), range(candidates)
    assert halving.rungs == theirs.n_iterations_
    for rung, rows in enumerate(theirs.n_resources_):
        folds = [halving.fold(data, 1, rung, fold) for fold in range(5)]
        tested = {row for fold in folds for row in fold.test.y}
        assert (len(alive), len(tested)) == (theirs.n_candidates_[rung], rows)
        assert all(set(fold.train.y) == tested - set(fold.test.y) for fold in folds)
        alive = halving.survivors(dict.fromkeys(alive, -np.inf))


@pytest.mark.parametrize("scale", [1e-30, 1.0, 1e20])
def test_recovery_forgives_noise_in_constants_and_nothing_else(scale):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 3, (300, 2))
    y = scale * (2.5 * X[:, 0] * np.exp(-0.7 * X[:, 1]) + rng.normal(0, 0.02, 300))
    data = Data.of(X, y, ("a", "b"))
    truth = Truth(f"{2.5 * scale}*a*exp(-0.7*b)", data)
    law = parameter(scale) * a / call("exp", parameter(1) * b)

    def recovers(tree):
        return truth.is_recovered_by(fit_constants(tree, data), data)

    assert recovers(law)
    assert not recovers(law + parameter(scale / 100) * call("sin", a))
    assert not recovers(a * sum((parameter(scale) * b**n for n in range(1, 6)), parameter(scale)))
    assert not recovers(call("log", -a))


def test_a_formula_that_holds_only_on_the_data_is_not_recovered():
    x = np.linspace(1, 3, 50)
    data = Data.of(x[:, None], 3 - x, ("a",))
    assert not Truth("3 - a", data).is_recovered_by(call("abs", a - 3), data)


def test_one_formula_has_one_form_however_it_is_written():
    def form(text):
        return form_of(Formula.parse(text, ["a", "b"]))

    assert form("a*(b + 1.50001*a) - b") == form("-b + 1.49999*a**2 + b*a")
    assert form("51*a**1.02/50") == "1.02*a**1.02" != form("1.03*a**1.02")
    assert form_of(Formula(parameter(1.00001) * a + parameter(0.50001), ("a",))) == form("a + 1/2")


def test_every_formula_has_a_form_and_can_be_judged():
    X = np.random.default_rng(0).uniform(-1, 3, (30, 3))
    data = Data.of(X, X[:, 0])
    truth, big = Truth("x0*x1 + 0.123", data), parameter(1e300)
    edges = [big * big * a, a / parameter(0), call("exp", big), a**big, parameter(1.797e308) * a]
    for tree in [*edges, (a + big) ** 12, parameter(5e-324) * a, *random_trees(400, depth=5)]:
        assert form_of(Formula(tree, data.names))
        assert not truth.is_recovered_by(tree, data)


def test_friedman_and_nemenyi_match_a_worked_example():
    scores = np.array([[0.9, 0.8, 0.1], [0.5, 0.6, -5e13], [0.7, 0.2, -np.inf], [0.3, 0.2, 0.1]])
    ranked = ranks(np.vstack([scores, [1, 1, np.nan]]))
    comparison = compare(ranked)
    assert ranked.mean(axis=0).tolist() == [1.25, 1.75, 3]
    assert comparison.statistic == pytest.approx(6.5)  # 12*4/(3*4) * (1.25² + 1.75² + 3² - 12)
    assert comparison.p_value == pytest.approx(np.exp(-6.5 / 2))
    assert comparison.critical_difference == pytest.approx(2.343 * 0.5**0.5, abs=1e-3)
    assert compare(ranks(scores[:, :2])).statistic == pytest.approx(1)  # 3 wins and a loss
    assert compare(ranks(np.full((4, 3), -np.inf))).p_value == 1


def test_the_interval_covers_the_true_median_about_as_often_as_it_says():
    samples = np.random.default_rng(0).normal(size=(100, 41))
    covered = sum(low <= 0 <= high for low, high in map(bootstrap_interval, samples))
    assert 89 <= covered < 100


def test_extreme_scores_give_no_nan():
    values = np.array([[-np.inf, -1.7e308, np.nan], [1, -1.7e308, np.nan], [np.nan] * 3])
    np.testing.assert_equal(median(values), [-np.inf, -1.7e308, np.nan])
    assert bootstrap_interval(np.array([-np.inf, -np.inf, 0.5, 0.5])) == (-np.inf, 0.5)
