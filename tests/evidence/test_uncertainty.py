"""Typed formulas, the errors of their constants, and prediction intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import curve_fit

from lexfit import InputError
from tests.estimators.brief import estimator, typed

RNG = np.random.default_rng(0)
x = RNG.uniform(1, 5, 80)
BARS = RNG.uniform(0.1, 0.5, 80)
y = 1 + 2 * x**1.5 + RNG.normal(0, BARS)
X = pd.DataFrame({"x": x})


def law(x, a, b, c):
    return a + b * x**c


@pytest.mark.parametrize(
    ("given", "sigma", "absolute"),
    [
        ({}, None, False),
        ({"sample_weight": 1e9 / BARS**2}, BARS, False),
        ({"error_bars": 3 * BARS}, 3 * BARS, True),
        ({"error_bars": BARS / 3}, BARS / 3, False),  # The residuals show that they are too small.
    ],
)
def test_constants_and_their_errors_are_scipys(given, sigma, absolute):
    model = typed("a + b*x**c").fit(X, y, **given).model_
    values, covariance = curve_fit(law, x, y, [1, 2, 1.5], sigma, absolute)

    names, found, errors = zip(*model.constants, strict=True)
    assert names == ("a", "b", "c")
    np.testing.assert_allclose([found, errors], [values, np.sqrt(np.diag(covariance))], rtol=1e-4)
    if "error_bars" in given:
        chi_square = np.sum(((y - law(x, *values)) / sigma) ** 2)
        assert model.reduced_chi_square == pytest.approx(chi_square / 77)
    elif not given:
        assert model.reduced_chi_square is None


@pytest.mark.parametrize(("unit", "scale"), [(1, 1), (1e-9, 1e-150), (1e14, 1e150)])
def test_constants_need_no_start_at_any_scale(unit, scale):
    t = np.linspace(400, 700, 90)
    peak = 3 * np.exp(-(((t - 520) / 12) ** 2)) + 0.5 + np.random.default_rng(1).normal(0, 0.01, 90)
    model = typed("h*exp(-((x0 - m)/w)**2) + b").fit(unit * t[:, None], scale * peak).model_

    truth = np.array([3 * scale, 520 * unit, 12 * unit, 0.5 * scale])
    _, values, errors = map(np.array, zip(*model.constants, strict=True))
    assert (np.abs(values - truth) < 4 * errors).all()
    assert (errors < 0.01 * truth).all()


def test_a_name_that_is_used_twice_is_one_constant():
    model = typed("-k*x + exp(k/x)").fit(X, np.exp(0.7 / x) - 0.7 * x).model_
    assert [(name, round(value, 12)) for name, value, _ in model.constants] == [("k", 0.7)]


def test_constants_that_the_data_do_not_fix_have_no_error_but_predictions_do():
    loose, tight = (typed(text).fit(X, y).predictor_ for text in ("a*b*x + c", "a*x + c"))
    errors = [constant.standard_error for constant in loose.model.constants]
    assert errors == [None, None, pytest.approx(tight.model.constants[1].standard_error)]
    np.testing.assert_allclose(loose.predict(X, 0.9).upper, tight.predict(X, 0.9).upper)


def test_a_lines_prediction_interval_is_the_textbooks():
    few, new = x[:8], np.array([0, 3, 50.0])
    predictor = typed("a + b*x0").fit(few[:, None], y[:8]).predictor_
    found = predictor.predict(new[:, None], 0.95)

    s = np.sqrt(np.sum((predictor.predict(few[:, None]).values - y[:8]) ** 2) / 6)
    leverage = 1 / 8 + (new - few.mean()) ** 2 / np.sum((few - few.mean()) ** 2)
    half = 2.446912 * s * np.sqrt(1 + leverage)
    np.testing.assert_allclose(
        [found.upper - found.values, found.values - found.lower], [half] * 2, 1e-6
    )
    assert found.outside.tolist() == [True, False, True]


def test_with_no_rows_to_spare_there_are_no_errors():
    predictor = typed("a + b*x0").fit([[1], [2]], [3, 5]).predictor_
    assert [constant.standard_error for constant in predictor.model.constants] == [None, None]
    assert np.isnan(predictor.predict([[1]], 0.9).upper).all()


def test_typed_formulas_stand_on_the_front_however_they_fit():
    texts = ["a + b*x**c", "a*sin(x) + b*cos(x) + c", "log(-x)*a"]
    model = estimator("tir", formulas=texts).fit(X, y)
    assert {each.typed for each in model.front_} == {None, *texts}
    assert model.model_.typed in (None, texts[0])


def test_a_typed_formula_is_recommended_if_it_is_as_short_and_as_accurate():
    model = estimator("tir", formulas=["k*x"]).fit(X, 3 * x)
    assert (model.model_.typed, model.model_.holdout) == ("k*x", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os').getcwd()", "the functions are"),
        ("a*pressure.real", "not arithmetic"),
        ("a*pressure^2", r"x\*\*2"),
        ("y = a*pressure", "right-hand side"),
        ("a*presure + pressure", "did you mean the input 'pressure'"),
        ("a*y + pressure", "not one of the inputs"),
        ("a*pressure + L", r'as "L \(m\)"'),
        ("a*x", "none of the inputs"),
        ("a" + "+pressure" * 200 + "+(L*L*L*L*L)" * 200, "limit"),
        ("a*pressure/(1 + S/b)", r'as "\[S\]"'),
    ],
)
def test_a_slip_in_a_formula_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        typed(text).fit(pd.DataFrame({"pressure": x, "L (m)": BARS, "[S]": x * x}), y)
