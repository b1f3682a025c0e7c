"""Which parameters do not pay their way: terms to drop, and exponents to round.

Holding a parameter a distance d from its fitted value, with the others refitted, adds about
d**2 / C to the error, where C is its entry on the diagonal of the inverse curvature.
"""

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.linear import factorise, solve
from lexfit.formula.marquardt import Fit
from lexfit.formula.program import CONSTANT, Program

_MOST_RISE = 12.0  # in the error, in one call: beyond it the quadratic estimate means little
_RIDGE = 1e-12  # lets a redundant parameter hand its part to the others

# What is saved, in nats, when a fitted exponent becomes 0, whole, a half or a third.
_EXPONENT_STEPS = ((0.0, 5.5), (1.0, 3.2), (0.5, 2.2), (1 / 3, 1.0))
_SAVED_BY_NODE = 0.8  # when a term is dropped


@kernel
def prune(program: Program, fit: Fit, starts: Ints, floor: float, price: float) -> float:
    """Fix such parameters one by one, and move the rest to make up for it.

    Return by what factor that should raise the error, or 0 if nothing was fixed.

    `starts` is by node: for a coefficient, where its term begins, and otherwise -1.
    `price` is the rise in log(error) that one nat of description is worth.
    """
    covariance = covariance_of(fit.curvature)
    error, fixed = fit.error + floor, 0
    while True:
        chosen, goal, most, rise = -1, 0.0, 0.0, 0.0
        for i, node in enumerate(fit.nodes):
            if program.codes[node] == CONSTANT:
                continue
            value, first = program.values[node], starts[node]
            redundant = covariance[i, i] * fit.curvature[i, i] * _RIDGE > 1e-3
            for grid, saved in _EXPONENT_STEPS:
                if first >= 0:
                    grid, saved = 0.0, 2 + _SAVED_BY_NODE * (node - first + 1)
                option = grid * np.rint(value / grid) if grid else 0.0
                added = ((value - option) / fit.units[i]) ** 2 / covariance[i, i]
                added = 0.0 if redundant and fit.error < floor else added
                benefit = price * saved - np.log1p(added / error)
                if benefit > most and error + added < _MOST_RISE * (fit.error + floor):
                    chosen, goal, most, rise = i, option, benefit, added
        if chosen < 0:
            return error / (fit.error + floor) if fixed else 0.0
        error, fixed = error + rise, fixed + 1
        node = fit.nodes[chosen]
        _hold(program, fit, covariance, chosen, goal)
        for i, inner in enumerate(fit.nodes):  # A dropped term takes its parameters with it.
            if 0 <= starts[node] <= inner < node and program.codes[inner] != CONSTANT:
                _hold(program, fit, covariance, i, program.values[inner])


@kernel
def covariance_of(curvature: Floats) -> Floats:
    """The inverse of a fit's curvature. A redundant parameter gets a huge variance."""
    count = len(curvature)
    factor, covariance, unit = curvature.copy(), np.empty((count, count)), np.zeros(count)
    for i in range(count):
        factor[i, i] = factor[i, i] * (1 + _RIDGE) + 1e-60
    factorise(factor, count, factor)
    for i in range(count):
        unit[i] = 1.0
        solve(factor, count, unit, covariance[i])
        unit[i] = 0.0
    return covariance


@step
def _hold(program: Program, fit: Fit, covariance: Floats, held: int, value: float) -> None:
    pivot = covariance[held, held]
    shift = (value - program.values[fit.nodes[held]]) / fit.units[held]
    program.codes[fit.nodes[held]], program.values[fit.nodes[held]] = CONSTANT, value
    for i, node in enumerate(fit.nodes):
        if program.codes[node] != CONSTANT and pivot > 0:
            share = covariance[i, held] / pivot
            program.values[node] += share * shift * fit.units[i]
            for j in range(len(fit.nodes)):
                if j != held:
                    covariance[i, j] -= share * covariance[held, j]
