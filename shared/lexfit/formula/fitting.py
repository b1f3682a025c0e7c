"""Fit a tree's parameters to data, to full precision."""

import numpy as np
from scipy.linalg.lapack import dtpqrt

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.marquardt import BLOCK, Target, minimise
from lexfit.formula.program import PARAMETER, Program, program_of, trace
from lexfit.formula.tree import Node, with_parameters

_ILL_CONDITIONED = 1e-3  # the least share of a parameter's slope that must be its own


def target_of(data: Data) -> Target:
    """The data as the kernels fit to them, with residuals in units of the target's spread."""
    return Target(data.columns, data.y, data.root_weights / data.spread)


def fit_constants(tree: Node, data: Data, iterations: int = 200) -> Node:
    """The tree with the parameters that minimise its weighted squared error, near the ones it has.

    Parameters that the tree is linear in need no start. A tree that is undefined at some row
    comes back as it is.
    """
    program, target = program_of(tree), target_of(data)
    if PARAMETER not in program.codes:
        return tree
    if minimise(program, target, iterations, 1e-15).error == np.inf:
        return tree
    _refine(program, target)
    return with_parameters(tree, program.values[program.codes == PARAMETER])


def triangle(program: Program, target: Target) -> Floats:
    """R from the QR factorisation of [J | r]: the weighted Jacobian, then the weighted residual."""
    free = program.codes == PARAMETER
    size = int(free.sum()) + 1
    factor = np.zeros((size, size), order="F")
    for start in range(0, len(target.y), BLOCK):
        rows = slice(start, start + BLOCK)
        weights = target.weights[rows]
        tape = trace(program, np.ascontiguousarray(target.columns[:, rows]), weights)
        block = np.vstack([tape.slope[free], weights * (target.y[rows] - tape.value[-1])])
        block[:-1][~np.isfinite(block[:-1])] = 0.0
        # LAPACK's update of a triangle by further rows, in panels of 8 columns.
        factor = dtpqrt(0, min(8, size), factor, block.T, overwrite_a=True, overwrite_b=True)[0]
    return factor


def _refine(program: Program, target: Target) -> None:
    """Take Gauss-Newton steps by QR, which keeps the digits that normal equations lose."""
    free = program.codes == PARAMETER
    with np.errstate(all="ignore"):
        factor = triangle(program, target)
        for _ in range(4):
            if not np.isfinite(factor).all():
                return
            slopes, residual = factor[:-1, :-1], factor[:, -1]
            scale = np.abs(slopes).max(axis=0)
            scale[scale == 0] = 1.0
            change = np.linalg.lstsq(slopes / scale, residual[:-1], rcond=1e-14)[0] / scale
            trial = Program(program.codes, program.values.copy())
            trial.values[free] += change
            factor = triangle(trial, target)
            # Near the optimum the error changes by less than its rounding; the slope tells more.
            closer = np.linalg.norm(factor[:-1, -1]) < np.linalg.norm(residual[:-1])
            if not (
                closer and np.linalg.norm(factor[:, -1]) <= 1.000001 * np.linalg.norm(residual)
            ):
                return
            program.values[:] = trial.values
            if (np.abs(np.diag(slopes)) / scale).min() > _ILL_CONDITIONED:
                return
