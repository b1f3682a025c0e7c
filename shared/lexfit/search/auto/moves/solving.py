"""TIR's whole form at once: rest * g(p / q), where p and q are polynomials in a few atoms.

With t = g⁻¹(y / rest), the law says that p - t*q = 0. List every monomial m and every t*m by rising
degree. The first column that those before it explain gives the simplest such p and q.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations_with_replacement, islice

import numpy as np
from scipy.linalg import solve_triangular

from lexfit.arrays import Floats, Ints
from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.sites import Product, bracketed, inputs_in, powered, sums_in
from lexfit.search.auto.workspace import values_of

# Each g as a function and a power: its inverse, its range, and the chance that it is tried.
_OUTER = {
    (BRACKET, 1.0): (np.positive, (-np.inf, np.inf), 1.0),
    (BRACKET, 0.5): (np.square, (0, np.inf), 1.0),
    ("exp", 1.0): (np.log, (0, np.inf), 0.3),
    ("asin", 1.0): (np.sin, (-np.pi / 2, np.pi / 2), 0.6),
    ("acos", 1.0): (np.cos, (0, np.pi), 0.6),
    ("atan", 1.0): (np.tan, (-np.pi / 2, np.pi / 2), 0.6),
}
_MOST_COLUMNS, _MOST_ROWS, _HIGHEST_DEGREE = 72, 96, 5
_EXPLAINED = 1e-5  # how much less of a column is new than of any before it


def solve_rational(parent: Sum, context: Context) -> Iterator[Sum]:
    """The parent only hints at the rest and the atoms."""
    sample = context.sample
    rest = _common_powers(parent, context)
    few = len(sample.varying) < 10
    inputs = set(sample.varying) if few and context.chance(0.4) else inputs_in(parent)
    if not (atoms := _atoms(parent, inputs - {f.argument for f in rest}, context)):
        return
    rows = min(sample.rows, _MOST_ROWS)
    values = values_of([rest, *atoms], sample)[:, :rows]
    z, most = sample.data.y[:rows] / values[0], min(_MOST_COLUMNS, 3 * rows // 4)
    powers, monomials = _monomials(values[1:], most // 2 if context.chance(0.75) else most - 1)
    context.work += 500

    def polynomial(numbers: Floats) -> Sum:
        return tuple(
            Term(tuple(chain(*map(powered, atoms, each))), number, True)
            for each, number in zip(powers.tolist(), numbers.tolist(), strict=True)
            if number
        )

    for (function, power), (inverse, (low, high), odds) in _OUTER.items():
        allowed = function in (BRACKET, *context.functions)
        if allowed and low < z.min() and z.max() < high and context.chance(odds):
            context.work += 300
            for p, q in _ratios(inverse(z), monomials, most):
                ratio = Term((bracketed(polynomial(p)), Factor(BRACKET, polynomial(q), -1.0)))
                yield (Term((*rest, Factor(function, (ratio,), power))),)
                return


def _ratios(t: Floats, monomials: Floats, most: int) -> Iterator[tuple[Floats, Floats]]:
    """The coefficients of p and q for which t = p / q. If the columns are many, one is a number."""
    count = len(monomials)
    columns = np.vstack([monomials, -t * monomials])
    by_degree = np.arange(2 * count).reshape(2, count).T.ravel()
    one_sided = [np.r_[count, :count], np.r_[0, count : 2 * count]]
    for order in [by_degree] if 2 * count <= most else one_sided:
        if (found := _first_relation(columns[order])) is not None:
            numbers = np.zeros(2 * count)
            numbers[order] = found
            numbers *= np.sign(numbers[count:] @ monomials[:, 0])  # A root needs both positive.
            yield numbers[:count], numbers[count:]


def _monomials(atoms: Floats, most: int) -> tuple[Floats, Floats]:
    """The powers and the values of the first few, without sin(x)**2 after 1 and cos(x)**2."""
    powers = _powers(len(atoms), most)
    tables = atoms[:, None] ** np.arange(powers.max() + 1)[:, None]
    values = tables[np.arange(len(atoms)), powers].prod(axis=1)
    novel = _triangle(values)[1] > 1e-9
    return powers[novel].astype(np.float64), values[novel]


def _first_relation(columns: Floats) -> Floats | None:
    """Coefficients that sum the columns to nearly nothing, with zeros for those not needed."""
    triangle, novel = _triangle(columns)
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


def _triangle(columns: Floats) -> tuple[Floats, Floats]:
    """R of the columns at length 1, and the share of each that those before it do not explain."""
    scaled = np.asarray_chkfinite(columns.T / np.linalg.norm(columns, axis=1))
    triangle = np.asarray(np.linalg.qr(scaled, mode="r"))
    return triangle, np.abs(np.diag(triangle))


@cache
def _powers(atoms: int, most: int) -> Ints:
    """The power of each atom in the first monomials, shaped (monomials, atoms)."""
    degrees = (combinations_with_replacement(range(atoms), d) for d in range(_HIGHEST_DEGREE + 1))
    chosen = islice(chain.from_iterable(degrees), most)
    return np.array([np.bincount(np.array(each, np.int64), minlength=atoms) for each in chosen])


def _common_powers(parent: Sum, context: Context) -> Product:
    """The inputs that some terms all have at nearly one whole or half power, and in no block."""
    terms = tuple(term for term in parent if context.chance(0.8))
    inside = set().union(*(inputs_in(f.inner) for term in terms for f in term.factors))
    common, slack = [], 0.06 * context.rng.random()
    for column in sorted(inputs_in(terms) - inside):
        powers = [sum(f.exponent for f in t.factors if f.argument == column) for t in terms]
        power = round(2 * powers[-1]) / 2
        if power and all(abs(each - power) < slack for each in powers) and context.chance(0.85):
            common.append(Factor(INPUT, column, power))
    return tuple(common)


def _atoms(parent: Sum, inputs: set[int], context: Context) -> list[Product]:
    """These inputs, of which some give way to plain functions, above all to the parent's kinds."""
    blocks = (f for _, terms in sums_in(parent) for t in terms for f in t.factors if f.inner)
    present, plenty = set(map(_kind, blocks)), context.rng.choice((0, 0, 0.5, 1))
    atoms: list[Product] = []
    covered: set[int] = set()
    for plain in context.sample.plain_functions:
        function, own = kind = _kind(plain)
        odds = 0.06 if kind not in present else 0.9 if function == "sin" else 0.5
        if own <= inputs and plain.function in context.functions and context.chance(plenty * odds):
            atoms.append((plain,))
            covered |= own if context.chance(0.8) else set()
    return [(Factor(INPUT, column),) for column in sorted(inputs - covered)] + atoms


def _kind(block: Factor) -> tuple[str, frozenset[int]]:
    return block.function.replace("cos", "sin"), frozenset(inputs_in(block.inner))
