"""Where a formula is defined, and which way it goes."""

import numpy as np
import pytest

from lexfit import Formula
from lexfit.evidence.behaviour import behaviour_of, derivative
from lexfit.formula.evaluation import evaluate
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import call, variable
from tests.trees import random_trees


def behaviour(text, *box):
    return behaviour_of(Formula.parse(text, ["x", "z"][: len(box)]), np.array(box, float))


@pytest.mark.parametrize("name", OPERATORS)
def test_derivatives_are_slopes(name):
    tree = call(name, *[variable(0) * variable(0), variable(0) + 1][: OPERATORS[name].arity])
    x = np.array([[0.3, 0.8]])
    rise = (evaluate(tree, x + 1e-6) - evaluate(tree, x - 1e-6)) / 2e-6
    np.testing.assert_allclose(evaluate(derivative(tree, 0), x), rise, rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "box", "trend", "domain"),
    [
        ("3*x + 1", (-1, 1), "rises", (None, None)),
        ("sqrt(x)", (0, 4), "rises", (0, None)),
        ("x**3", (-1, 2), "rises", (None, None)),
        ("x/(1 + x)", (0, 9), "rises", (-1, None)),
        ("-log(x)", (1e-30, 2e-30), "falls", (0, None)),
        ("acos(x/5)", (1, 2), "falls", (-5, 5)),
        ("1/(7 - x)", (1, 2), "rises", (None, 7)),
        ("x**2", (-1, 2), "both", (None, None)),
        ("1/x", (-1, 2), "unproven", None),
    ],
)
def test_trends_and_domains(text, box, trend, domain):
    found = behaviour(text, box)
    assert (found.defined, found.inputs[0].trend) == (domain is not None, trend)
    assert found.inputs[0].domain == (
        domain and tuple(end and pytest.approx(end) for end in domain)
    )


def test_a_trend_must_hold_whatever_the_other_inputs_are():
    assert [one.trend for one in behaviour("x*z", (1, 2), (-1, 1)).inputs] == ["both", "rises"]


def test_what_is_proven_holds_at_random_points():
    rng, names, proven = np.random.default_rng(0), ("a", "b", "c"), 0
    box = np.array([[0.5, 2], [-1, 1], [-3, -2]])
    for tree in random_trees(150):
        formula = Formula(tree, names)
        for one in behaviour_of(formula, box).inputs:
            column = names.index(one.name)
            X = np.tile(rng.uniform(*box.T), (50, 1))
            if sign := {"rises": 1, "falls": -1}.get(one.trend):
                X[:, column] = np.linspace(*one.range)
                values = formula.predict(X)
                assert not (sign * np.diff(values) < -1e-9 * np.abs(values[1:])).any(), formula
                proven += 1
            if one.domain and None not in one.domain:
                X[:, column] = np.linspace(*one.domain, 52)[1:-1]
                assert not np.isnan(evaluate(tree, X.T)).any(), formula
    assert proven > 30
