"""What a parent hints of a law's outline: y = rest * g(something made of a few atoms)."""

from collections.abc import Iterator
from functools import cache
from itertools import chain, combinations_with_replacement, islice
from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.formula.operators import OPERATORS
from lexfit.formula.terms import INPUT, Factor, Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.relations import triangle_of
from lexfit.search.auto.sites import Product, inputs_in, product_of, sums_in
from lexfit.search.auto.workspace import values_of

# The chance that each g besides the identity is tried, if it can give the target.
_OUTERS = {"sqrt": 1.0, "exp": 0.6, "log": 0.5, "tanh": 0.6, "asin": 0.6, "acos": 0.6, "atan": 0.6}
_HIGHEST_DEGREE = 5


class Frame(NamedTuple):
    rest: Product
    atoms: list[Product]
    z: Floats  # y / rest
    values: Floats  # of the atoms

    def monomials(self, most: int) -> tuple[Ints, Floats]:
        """The powers and the values of the first few, without sin(x)**2 after 1 and cos(x)**2."""
        powers = _powers(len(self.atoms), most)
        tables = self.values[:, None] ** np.arange(powers.max() + 1)[:, None]
        values = tables[np.arange(len(self.atoms)), powers].prod(axis=1)
        novel = triangle_of(values)[1] > 1e-9
        return powers[novel], values[novel]

    def products(self, powers: Ints) -> list[Product]:
        return [product_of(self.atoms, each) for each in powers]

    def inversions(self, zeal: float, context: Context) -> Iterator[tuple[str, Floats]]:
        """Some outer functions g that can give z, each with g⁻¹(z). The first is none at all."""
        z, width = self.z, np.ptp(self.z)
        yield "", z
        for name, odds in _OUTERS.items():
            g = OPERATORS[name]
            if g.inverse and name in context.settings.operators and context.chance(zeal * odds):
                t = g.inverse(z)
                restores = np.abs(g.ufunc(t) - z).max() < 1e-9 * width
                bends = np.abs(t - z).max() > 1e-4 * width
                if restores and bends and np.ptp(t) < 1e8 * np.median(np.abs(t)):
                    yield name, t


def some_frame(parent: Sum, rows: int, context: Context) -> Frame | None:
    sample = context.sample
    rest = _common_powers(parent, context)
    few = len(sample.varying) < 10
    inputs = set(sample.varying) if few and context.chance(0.4) else inputs_in(parent)
    if not (atoms := _atoms(parent, inputs - {f.argument for f in rest}, context)):
        return None
    context.work += 500
    values = values_of([rest, *atoms], sample)[:, :rows]
    return Frame(rest, atoms, sample.data.y[:rows] / values[0], values[1:])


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
    present, plenty = set(map(_kind, blocks)), context.rng.choice((0, 0.5, 1))
    atoms: list[Product] = []
    covered: set[int] = set()
    lots: dict[object, float] = {}  # A sine and a cosine mostly come together.
    for plain in context.sample.plain_functions:
        function, own = kind = _kind(plain)
        if_held, otherwise = (0.9, 0.2 / len(own) ** 2) if function == "sin" else (0.5, 0.06)
        if kind not in lots or context.chance(0.3):
            lots[kind] = context.rng.random()
        is_drawn = lots[kind] < plenty * (if_held if kind in present else otherwise)
        if is_drawn and own <= inputs and plain.function in context.functions:
            atoms.append((plain,))
            covered |= own if context.chance(0.8) else set()
    return [(Factor(INPUT, column),) for column in sorted(inputs - covered)] + atoms


def _kind(block: Factor) -> tuple[str, frozenset[int]]:
    return block.function.replace("cos", "sin"), frozenset(inputs_in(block.inner))
