"""Errors of a formula's constants and predictions, from its slopes by the constants at the fit."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.fitting import target_of, triangle
from lexfit.formula.marquardt import BLOCK
from lexfit.formula.program import PARAMETER, program_of, trace
from lexfit.formula.tree import Node

_DEPENDENT = 1e-13  # a singular value, relative to the largest, that only rounding explains


@dataclass(frozen=True)
class Uncertainty:
    """Each list has an item for each of the tree's `parameters_of`."""

    standard_errors: list[float]  # infinite where the data do not fix the constant
    factor: list[list[float]]  # F, where F Fᵀ is the constants' covariance
    scatter: float  # the standard deviation of a new row of median weight
    freedom: int | None  # the degrees behind `scatter`; None if error bars state it
    reduced_chi_square: float | None  # None without weights


def uncertainty_of(tree: Node, data: Data) -> Uncertainty | None:
    """None if the formula is undefined at a row, or has as many constants as there are rows."""
    with np.errstate(all="ignore"):
        upper = triangle(program_of(tree), target_of(data))
        if not np.isfinite(upper).all():
            return None
        inverse, fixed = _inverted(upper[:-1, :-1])
        freedom = data.rows - inverse.shape[1]
        if freedom < 1:
            return None
        # In units of the target's spread, for a row of mean weight.
        deviation = float(np.hypot.reduce(upper[:, -1], initial=0.0)) / math.sqrt(freedom)
        chi, typical = None, 1.0
        if data.weights is not None:
            stated = 1 / math.sqrt(data.weights.mean()) / data.spread
            chi = float(np.float64(deviation) / stated)
            typical = float(np.median(data.root_weights))
        # Error bars count as stated, unless the residuals show that they are too small.
        as_stated = data.has_error_bars and chi is not None and chi < 1
        deviation = stated if as_stated else deviation
        factor = deviation * inverse
        errors = np.where(fixed, np.hypot.reduce(factor, axis=1, initial=0.0), np.inf)
        scatter = float(np.float64(deviation) * data.spread / typical)
    if not (np.isfinite(factor).all() and math.isfinite(scatter)):
        return None
    reduced = None if chi is None else chi * chi
    degrees = None if as_stated else freedom
    return Uncertainty(errors.tolist(), factor.tolist(), scatter, degrees, reduced)


def _inverted(upper: Floats) -> tuple[Floats, Floats]:
    """G, where G Gᵀ is the pseudo-inverse of JᵀJ, and whether the data fix each constant."""
    if not len(upper):
        return upper, np.ones(0, bool)
    scale = np.abs(upper).max(axis=0)
    scale[scale == 0] = 1.0
    _, singular, directions = np.linalg.svd(upper / scale)
    seen = singular > _DEPENDENT * singular[0]
    fixed = np.abs(directions[~seen]).sum(axis=0) < 1e-6
    return directions[seen].T / singular[seen] / scale[:, None], fixed


def half_widths(tree: Node, uncertainty: Uncertainty, columns: Floats, level: float) -> Floats:
    """Half of the interval that holds a new measurement with this probability, at each row."""
    program, rows = program_of(tree), columns.shape[1]
    deviations = np.full(rows, uncertainty.scatter)
    if uncertainty.factor:
        factor = np.array(uncertainty.factor)
        for start in range(0, rows, 4 * BLOCK):
            block = np.ascontiguousarray(columns[:, start : start + 4 * BLOCK])
            slopes = trace(program, block, np.ones(block.shape[1])).slope
            slopes = np.nan_to_num(slopes[program.codes == PARAMETER], posinf=0.0, neginf=0.0)
            parts = factor.T @ slopes
            deviations[start : start + 4 * BLOCK] = np.hypot.reduce(
                parts, initial=uncertainty.scatter
            )
    upper = (1 + level) / 2
    deviations *= stdtrit(uncertainty.freedom, upper) if uncertainty.freedom else ndtri(upper)
    return deviations
