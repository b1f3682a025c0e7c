"""TIR's whole form at once: rest * g(p / q), where p and q are polynomials in a few atoms.

With t = g⁻¹(y / rest), the law says that p - t*q = 0. List every monomial m and every t*m by rising
degree. The first column that those before it explain gives the simplest such p and q.
"""

import math
from collections.abc import Iterator

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.terms import BRACKET, Factor, Sum, Term, applied
from lexfit.search.auto.bare import BareBlocks
from lexfit.search.auto.context import Context
from lexfit.search.auto.frames import Frame, some_frame
from lexfit.search.auto.relations import completions, first_relation
from lexfit.search.auto.sites import Product, bracketed

_ROWS = 96  # of which the columns may be three quarters
_BLOCK_ROWS, _FEWEST_ROWS = 64, 12


def solve_rational(parent: Sum, context: Context) -> Iterator[Sum]:
    if not (frame := some_frame(parent, _ROWS, context)):
        return
    most = 3 * len(frame.z) // 4
    powers, monomials = frame.monomials(most // 2 if context.chance(0.75) else most - 1)
    for outer, t in frame.inversions(1.0, context):
        context.work += 300
        for p, q in _ratios(t, monomials, most):
            yield _solved(frame, outer, frame.products(powers), p, q)
            return


def solve_with_blocks(parent: Sum, context: Context) -> Iterator[Sum]:
    """The same at a low degree, where one or two terms of p and q also hold a bare block."""
    if context.sample.rows < _FEWEST_ROWS or not (
        frame := some_frame(parent, _BLOCK_ROWS, context)
    ):
        return
    atoms, degree = len(frame.atoms), context.rng.choice((1, 2))
    powers, monomials = frame.monomials(min(math.comb(atoms + degree, atoms), len(frame.z) // 3))
    blocks, count = BareBlocks(frame.atoms, frame.values, context), len(monomials)
    for outer, t in frame.inversions(0.5, context) if len(blocks.values) else ():
        bases, decoys = (np.vstack([monomials, -each * monomials]) for each in (t, np.roll(t, 1)))
        context.work += 900 + len(bases) * len(blocks.values) / 13
        for pairs in completions(bases, decoys, blocks.values)[:2].tolist():
            extra = list(dict.fromkeys(map(tuple, pairs)))
            columns = np.vstack([bases, *(bases[base] * blocks.values[b] for base, b in extra)])
            if (numbers := first_relation(columns)) is not None:
                products = frame.products(powers) * 2
                products += [(*products[base], bracketed(blocks.block(b))) for base, b in extra]
                below = np.r_[: 2 * count, [base for base, _ in extra]] >= count
                numbers *= np.sign(numbers[below] @ columns[below, 0] / -t[0])
                yield _solved(frame, outer, products, numbers * ~below, numbers * below)


def solve_quadratic(parent: Sum, context: Context) -> Iterator[Sum]:
    """rest * (p ± sqrt(r)), from the relation z**2 = 2*p*z + (r - p**2)."""
    if not (frame := some_frame(parent, _ROWS, context)):
        return
    z, most = frame.z, 3 * len(frame.z) // 4
    powers, monomials = frame.monomials(most)
    degrees = powers.sum(axis=1)
    order = np.argsort(np.r_[-1, degrees, 2 * degrees], kind="stable")[:most]
    context.work += 600
    found = first_relation(np.vstack([z * z, monomials, z * monomials])[order])
    if found is None or not found[0]:
        return
    numbers = np.zeros(1 + 2 * len(monomials))
    numbers[order] = found
    p = numbers[1 + len(monomials) :] / (-2 * numbers[0])
    root = z - p @ monomials
    if (r := first_relation(np.vstack([root * root, monomials])[:most])) is not None:
        products = frame.products(powers)
        radical = Factor(BRACKET, _polynomial(products, r[1:] / -r[0]), 0.5)
        whole = (*_polynomial(products, p), Term((radical,), float(np.sign(root[0]))))
        yield (Term((*frame.rest, bracketed(whole))),)


def _ratios(t: Floats, monomials: Floats, most: int) -> Iterator[tuple[Floats, Floats]]:
    """The coefficients of p and q for which t = p / q. If the columns are many, one is a number."""
    count = len(monomials)
    columns = np.vstack([monomials, -t * monomials])
    by_degree = np.arange(2 * count).reshape(2, count).T.ravel()
    one_sided = [np.r_[count, :count], np.r_[0, count : 2 * count]]
    for order in [by_degree] if 2 * count <= most else one_sided:
        if (found := first_relation(columns[order])) is not None:
            numbers = np.zeros(2 * count)
            numbers[order] = found
            numbers *= np.sign(numbers[count:] @ monomials[:, 0])  # A root needs both positive.
            yield numbers[:count], numbers[count:]


def _solved(frame: Frame, outer: str, products: list[Product], p: Floats, q: Floats) -> Sum:
    """rest * g(p / q), given each product's coefficient in p and in q."""
    above, below = _polynomial(products, p), _polynomial(products, q)
    ratio = Term((bracketed(above), Factor(BRACKET, below, -1.0)))
    return (Term((*frame.rest, *(applied(outer, (ratio,)) if outer else ratio).factors)),)


def _polynomial(products: list[Product], numbers: Floats) -> Sum:
    return tuple(Term(f, c, True) for f, c in zip(products, numbers.tolist(), strict=False) if c)
