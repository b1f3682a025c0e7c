import numpy as np
import pytest

from lexfit.data import Data
from lexfit.formula.formula import Formula
from lexfit.formula.intervals import bounds
from lexfit.search.tir.finishing import findings_of
from tests.tir import twin
from tests.tir.running import CONFIGURATIONS, fit, formula, inputs, noisy_table, search_of

pytestmark = pytest.mark.filterwarnings("error")

NAMES = ("x0", "x1", "x2")


@pytest.mark.parametrize(
    ("law", "scale"),
    [
        ("2.5*x0**2 - 0.7*x0 + 4", 1),
        ("x0*x1 + 2*sin(x2)", 1),
        ("(x0 + x1)/(x2 + 1)", 1),
        ("3*exp(-x0*x1/x2)", 1),
        ("2*x0**1.7/x1**0.3", 1),
        ("6.674e-11*x0*x1/x2**2", 1e24),
        ("x0*x1 + x2**2", 1e-34),
        ("1e+200*x0*x1", 1),
        ("1e-200*x0/x1", 1),
        ("x0*x1 + 1000000000", 1),
    ],
)
def test_an_exact_law_is_printed_as_written_and_ends_the_search(law, scale):
    X = inputs() * scale
    outcome = fit(X, Formula.parse(law, NAMES).predict(X), work=10**6)
    assert str(outcome.report.best.formula) == law
    assert outcome.work < 200_000


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_every_configuration_leaves_no_junk_on_an_exact_law(method, preset):
    X = inputs()
    y = X[:, 0] * X[:, 1] + 2 * np.sin(X[:, 2])
    settings = {"preset": preset, "population_size": 200}
    assert formula(X, y, method=method, **settings) == "x0*x1 + 2*sin(x2)"


def test_fractions_inside_a_ratio_are_cleared():
    X = inputs()
    space = search_of(Data.of(X, X[:, 0] / (X[:, 1] + 1))).method.space
    p, q = [("identity", {0: 1, 1: -1})], [("identity", {1: -1})]
    front = space.fitter.scored(twin.encode(twin.Individual("identity", p, q), space))
    assert str(Formula(findings_of(front, space, final=True).best, NAMES)) == "x0/(x1 + 1)"


def test_an_input_may_have_a_large_offset():
    X = inputs() + 1e9
    assert formula(X, 3 * (X[:, 0] - 1e9)) == "3*x0 - 3000000000"


def test_a_root_may_reach_the_edge_of_its_domain():
    X = inputs(low=-2)
    assert formula(X, np.hypot(X[:, 0], X[:, 1])) == "sqrt(x0**2 + x1**2)"


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_tables_with_nothing_to_find_give_a_constant_at_once(method, preset):
    for X, y, expected in [
        (inputs(), np.full(200, 0.1), "0.1"),
        (inputs(), np.zeros(200), "0"),
        (inputs(1), np.array([7.0]), "7"),
        (np.ones((9, 2)), np.arange(9.0), "4"),
    ]:
        outcome = fit(X, y, method, preset=preset)
        assert (str(outcome.report.best.formula), outcome.work) == (expected, 0)


def test_six_rows_of_500_inputs_give_the_law_or_else_a_constant():
    X = inputs(6, 500)
    assert formula(X, 3 * X[:, 77]) == "3*x77"
    assert fit(X, np.random.default_rng(1).normal(size=6), work=30_000).report.best.size == 1


def test_noise_adds_no_terms():
    X, noise = inputs(), np.random.default_rng(1).normal(0, 0.02, 200)
    assert fit(X, noise, work=30_000).report.best.size == 1
    best = fit(X, 2 * X[:, 0] / X[:, 1] + noise, work=30_000).report.best
    assert best.formula.rounded(2) == "2*x0/x1"


def test_rows_of_no_weight_do_not_bend_the_fit():
    X, weights = inputs(), np.r_[np.full(50, 1e-30), np.ones(150)]
    y = 3 * X[:, 0] * X[:, 1] + 40 * (weights < 1)
    assert formula(X, y, weights=weights) == "3*x0*x1"


