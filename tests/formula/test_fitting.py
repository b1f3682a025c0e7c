import numpy as np
import pytest
from scipy.optimize import least_squares

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants, target_of
from lexfit.formula.marquardt import minimise
from lexfit.formula.program import program_of
from lexfit.formula.tree import call, parameter, parameters_of, variable, with_parameters

x = variable(0)


def values_of(tree):
    return [node.value for node in parameters_of(tree)]


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-19, 1e24), (1e24, 1e-34), (1, 1e-170)])
@pytest.mark.parametrize("rows", [40, 3000])
def test_a_fit_is_exact_at_any_scale(x_unit, y_unit, rows):
    t = np.linspace(0.1, 4, rows)
    data = Data.of(x_unit * t[:, None], y_unit * (2.5 * np.exp(-0.7 * t) + 4))
    start = parameter(y_unit) * call("exp", parameter(-0.2 / x_unit) * x) + parameter(y_unit)
    expected = [2.5 * y_unit, -0.7 / x_unit, 4 * y_unit]
    np.testing.assert_allclose(values_of(fit_constants(start, data)), expected, rtol=1e-10)


def test_linear_parameters_need_no_start():
    t = np.linspace(1, 2, 30)
    data = Data.of(t[:, None], 6.626e-34 * t**1.5)
    fitted = fit_constants(parameter(1) * x ** parameter(1), data)
    np.testing.assert_allclose(values_of(fitted), [6.626e-34, 1.5], rtol=1e-10)


def test_a_loose_tolerance_does_not_stop_a_fit_in_a_narrow_valley():
    t = np.linspace(0.7, 50, 24)
    data = Data.of(t[:, None], 3 * (t**-0.56 + 1.5) ** -0.3 + 1)
    start = parameter(1) * (x ** parameter(-0.7) + parameter(1)) ** parameter(-0.6) + parameter(0)
    assert minimise(program_of(start), target_of(data), 100, 0.02).error < 1e-20


def test_a_weighted_fit_agrees_with_scipy():
    rng = np.random.default_rng(0)
    t, sigma = rng.uniform(0, 5, 80), rng.uniform(0.01, 0.5, 80)
    data = Data.of(t[:, None], 3 * t / (1.2 + t) + rng.normal(0, sigma), weights=sigma**-2)
    tree = parameter(1) * x / (parameter(1) + x)

    def residuals(values):
        return (evaluate(with_parameters(tree, values), data.columns) - data.y) / sigma

    expected = least_squares(residuals, [1, 1], xtol=1e-14, ftol=1e-14, gtol=1e-14).x
    np.testing.assert_allclose(values_of(fit_constants(tree, data)), expected, rtol=1e-7)


def test_an_ill_conditioned_polynomial_keeps_its_digits():
    t = np.linspace(3, 9, 80)
    data = Data.of(t[:, None], sum((t / 3) ** k for k in range(10)))
    tree = sum((parameter(1) * x**k for k in range(1, 10)), parameter(2))
    np.testing.assert_allclose(values_of(fit_constants(tree, data)), 3.0 ** -np.arange(10), 1e-4)


def test_parameters_that_share_a_name_are_fitted_as_one():
    t = np.linspace(-3, 3, 50)
    data = Data.of(t[:, None], np.exp(-((t / 1.7) ** 2)) / 1.7)
    width = parameter(1, "width")
    assert values_of(fit_constants(call("exp", -((x / width) ** 2)) / width, data)) == [
        pytest.approx(1.7)
    ]


def test_an_undefined_tree_comes_back_unchanged():
    tree = parameter(2) * call("log", x)
    assert fit_constants(tree, Data.of(np.array([[-1.0], [2.0]]), np.ones(2))) == tree
