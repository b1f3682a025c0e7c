import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import sympy

from lexfit import Formula, InputError
from lexfit.formula.operators import FUNCTIONS, OPERATORS
from lexfit.formula.tree import columns_of, constant, parameter, variable
from tests.trees import random_trees

NAMES = ("a", "b", "c")
X = np.random.default_rng(0).uniform(-2, 3, (50, 3))
HOSTILE = [
    "I",
    "lambda",
    "T (°C)",
    "flow rate",
    "flow_rate",
    "µ",
    "μ",
    "sin",
    "pi",
    'a"b\\',
    "x\ny",
]


def test_the_text_is_the_predictor_in_python():
    functions = {name: OPERATORS[name].ufunc for name in FUNCTIONS}
    for tree in random_trees(400):
        formula = Formula(tree, NAMES)
        # Python's own floats raise, or turn complex, where NumPy's give NaN.
        text = re.sub(r"\d[\d.]*(e[-+]\d+)?", r"float64(\g<0>)", str(formula))
        with np.errstate(all="ignore"):
            values = eval(
                text, {**functions, "float64": np.float64}, dict(zip(NAMES, X.T, strict=True))
            )
        expected = np.where(np.isfinite(values), values, np.nan)
        np.testing.assert_allclose(formula.predict(X), expected, rtol=1e-12)


def test_text_and_tokens_read_back_to_the_same_values():
    for tree in random_trees(400):
        formula = Formula(tree, NAMES)
        parsed = Formula.parse(str(formula), NAMES)
        np.testing.assert_array_equal(parsed.predict(X), formula.predict(X))
        assert Formula.from_tokens(json.loads(json.dumps(formula.to_tokens())), NAMES) == formula
        assert pickle.loads(pickle.dumps(formula)) == formula


@pytest.mark.parametrize("name", HOSTILE)
def test_any_column_name_stays_itself(name):
    formula = Formula(variable(HOSTILE.index(name)) * np.pi, tuple(HOSTILE))
    assert Formula.parse(str(formula), HOSTILE) == formula
    assert formula.sympy() == sympy.pi * sympy.Symbol(name)


def test_sympy_agrees_with_predict():
    for tree in random_trees(60, depth=3):
        formula = Formula(tree, NAMES)
        for row, value in zip(X[:2], formula.predict(X), strict=False):
            if np.isfinite(value):
                at_row = formula.sympy().subs(dict(zip(sympy.symbols(NAMES), row, strict=True)))
                if at_row.is_finite:
                    assert complex(at_row).real == pytest.approx(value, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "a.real",
        "a if b else c",
        "[a]",
        "a^2",
        "d",
        "1e999",
        "",
        "-" * 9999 + "a",
    ],
)
def test_only_arithmetic_is_parsed(text):
    with pytest.raises(InputError, match="formula"):
        Formula.parse(text, NAMES)


@pytest.mark.parametrize(
    "tokens", [[], ["add"], [["variable", 3]], [["constant", 1], ["constant", 1]], ["exec"], [None]]
)
def test_broken_tokens_are_refused(tokens):
    with pytest.raises(InputError):
        Formula.from_tokens(tokens, NAMES)


def test_predict_matches_columns_by_name_and_gives_nan_where_undefined():
    formula = Formula.parse("c/a", NAMES)
    frame = pd.DataFrame({"c": [6.0, 1.0], "a": [2.0, 0.0]})
    np.testing.assert_array_equal(formula.predict(frame), [3.0, np.nan])
    with pytest.raises(InputError, match="'c'"):
        formula.predict({"a": [1.0]})


def test_predict_gives_a_value_a_row_and_leaves_its_input_alone():
    before = X.copy()
    for tree in (constant(2), parameter(2) * 1, variable(0), -variable(0)):
        values = Formula(tree, NAMES).predict(X)
        assert values.shape == (50,)
        values[:] = 0
    np.testing.assert_array_equal(X, before)


def test_trees_of_any_depth_compare_and_hash():
    one, same, other = (
        sum([variable(0)] * 3000, start) for start in (parameter(1), parameter(1), constant(1))
    )
    assert one == same != other
    assert len({one, same, other}) == 2


def test_a_row_has_no_prediction_if_an_input_that_is_used_is_not_finite():
    rng = np.random.default_rng(1)
    spoiled = np.where(rng.random(X.shape) < 0.2, rng.choice([np.inf, -np.inf, np.nan], X.shape), X)
    for tree in random_trees(300):
        lacking = ~np.isfinite(spoiled[:, columns_of(tree)]).all(axis=1)
        assert np.isnan(Formula(tree, NAMES).predict(spoiled)[lacking]).all()