@pytest.mark.parametrize("refine", [False, True])
def test_a_sampled_search_is_refitted_on_every_row(refine):
    X = inputs(5000, 1)
    y = 2 * X[:, 0] + 5 + np.random.default_rng(1).normal(0, 0.1, 5000)
    linear = {"outer_functions": ["identity"], "transformations": ["identity"], "max_terms": 1}
    report = fit(X, y, work=2000, max_rows=100, refine=refine, **linear).report
    assert report.traits["rows_searched"] == 100
    assert report.best.formula.predict(X) == pytest.approx(
        np.polyval(np.polyfit(X[:, 0], y, 1), X[:, 0]), rel=1e-10
    )


def test_every_reported_formula_holds_on_a_stated_domain():
    X = inputs()
    report = fit(X, np.log(X[:, 0]) / X[:, 1], work=20_000, domains={"x0": [-1, 5]}).report
    box = np.array([[-1, 5], [X[:, 1].min(), X[:, 1].max()], [X[:, 2].min(), X[:, 2].max()]])
    assert report.best.scores.r2 > 0.99
    assert all(bounds(model.formula.tree, box) for model in report.front)


def test_an_outlier_gets_no_term_of_its_own():
    X = inputs(200, 2, high=100)
    X[0, 1] = 115
    y = X[:, 0] + np.random.default_rng(1).normal(0, 1, 200) + 30 * (X[:, 1] > 100)
    predicted = fit(X, y, work=30_000).report.best.formula.predict([[50, 130]])
    assert abs(predicted[0]) < 1000


@pytest.mark.parametrize(
    ("rule", "rows", "columns", "applies"),
    [
        ("samples", 100, 9, True),
        ("samples", 101, 1, False),
        ("dim", 500, 6, True),
        ("dim", 10, 7, False),
        ("points", 100, 10, True),
        ("points", 101, 10, False),
        (None, 10, 1, False),
    ],
)
def test_the_small_data_rules(rule, rows, columns, applies):
    X = inputs(rows, columns)
    space = search_of(Data.of(X, X[:, 0]), small_data_rule=rule).method.space
    assert space.penalty == (0.01 if applies else 0)


def test_the_penalty_and_the_select_variant_shorten_the_formula():
    data = noisy_table(100)

    def report(**settings):
        settings |= {"preset": "paper", "population_size": 100, "exponent_ranges": [(-2, 2)]}
        return fit(data.columns.T, data.y, work=20_000, **settings).report

    plain, selected = report(), report(selection="nsga2", choice="select")
    assert report(small_data_rule="points").best.size < plain.best.size / 2
    assert selected.best.size < selected.front[-1].size
    assert selected.best.scores.r2 > 0.93 * selected.front[-1].scores.r2


@pytest.mark.parametrize(
    ("function", "powers", "written"),
    [
        ("sqrt", {0: 2}, "x0"),
        ("sqrt", {0: 2, 1: -4, 2: 2}, "x0*sqrt(x2**2)/x1**2"),
        ("sqrt", {0: 1, 2: 4}, "sqrt(x0)*x2**2"),
        ("sqrt_abs", {0: 2, 1: 1}, "x0*sqrt(x1)"),
        ("sqrt_abs", {0: 1, 2: 1}, "sqrt(x0*abs(x2))"),
        ("abs", {0: 1, 2: 2}, "x0*x2**2"),
    ],
)
def test_a_root_or_an_absolute_value_covers_only_what_needs_it(function, powers, written):
    X = inputs() - [0, 0, 2]  # Only the last takes both signs.
    data = Data.of(X, Formula.parse(written, NAMES).predict(X))
    space = search_of(data, "itea", transformations=[function]).method.space
    individual = twin.Individual("identity", [(function, powers)], [])
    front = space.fitter.scored(twin.encode(individual, space))
    assert str(Formula(findings_of(front, space, final=True).best, NAMES)) == written


@pytest.mark.parametrize(
    "law", ["1e-250*sqrt(x0**2 + x1**2)", "2.5e-250*x0**2 - 7e-251*x0", "3e+250*x0/x1"]
)
def test_the_targets_scale_hides_no_law(law):
    X = inputs(low=-2 if "sqrt" in law else 1)
    assert formula(X, Formula.parse(law, NAMES).predict(X)) == law


def test_a_tiny_target_is_not_wrapped_in_a_function_that_changes_nothing():
    X = inputs()
    assert search_of(Data.of(X, 1e-20 * X[:, 0])).method.space.outers == ("identity", "sqrt", "exp")
