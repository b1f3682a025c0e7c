import numpy as np
import pytest
import sympy

from lexfit import Formula
from tests.exports import cases
from tests.exports.cases import HOSTILE, NAMES, ROWS, all_steps_in_range

CONSTANT_TOWERS = [
    "9**9**9**9",
    "9.5**9.5**9.5**9.5**9.5",
    "(" * 8 + "9" + "**64)" * 8,
    "exp(exp(exp(exp(exp(10)))))",
    "sin(exp(1e300))",
    "exp(999999*999999*log(9))",
    "(1 + 1/999999)**999999",
    "12**(999982/999983)",
    "sqrt(" + "*".join(["999983"] * 300) + " + 1)",
    "2**-9**9**9",
]
HIDDEN_TOWERS = [
    *(tower.replace("9", "(a - a + 9)") for tower in ["9**9**9**9", "exp(exp(exp(exp(9))))"]),
    "9.5**9.5**9.5**9.5**(a/a + 8.5)",
    "(" * 8 + "9*a" + "**64)" * 8,
    "(" * 8 + "(9*a)" + "**64)" * 8,
    "(12*a)**(999982/(a - a + 999983))",
    "exp(log(9*a)*999999*999999)",
]


def built_by_source(formula, target="y"):
    module = {}
    exec(formula.export("sympy", target).encode(), module)
    return module["expression"]


def test_the_source_builds_the_expression():
    for formula in cases.formulas(150):
        expression = built_by_source(formula)
        assert isinstance(expression, sympy.Basic)
        assert expression == formula.sympy(), formula


def test_the_expression_equals_predict_where_every_step_is_defined():
    rows = ROWS[6:11]
    for formula in cases.formulas(60):
        defined = rows[all_steps_in_range(formula, rows)]
        expression = built_by_source(formula)
        for row, value in zip(defined, formula.predict(defined), strict=True):
            at_row = dict(zip(sympy.symbols(NAMES), map(sympy.Float, row), strict=True))
            assert float(expression.xreplace(at_row)) == pytest.approx(value, rel=1e-9), formula


def test_a_law_keeps_its_exact_numbers():
    a, b = sympy.symbols("a b")
    law = Formula.parse("4*pi**2/3*a**1.5 + b/sqrt(2*pi)", NAMES).sympy()
    assert law == 4 * sympy.pi**2 / 3 * a ** sympy.Rational(3, 2) + b / sympy.sqrt(2 * sympy.pi)


def test_symbols_carry_hostile_names_exactly():
    formula, _ = cases.weighted_sum(HOSTILE)
    expression = built_by_source(formula)
    assert {symbol.name for symbol in expression.free_symbols} == set(HOSTILE)
    assert expression == formula.sympy()
    for target in HOSTILE:
        assert built_by_source(Formula.parse("a", NAMES), target) == sympy.Symbol("a")


@pytest.mark.timeout(60)
@pytest.mark.parametrize("tower", CONSTANT_TOWERS, ids=lambda text: text[:30])
def test_a_constant_tower_has_the_value_that_predict_gives_it(tower):
    formula = Formula.parse(tower, NAMES)
    for expression in (formula.sympy(), built_by_source(formula)):
        value = float(expression) if expression.is_finite else np.nan
        np.testing.assert_equal(value, formula.predict(ROWS)[0])


@pytest.mark.timeout(60)
@pytest.mark.parametrize("tower", HIDDEN_TOWERS, ids=lambda text: text[:30])
def test_a_tower_that_hides_behind_an_input_is_not_worked_out_either(tower):
    assert len(str(Formula.parse(tower, NAMES).sympy())) < 200
