"""Whether a printed formula is the law, and how well it predicts."""

import numpy as np
from scipy.optimize import leastsq

from benchmarks.harness import symbolic
from benchmarks.harness.printed import Array, Printed

TOLERANCE = 1e-8
SHARE_OF_POINTS = 0.95
_MOST_EVALUATIONS = 100


def verdict(formula: Printed, truth: Printed, X: Array, fresh: Array) -> str:
    """`clean`, `found` or `missed`, given the training inputs and fresh points."""
    if not _is_found(formula, truth, X, fresh):
        return "missed"
    return "clean" if symbolic.size(formula) <= 2 * symbolic.size(truth) + 6 else "found"


@np.errstate(all="ignore")
def r_squared(predicted: Array, y: Array) -> float:
    """Minus infinity if any prediction is not finite."""
    score = 1 - np.mean((predicted - y) ** 2) / np.var(y)
    return float(score) if np.isfinite(score) else -np.inf


@np.errstate(all="ignore")
def _is_found(formula: Printed, truth: Printed, X: Array, fresh: Array) -> bool:
    fresh = fresh[np.isfinite(truth(fresh))]
    expected = truth(fresh)

    def agrees(decimals: Array) -> bool:
        error = np.abs(formula(fresh, _whole_where_close(decimals)) - expected)
        return bool(np.mean(error <= TOLERANCE * np.abs(expected)) >= SHARE_OF_POINTS)

    if agrees(formula.decimals):
        return True
    X = X[np.isfinite(formula(X))]
    if not 0 < len(formula.decimals) <= len(X):
        return False
    y = truth(X)
    decimals = _refit(formula, X, y)
    return agrees(decimals) or agrees(_without_residue(formula, decimals, X))


def _refit(formula: Printed, X: Array, y: Array) -> Array:
    """Least squares by Levenberg-Marquardt, from the printed constants."""
    start, scale = formula.decimals, np.abs(y).max()
    # A constant with no slope stays as printed, such as the 2.0 in x0**2.0 where x0 < 0.
    free = np.isfinite(formula.jacobian(X, start)).all(axis=0)
    decimals = start.copy()

    def errors(trial: Array) -> Array:
        decimals[free] = trial
        scaled: Array = (formula(X, decimals) - y) / scale
        return np.nan_to_num(scaled, nan=1e100).clip(-1e100, 1e100)

    def slopes(trial: Array) -> Array:
        decimals[free] = trial
        jacobian = formula.jacobian(X, decimals)[:, free] / scale
        return np.where(np.isfinite(jacobian), jacobian, 0.0)

    if free.any():
        # With full output, running out of evaluations is an answer and not a warning.
        limits = {"ftol": 1e-6, "xtol": 1e-15, "maxfev": _MOST_EVALUATIONS}
        decimals[free] = leastsq(errors, start[free], Dfun=slopes, full_output=True, **limits)[0]
    return decimals


def _without_residue(formula: Printed, decimals: Array, X: Array) -> Array:
    """Zero the constants that the refit all but removed.

    Where a law spans many decades, an offset that is mere rounding beside its largest values
    still swamps its smallest.
    """
    fitted = formula(X, decimals)
    for i in range(len(decimals)):
        trial = np.where(np.arange(len(decimals)) == i, 0.0, decimals)
        if np.abs(formula(X, trial) - fitted).max() <= 1e-13 * np.abs(fitted).max():
            decimals = trial
    return decimals


def _whole_where_close(decimals: Array) -> Array:
    """An exponent refitted to 2 + 1e-15 must still apply to the negative numbers of a wider box."""
    whole = np.round(decimals)
    return np.where(np.abs(decimals - whole) < 1e-12 * np.abs(whole), whole, decimals)
