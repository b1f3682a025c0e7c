"""The data as the kernels see them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.data import Data
from lexfit.formula.dispatch import CODES
from lexfit.formula.operators import OPERATORS
from lexfit.search.tir.settings import InteractionSettings

IDENTITY = -1  # in place of an operator's code


class Sizes(NamedTuple):
    """What each part adds to an individual's size."""

    base: int
    term: int
    factor: int
    function: int  # other than the identity
    power: int  # other than 1 and -1
    denominator: int


SIZES = {"paper": Sizes(2, 3, 3, 0, 0, 2), "printed": Sizes(1, 2, 2, 1, 2, 2)}


class Limits(NamedTuple):
    """A term that passes one of these is deleted."""

    magnitude: float  # the largest, over the box
    width: float  # the least, over the box
    angle: float  # the widest range of a sine's or cosine's argument, over the data
    support: float  # the fewest rows that a transformed term's variation may rest on


class Problem(NamedTuple):
    columns: Floats  # (inputs, rows)
    box: Floats  # (inputs, 2): where a formula must hold
    seen: Floats  # the same, without the stated domains
    y: Floats
    weights: Floats  # of each residual
    shares: Floats  # of each fitted row in a weighted mean
    spread: float
    fitted: int  # Coefficients are fitted to the rows before this one,
    scored: int  # and the error is measured from this one on.
    transformations: Ints  # (functions, 2): the operators to apply, in turn
    outers: Ints
    z: Floats  # (outers, rows): the inverse of g at y
    targets: Floats  # weights * (z - centre) / unit
    centres: Floats
    units: Floats
    limits: Limits
    sizes: Sizes
    check_poles: bool
    exact: float  # an error that only rounding explains


def operators_of(function: str) -> list[str]:
    """The operators that make up a transformation or an outer function, innermost first."""
    return [] if function == "identity" else function.split("_")[::-1]


def usable_outers(names: tuple[str, ...], data: Data) -> tuple[str, ...]:
    """The functions g that give the target back from their inverse, or else the identity.

    On a target near 0, atan, tan and tanh are the identity, and are left out.
    """

    def inverts(name: str) -> bool:
        with np.errstate(all="ignore"):
            z = _inverted(name, data.y)
            restores = np.isfinite(z).all() and data.rmse(OPERATORS[name].ufunc(z)) < tolerance
        return bool(restores) and data.rmse(z) > tolerance

    tolerance = 1e-9 * data.spread
    return tuple(name for name in names if name == "identity" or inverts(name)) or ("identity",)


def exact_error(data: Data) -> float:
    """The relative squared error below which a fit is exact. It allows for the target's offset."""
    rounding = 4 * np.finfo(float).eps * float(np.abs(data.y).max()) / data.spread
    return max(1e-11, float(rounding)) ** 2


def split_of(rows: int, validation: str) -> tuple[int, int]:
    """How many rows at the start are fitted, and how many at the start are not scored."""
    if rows <= 50 or validation == "none":
        return rows, 0
    if validation == "halves":
        return rows // 2, rows // 2
    return round(0.9 * rows), rows - round(0.9 * rows)


def problem_of(
    data: Data,
    box: Floats,
    settings: InteractionSettings,
    outers: tuple[str, ...],
    limits: Limits,
    check_poles: bool,
    validation: str,
) -> Problem:
    fitted, scored = split_of(data.rows, validation)
    weights = data.root_weights
    shares = weights[:fitted] ** 2 / np.sum(weights[:fitted] ** 2)
    z = np.array([_inverted(name, data.y) for name in outers])
    centres = z[:, :fitted] @ shares
    units = np.array([replace(data, y=row).spread for row in z])
    return Problem(
        columns=data.columns,
        box=box,
        seen=data.box,
        y=data.y,
        weights=weights,
        shares=shares,
        spread=data.spread,
        fitted=fitted,
        scored=scored,
        transformations=np.array([_codes(name) for name in settings.transformations]),
        outers=np.array([_codes(name)[0] for name in outers]),
        z=z,
        targets=weights * (z - centres[:, None]) / units[:, None],
        centres=centres,
        units=units,
        limits=limits,
        sizes=SIZES[settings.size_measure],
        check_poles=check_poles,
        exact=exact_error(data),
    )


def _inverted(outer: str, y: Floats) -> Floats:
    inverse = None if outer == "identity" else OPERATORS[outer].inverse
    return inverse(y) if inverse else y


def _codes(function: str) -> list[int]:
    return [*(CODES[name] for name in operators_of(function)), IDENTITY, IDENTITY][:2]
