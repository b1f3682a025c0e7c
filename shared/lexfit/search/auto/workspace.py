"""The atoms from which a step derives its pool: inputs, the parent's own parts, and the archive."""

from functools import cache
from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.formula.dispatch import CODES
from lexfit.formula.program import trace
from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import factors_cost
from lexfit.search.auto.derivation import PRODUCT, Atoms, derive
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.placing import POWER_OF_SUM
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.sites import (
    Product,
    base_of,
    bracketed,
    inputs_in,
    logarithm,
    powered,
    sums_in,
)

_NAMES = {POWER_OF_SUM: BRACKET} | {code: name for name, code in CODES.items()}
_FEW_INPUTS = 10  # Of more than this, only some have all their powers listed.
_BLOCKS, _FOCUSED_BLOCKS = 350, 200
_FEW_PLAIN, _MANY_PLAIN = 3, 24  # functions with no number inside, among the atoms
_ONLY_PRODUCTS = 0.35  # how often a pool holds nothing else, so that they are not outshone
# How often each function is drawn. The inverse ones arise from enclosing a formula instead.
_ODDS = {"exp": 4, "sin": 4, "cos": 3, "log": 2, "tanh": 2, "asin": 0, "acos": 0, "atan": 0}


class Wish(NamedTuple):
    """What sort of pool a step wants."""

    focus: Product = ()  # Every block is a function of this.
    logs: bool = False  # Members enter by their logarithms.


class Workspace:
    def __init__(self, parent: Sum, wish: Wish, context: Context) -> None:
        self.atoms, atoms = _atoms(parent, wish, context)
        functions = tuple(context.functions)
        if wish.focus:
            kinds = _kinds(functions, products=0, powers=8)
        elif wish.logs:
            kinds = _kinds(functions, products=0, powers=24)
        elif context.chance(_ONLY_PRODUCTS):
            kinds = _kinds((), products=1, powers=0)
        else:
            kinds = _kinds(functions, products=12, powers=8)
        blocks = _FOCUSED_BLOCKS if wish.focus else _BLOCKS
        self.pool = derive(atoms, kinds, blocks, wish.logs, context.rng.getrandbits(52))
        context.work += 150 + len(self.pool.costs) * (context.sample.rows + 60) / 400

    def member(self, member: int) -> Product:
        """What a member of the pool adds to a term."""
        return logarithm(self._block(member)).factors if self.pool.logs else self._block(member)

    def _block(self, member: int) -> Product:
        if member < len(self.atoms):
            return self.atoms[member]
        kind = int(self.pool.kinds[member])
        if kind == PRODUCT:
            return self._product(member, 0)
        first, second, shift, exponent = self.pool.numbers[member].tolist()
        inner = Term(self._product(member, 0), first), Term(self._product(member, 1), second)
        return (Factor(_NAMES[kind], (*inner, Term((), shift)), exponent),)

    def _product(self, member: int, side: int) -> Product:
        parts, powers = self.pool.parts[member, side], self.pool.powers[member, side]
        factors: Product = ()
        for part, power in zip(parts.tolist(), powers.tolist(), strict=True):
            if power:
                factors += powered(self._block(part), power)
        return factors


def values_of(products: list[Product], sample: Sample) -> Floats:
    """The values of each product, shaped (products, rows)."""
    layout = Layout(tuple(map(Term, products)), sample)
    tape = trace(layout.program, sample.columns, sample.targets[0].weights)
    return tape.value[[term.root for term in layout.nodes.terms[: len(products)]]]


@cache
def _kinds(functions: tuple[str, ...], products: int, powers: int) -> Ints:
    drawn = [CODES[name] for name in functions for _ in range(_ODDS.get(name, 1))]
    return np.array([PRODUCT] * products + [POWER_OF_SUM] * powers + drawn)


def _atoms(parent: Sum, wish: Wish, context: Context) -> tuple[list[Product], Atoms]:
    rng, sample = context.rng, context.sample
    used, inputs = inputs_in(parent), sample.varying
    favoured = {*used, *rng.sample(inputs, min(len(inputs), max(_FEW_INPUTS - len(used), 3)))}
    odds = [1.0 if i in used else 0.6 * min(1, 5 / len(inputs)) for i in inputs]
    listed = [(6 if sample.positive[i] else 4) if i in favoured else 0 for i in inputs]

    wanted = _MANY_PLAIN if context.chance(0.2) else _FEW_PLAIN
    plain = rng.sample(list(sample.plain_functions), min(len(sample.plain_functions), wanted))
    plain = [factor for factor in plain if factor.function in context.functions]
    own = _parts(parent, context) + ([wish.focus] if wish.focus else [])
    parts = [(factor,) for factor in plain] + own
    odds += [0.25 * sum(odds) / max(len(parts), 3)] * len(parts)
    costs = [context.per_input] * len(inputs) + [factors_cost(p, context.per_input) for p in parts]
    known = (sample.plain_functions[factor] for factor in plain)
    values = np.vstack([sample.data.columns[inputs], *known, values_of(own, sample)])
    focus = len(odds) - 1 if wish.focus else -1
    atoms = Atoms(
        values, np.array(costs), np.cumsum(odds), np.array(listed + [2] * len(parts)), focus
    )
    return [(Factor(INPUT, i),) for i in inputs] + parts, atoms


def _parts(parent: Sum, context: Context) -> list[Product]:
    """A few of the parent's functions, inner sums and products, and a few archived blocks."""
    own: list[Product] = []
    for path, terms in sums_in(parent):
        if path and len(terms) > 1:
            own.append((bracketed(terms),))
        for factors, _, _ in terms:
            if path and len(factors) > 1:
                own.append(factors)
            own += [(base_of(f),) for f in factors if f.function not in (INPUT, BRACKET)]
    archived = context.rng.sample(context.archive, min(len(context.archive), 2))
    return context.rng.sample(own, min(len(own), 3)) + [(block,) for block in archived]
