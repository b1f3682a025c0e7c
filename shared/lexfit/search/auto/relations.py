"""Exact linear relations among columns, which only nearly exact data have.

Arrays of columns are (columns, rows).
"""

import numpy as np
from scipy.linalg import solve_triangular

from lexfit.arrays import Floats, Ints

_EXPLAINED = 1e-5  # how much less of a column is new than of any before it
_ROUNDING, _ALIKE = 1e-13, 1e-7  # the share of a column that is nothing; the angle that is none
_MOST_CHECKED = 2000  # pairs


def first_relation(columns: Floats) -> Floats | None:
    """Coefficients that sum the columns to nearly nothing, with zeros for those not needed."""
    triangle, novel = triangle_of(columns)
    # Powers grow alike by degrees, so a relation shows as a sudden fall.
    before = np.minimum.accumulate(novel)
    falls = np.flatnonzero(novel[1:] < _EXPLAINED * before[:-1])
    if not len(falls):
        return None
    last = falls[0] + 1
    shares = solve_triangular(triangle[:last, :last], triangle[:last, last])
    doubt = 30 * (novel[last] + 1e-15) / before[last - 1]
    numbers = np.zeros(len(columns))
    numbers[:last], numbers[last] = np.where(np.abs(shares) > doubt, -shares, 0), 1.0
    numbers /= np.linalg.norm(columns, axis=1)
    return numbers


def triangle_of(columns: Floats) -> tuple[Floats, Floats]:
    """R of the columns at length 1, and the share of each that those before it do not explain."""
    triangle = np.asarray(np.linalg.qr(_units(columns).T, mode="r"))
    return triangle, np.abs(np.diag(triangle))


def completions(bases: Floats, decoys: Floats, blocks: Floats) -> Ints:
    """One or two products of a base and a block that have a relation with the bases.

    Each result holds two pairs of a base and a block, which are the same if one product is enough.
    A relation that also holds with the decoys for bases is a mere identity, and is left out.

    Once the bases are projected out, two such products are parallel. Their parts along any two
    directions then have the same ratio, so sorting by it finds them without trying every pair.
    """
    bases, decoys, blocks = _units(bases), _units(decoys), _units(blocks)
    outside = _outside(bases)
    first, second = (((each * bases) @ blocks.T).ravel() for each in outside[:2])
    is_nothing = np.abs(first) + np.abs(second) < _ROUNDING / bases.shape[1]
    ratios = first / (second + np.copysign(first, second))
    order = np.argsort(np.where(is_nothing, 2.0, ratios))[: len(ratios) - is_nothing.sum()]
    close = np.flatnonzero(np.diff(ratios[order]) < _ALIKE)
    lone = np.flatnonzero(is_nothing)
    pairs = np.column_stack([np.r_[lone, order[close]], np.r_[lone, order[close + 1]]])
    found = np.stack(np.divmod(pairs[:_MOST_CHECKED], len(blocks)), axis=-1)

    found = found[_misfits(bases, outside, blocks, found) < 10 * _ROUNDING]
    return found[_misfits(decoys, _outside(decoys), blocks, found) > _ALIKE]


def _misfits(bases: Floats, outside: Floats, blocks: Floats, found: Ints) -> Floats:
    """The share of each first product that the bases and the second do not explain."""
    first, second = found.transpose(1, 2, 0)
    a, b = (_units(bases[base] * blocks[block]) @ outside.T for base, block in (first, second))
    share = (first != second).any(axis=0) * (a * b).sum(axis=1) / ((b * b).sum(axis=1) + 1e-300)
    return np.asarray(np.linalg.norm(a - share[:, None] * b, axis=1) / (1 + np.abs(share)))


def _outside(columns: Floats) -> Floats:
    """An orthonormal basis of all that these columns cannot explain."""
    return np.asarray(np.linalg.qr(columns.T, mode="complete").Q.T[len(columns) :])


def _units(columns: Floats) -> Floats:
    units: Floats = np.asarray_chkfinite(columns / np.linalg.norm(columns, axis=1, keepdims=True))
    return units
