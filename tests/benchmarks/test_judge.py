import re

import numpy as np
import pytest

from benchmarks.harness import judge, symbolic
from benchmarks.harness.law import Law, draw, wider
from benchmarks.harness.laws_tuning import LAWS
from benchmarks.harness.printed import FUNCTIONS, Printed


def verdict(formula, truth, box=((1, 5),) * 3):
    rng = np.random.default_rng(0)
    X, fresh = draw(box, 1000, rng), draw(wider(box), 1000, rng)
    return judge.verdict(Printed(formula), Printed(truth), X, fresh)


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("0.0796*x0/x1**2", "x0/(4*pi*x1**2)"),
        ("x0*x1/(x0 + x1)", "1/(1/x0 + 1/x1)"),
        ("0.499*sin(2.001*x0)", "sin(x0)*cos(x0)"),
        ("cos(1.3*x0 - 1.57)", "sin(1.3*x0)"),
        ("exp(1.49*log(x0))", "x0*sqrt(x0)"),
        ("0.501 + 0.5*tanh(0.85*x0)", "1/(1 + exp(-1.7*x0))"),
        ("x0*abs(x1 - 3.01)", "sqrt(x0**2*(x1 - 3)**2)"),
        ("1.01*(x0 - 3.02)**2.0", "(x0 - 3)**2"),
        ("2e-9 + 1.01*((0.0314*x0)/((0.6285*x1)**2))", "x0/(4*pi*x1**2)"),
        ("6.6e-34*x0 + 1e-37", "6.626e-34*x0"),
        ("0.001 + 1.002*exp(-0.999*x0*x1*x2)", "exp(-x0*x1*x2)"),
    ],
)
def test_the_law_in_another_form_is_clean(formula, truth):
    assert verdict(formula, truth) == "clean"


@pytest.mark.parametrize("name", LAWS)
def test_a_law_with_an_offset_and_slightly_wrong_constants_is_clean(name):
    law, rng = LAWS[name], np.random.default_rng(0)
    offset = 1e-3 * Printed(law.formula)(draw(law.box, 100, rng)).std()
    wrong = re.sub(r"\d+\.\d+", lambda c: str(float(c[0]) * rng.normal(1, 0.003)), law.formula)
    assert verdict(f"1.01*({wrong}) + {offset}", law.formula, law.box) == "clean"


def test_a_refitted_whole_exponent_applies_to_negative_inputs():
    assert verdict("1.7*x0**2.003", "1.7*x0**2", box=((0, 1),)) == "clean"


def test_a_law_is_judged_only_on_its_own_domain():
    assert verdict("2*log(x0)", "log(x0**2)", box=((0.05, 5),)) == "clean"
    assert verdict("x0**0.5", "sqrt(x0)", box=((0, 1),)) == "clean"


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("x0*(1.0 + 0.5*(x1/30)**2)", "x0/sqrt(1 - (x1/30)**2)"),
        ("1.0*tanh(0.1*x0)", "sin(0.1*x0)"),
        ("1.0*x0*x1", "x0*x1 + 1e-5*x2"),
        ("2*x0", "2.001*x0"),
        ("x0*x1", "3.7*x0*x1"),
        ("1.0*x0*x2", "x0*x1"),
        ("1.0*abs(x0 - 1.0)", "x0 - 1"),
        ("1.0*log(-x0)", "log(x0)"),
        ("3.0", "x0"),
    ],
)
def test_a_near_miss_is_missed(formula, truth):
    assert verdict(formula, truth) == "missed"


def test_bloat_is_found_but_not_clean():
    at_the_limit = "x0*x1 + 0.01*x2 + 0.01*sin(x0) + 0.1"
    assert symbolic.size(Printed(at_the_limit)) == 2 * 3 + 6
    assert verdict(at_the_limit, "x0*x1") == "clean"
    assert verdict(f"1.01*{at_the_limit}", "x0*x1") == "found"


@pytest.mark.parametrize(
    "text", ["print(1)", "x0.real", "x0 ^ 2", "sin(x0, x1)", "y", "'1'", "True", "1j", "x0 +", ""]
)
def test_text_that_is_not_a_formula_is_refused(text):
    with pytest.raises(ValueError, match="formula"):
        Printed(text)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_values_and_slopes_agree_with_sympy_and_finite_differences(function):
    formula = Printed(f"-{function}(0.3*x0 + 0.1)/(1.5 - x0/pi) + (1.2*x0)**0.7")
    X = np.array([[0.4], [1.3]])
    expected = [float(symbolic.tree(formula).subs("x0", x)) for x in X[:, 0]]
    assert formula(X) == pytest.approx(expected)
    at = formula.decimals
    slopes = [(formula(X, at + h) - formula(X, at - h)) / 2e-6 for h in 1e-6 * np.eye(len(at))]
    assert formula.jacobian(X, at) == pytest.approx(np.column_stack(slopes), abs=1e-7)


def test_one_undefined_prediction_spoils_the_score():
    y = np.array([1.0, 2.0, 3.0])
    assert judge.r_squared(np.array([1.0, 2.0, 4.0]), y) == pytest.approx(0.5)
    assert judge.r_squared(np.array([1.0, 2.0, np.nan]), y) == -np.inf


@pytest.mark.parametrize(
    ("formula", "truth", "accepted"),
    [
        ("0.0795775*x0/x1**2 + 0.00002", "x0/(4*pi*x1**2)", True),
        ("x0*x1", "3*x0*x1", True),
        ("x0*x1 + 3", "x0*x1", True),
        ("x0*x1/(x0 + x1)", "1/(1/x0 + 1/x1)", True),
        ("sin(1.0002*x0)", "sin(x0)", True),
        ("sin(1.02*x0)", "sin(x0)", False),
        ("2*x0*x1 + 3", "x0*x1", False),
        ("0.00001*x0", "x0", False),
    ],
)
def test_srbench_allows_a_constant_difference_or_ratio(formula, truth, accepted):
    assert symbolic.srbench_accepts(formula, truth) == accepted


def test_names_become_columns_without_touching_numbers_or_each_other():
    law = Law.named("2e5*exp(e)*x1 + x0", "x1:0:1; e:1:2; x0:2:3")
    assert law == Law("2e5*exp(x1)*x0 + x2", ((0, 1), (1, 2), (2, 3)))
