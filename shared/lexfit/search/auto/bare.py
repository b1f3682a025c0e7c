"""Bare blocks: functions with no fitted number inside, such as exp(-a*b/c) or log(1 - a).

A law in consistent units has such blocks, since its arguments are pure numbers.
"""

from functools import cache

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.formula.evaluation import evaluate_columns
from lexfit.formula.terms import Sum, Term, terms_of
from lexfit.formula.tree import Node, call, constant, postfix, variable
from lexfit.search.auto.context import Context
from lexfit.search.auto.settings import ALWAYS
from lexfit.search.auto.sites import Product, product_of, substituted

_U, _V, _ONE = variable(0), variable(1), constant(1)
# What a function is applied to, made of two products of atoms, and how many of each are drawn.
_ARGUMENTS = {
    _U: 120,
    _U + _V: 40,
    _U - _V: 40,
    _U * (_ONE - _V): 30,
    _U * (_ONE + _V): 20,
    _U**_V: 25,
    (_ONE + _U) ** _V: 15,
    (_ONE - _U) ** _V: 10,
}
_FUNCTIONS = (
    *(call("exp", u) for u in (_U, -_U)),
    *(call(name, u) for name in ("log", "sqrt") for u in (_U, _ONE + _U, _ONE - _U)),
    *(call(name, _U) for name in ("sin", "cos", "tanh", "atan", "asin")),
    _U,
)
_POWERS = (1, 1, 1, 1, 1, 1, -1, -1, -1, 2)
_LONGEST, _LONGER = 4, 0.42  # a product's atoms, and the chance of each after the first
_LEAST_RANGE, _MOST_SIZE = 0.03, 50  # of an argument that is a pure number


class BareBlocks:
    """A few thousand of them, drawn at random. No two differ only by a scale and a shift."""

    def __init__(self, atoms: list[Product], values: Floats, context: Context) -> None:
        rng, rows = np.random.default_rng(context.rng.getrandbits(64)), values.shape[1]
        self._atoms = atoms
        self._functions = _allowed(_FUNCTIONS, context.settings.operators)
        forms = _allowed(tuple(_ARGUMENTS), context.settings.operators)
        self._forms = [form for form in forms for _ in range(_ARGUMENTS[form])]
        self._powers = _drawn_powers(2 * len(self._forms), len(atoms), rng).reshape(
            2, -1, len(atoms)
        )
        table = values[:, None] ** np.arange(-_LONGEST, 2 * _LONGEST + 1)[:, None]
        products = table[np.arange(len(atoms)), self._powers + _LONGEST].prod(axis=2)
        parts = np.split(products, np.cumsum([_ARGUMENTS[form] for form in forms])[:-1], axis=1)
        arguments = np.vstack([_values(*pair) for pair in zip(forms, parts, strict=True)])
        bends = (np.ptp(arguments, axis=1) > _LEAST_RANGE) & (
            np.abs(arguments).max(axis=1) < _MOST_SIZE
        )
        self._arguments = np.flatnonzero(bends)[
            _distinct(arguments[bends, 0] + arguments[bends, 1] / 3)
        ]
        blocks = np.vstack([_values(f, arguments[None, self._arguments]) for f in self._functions])
        spread = (blocks[:, 2] - blocks[:, 0]) / (blocks[:, 1] - blocks[:, 0])
        (defined,) = np.nonzero(np.isfinite(blocks.sum(axis=1) + spread))
        self._kept = defined[_distinct(spread[defined])]
        self.values: Floats = blocks[self._kept]
        context.work += 1000 + len(blocks) * rows / 80

    def block(self, number: int) -> Sum:
        function, place = divmod(self._kept[number], len(self._arguments))
        argument = self._arguments[place]
        products = [(Term(product_of(self._atoms, each)),) for each in self._powers[:, argument]]
        inner = substituted(terms_of(self._forms[argument]), products)
        return substituted(terms_of(self._functions[function]), [inner])


@cache
def _allowed(trees: tuple[Node, ...], operators: tuple[str, ...]) -> list[Node]:
    known = {*ALWAYS, "neg", *operators}
    return [tree for tree in trees if all(n.op in known for n in postfix(tree) if n.args)]


def _drawn_powers(count: int, atoms: int, rng: np.random.Generator) -> Ints:
    """Each atom's power in this many products."""
    lengths = rng.geometric(1 - _LONGER, count)
    drawn = rng.choice(_POWERS, (count, _LONGEST)) * (np.arange(_LONGEST) < lengths[:, None])
    powers = np.zeros((count, atoms), np.int64)
    np.add.at(powers, (np.arange(count)[:, None], rng.integers(atoms, size=drawn.shape)), drawn)
    return powers


def _values(tree: Node, inputs: Floats) -> Floats:
    """`inputs` is (inputs, blocks, rows)."""
    flat = {column: each.ravel() for column, each in enumerate(inputs)}
    return evaluate_columns(tree, flat, inputs[0].size).reshape(inputs.shape[1:])


def _distinct(keys: Floats) -> Ints:
    """Where each value first occurs, in order."""
    return np.sort(np.unique(keys.astype(np.float32), return_index=True)[1])
