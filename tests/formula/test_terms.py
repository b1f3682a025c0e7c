import numpy as np
import pytest

from lexfit import Formula
from lexfit.formula.evaluation import evaluate
from lexfit.formula.terms import TooLargeToExpand, terms_of
from lexfit.formula.writing import tree_of
from tests.trees import random_trees

NAMES = ("x", "y", "z")


def rewritten(text, **options):
    return str(Formula(tree_of(terms_of(Formula.parse(text, NAMES).tree, **options)), NAMES))


@pytest.mark.parametrize("expand", [False, True])
def test_rewriting_keeps_a_formulas_values(expand):
    columns = np.random.default_rng(0).uniform(-2, 3, (3, 30))
    compared = 0
    for tree in random_trees(1500, depth=3):
        before = evaluate(tree, columns)
        nearby = evaluate(tree, columns * (1 + 1e-13))
        with np.errstate(all="ignore"):
            steady = np.abs(nearby - before) <= 1e-9 * np.abs(before)
        after = evaluate(tree_of(terms_of(tree, expand=expand)), columns)
        np.testing.assert_allclose(after[steady], before[steady], 1e-7, 1e-9, err_msg=str(tree))
        compared += steady.sum()
    assert compared > 20_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x + x*x + x - y + y", "x**2 + 2*x"),
        ("x*y*(1 - y*y/(z*z))**-0.5", "x*y/sqrt(1 - y**2/z**2)"),
        ("0.25*x/pi/y", "x/(4*pi*y)"),
        ("0 - x*x", "-x**2"),
        ("cos(-x) + sin(-y)", "cos(x) - sin(y)"),
        ("x**(y + 1)", "x**(y + 1)"),
        ("(x + y)/(y + x)", "1"),
        ("x - x", "0"),
    ],
)
def test_a_formula_is_written_as_a_person_would(text, expected):
    assert rewritten(text) == expected


def test_expansion_multiplies_out_within_a_limit():
    assert rewritten("(x + y)*(x - y) + (x + y)/(x + y)", expand=True) == "x**2 - y**2 + 1"
    with pytest.raises(TooLargeToExpand):
        rewritten("(x + y + z + sin(x) + 1)**12", expand=True)
