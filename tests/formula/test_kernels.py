import numpy as np
import pytest

from lexfit import Formula, InputError
from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.intervals import bounds, input_box
from lexfit.formula.operators import OPERATORS
from lexfit.formula.program import PARAMETER, program_of, trace
from lexfit.formula.tree import call, parameter, parameters_of, variable, with_parameters
from tests.trees import random_trees


def traced(tree, columns):
    return trace(program_of(tree), columns, np.ones(columns.shape[1]))


@pytest.mark.parametrize("name", OPERATORS)
def test_each_compiled_operator_matches_numpy(name):
    rng = np.random.default_rng(0)
    wide = rng.choice([-1, 1], 3000) * 10 ** rng.uniform(-12, 12, 3000)
    edges = [0.0, 1.0, -1.0, 5e-324, 1e-310, 709.7, -745.0, np.inf, -np.inf, np.nan]
    a = np.concatenate([wide, rng.uniform(-9, 9, 3000), edges[: 7 if name == "pow" else None]])
    columns = np.stack([a, np.round(rng.uniform(-4, 4, len(a)) * 4) / 4])
    tree = call(name, *[variable(0), variable(1)][: OPERATORS[name].arity])
    tolerance = 1e-12 if name == "pow" else 2e-15
    np.testing.assert_allclose(traced(tree, columns).value[-1], evaluate(tree, columns), tolerance)


def test_derivatives_match_finite_differences():
    columns = np.random.default_rng(1).uniform(0.2, 1.5, (3, 20))
    compared = 0
    for tree in random_trees(600, depth=3):
        start = np.array([node.value for node in parameters_of(tree)])
        slopes = traced(tree, columns).slope[program_of(tree).codes == PARAMETER]
        for slope, nudge in zip(slopes, np.eye(len(start)), strict=True):

            def difference(h, tree=tree, start=start, nudge=nudge):
                up, down = (with_parameters(tree, start + s * h * nudge) for s in (1, -1))
                return (evaluate(up, columns) - evaluate(down, columns)) / (2 * h)

            with np.errstate(all="ignore"):
                fine = difference(1e-6)
                settled = np.abs(fine - difference(2e-6)) < 1e-7 * np.abs(fine)
            np.testing.assert_allclose(slope[settled], fine[settled], rtol=1e-4)
            compared += settled.sum()
    assert compared > 4000


def test_a_named_parameter_has_one_slope_however_often_it_occurs():
    k, columns = parameter(2.0, "k"), np.array([[1.0, 3.0]])
    tree = k * k * variable(0)
    slopes = traced(tree, columns).slope[program_of(tree).codes == PARAMETER]
    np.testing.assert_array_equal(slopes, [[4.0, 12.0]])


def test_an_interval_holds_every_sampled_value():
    rng = np.random.default_rng(2)
    bounded = 0
    for tree in random_trees(2000):
        box = np.sort(rng.normal(1, 1.5, (3, 2)) * 10.0 ** rng.integers(-1, 2), axis=1)
        inside = rng.uniform(box[:, :1], box[:, 1:], (3, 100))
        corners = np.take_along_axis(box, rng.integers(2, size=(3, 20)), axis=1)
        if interval := bounds(tree, box):
            values = evaluate(tree, np.hstack([inside, corners]))
            assert interval[0] <= values.min() and values.max() <= interval[1], tree
            bounded += 1
    assert bounded > 600


@pytest.mark.parametrize(
    ("text", "defined"),
    [
        ("1/(x*x - x + 1)", True),
        ("sqrt(1 - sin(x)**2)", True),
        ("(x + 3)**0.5", True),
        ("1/(x - 0.123)", False),
        ("log(x + 3)", False),
        ("tan(x)", False),
        ("x**1.5", False),
        ("exp(300*x)", False),
    ],
)
def test_poles_and_domains_are_told_from_wide_bounds(text, defined):
    assert (bounds(Formula.parse(text, ["x"]).tree, np.array([[-3.0, 3.0]])) is not None) == defined


def test_a_stated_domain_widens_the_box_and_must_hold_the_data():
    data = Data.of(np.array([[1.0, 5.0], [2.0, 6.0]]), np.zeros(2))
    np.testing.assert_array_equal(input_box(data, {"x0": (0, 9)}), [[0, 9], [5, 6]])
    for domains in ({"x0": (1.5, 9)}, {"z": (0, 1)}):
        with pytest.raises(InputError, match="domains"):
            input_box(data, domains)
