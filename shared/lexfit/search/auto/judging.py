"""How long a description of the rows a fitted formula gives: its own length, and its errors'."""

import math
from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.intervals import SPLITS, enclose
from lexfit.formula.program import PARAMETER, trace
from lexfit.formula.terms import INPUT, Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import TERM, cost_of
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.sites import is_power_law

_ROUNDED = 1e-13  # Short of exactness, errors below this are the table's own rounding.
_DIGITS = 0.5  # the share of its numbers' precision that a formula is charged for
_POLE = 10.0  # A spike at one wild row can halve the error. A true pole does far more.
_CAUTION, _FEW_ROWS = 12.0, 30  # nats, and the rows beyond which they soon fade


class Judged(NamedTuple):
    length: float  # of the description of the formula and of its errors, in nats
    error: float
    terms: Sum
    weighting: int  # Where errors grow with the target, relative ones give the shorter description.


def judged(layout: Layout, digits: float, context: Context) -> Judged:
    sample, program = context.sample, layout.program
    columns, y, weights = context.target
    tape = trace(program, columns, weights)
    residuals = weights * (y - tape.value[-1])
    slopes = np.nan_to_num(tape.slope[program.codes == PARAMETER], posinf=0.0, neginf=0.0)
    terms, error = layout.read(program), float(np.mean(residuals**2))
    length = _cost(terms, context) + _DIGITS * digits
    if error <= sample.floor:
        length += sample.rows / 2 * math.log(sample.floor)
    else:
        charged = _left_out_error(residuals, slopes, weights * (y - np.median(y))) + _ROUNDED
        charged *= _POLE if np.isnan(enclose(program, sample.box, SPLITS)[0]) else 1
        length += max(sample.rows - len(slopes), 1) / 2 * math.log(charged)
        length += _caution(terms, sample.rows)
    return Judged(length, error, terms, context.weighting)


def _left_out_error(residuals: Floats, slopes: Floats, unexplained: Floats) -> float:
    """The mean squared error at each row of a fit to the others, to first order.

    A row that has a parameter all to itself, as under a spike, counts as not explained at all.
    """
    room = 1 - (np.linalg.qr(slopes.T).Q ** 2).sum(axis=1) if len(slopes) else 1.0
    return float(np.mean(np.where(room > 1e-3, residuals / room, unexplained) ** 2))


def _cost(terms: Sum, context: Context) -> float:
    """There are few linear formulas, so it takes little to say which inputs a linear part uses."""
    if not any(term.factors for term in terms):
        return 0.0  # That the inputs explain nothing is as likely as all other answers together.
    linear = tuple(term for term in terms if _is_linear((term,)))
    used = sum(len(term.factors) for term in linear)
    # Counting the smaller sets too, so that one more input never comes cheaper.
    sets = sum(math.comb(len(context.sample.varying), size) for size in range(used + 1))
    which = math.log(sets * (used + 1))
    saved = cost_of(linear, context.per_input) - (3 + which + 0.5 * TERM * len(linear))
    return cost_of(terms, context.per_input) - max(saved, 0.0)


def _caution(terms: Sum, rows: int) -> float:
    """What a formula that is neither linear nor a power law must gain besides, on a small table.

    A few dozen measurements cannot tell a slight bend from a drift that several of them share.
    """
    if is_power_law(terms) or _is_linear(terms):
        return 0.0
    return _CAUTION * min((_FEW_ROWS / rows) ** 4, 1.0)


def _is_linear(terms: Sum) -> bool:
    return all(
        len(term.factors) == 1 and factor.function == INPUT and factor.exponent == 1
        for term in terms
        for factor in term.factors
    )
