"""Moves that change the parent's shape directly, and leave the rest to fitting and pruning."""

import math
from collections.abc import Iterator

import numpy as np

from lexfit.formula.terms import BRACKET, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.moves.places import some_sum, some_term
from lexfit.search.auto.rewriting import rewritten
from lexfit.search.auto.sites import (
    Product,
    base_of,
    bracketed,
    inputs_in,
    sums_in,
    with_factor,
    with_sum,
    with_term,
)
from lexfit.search.auto.workspace import values_of

# Where each function is nearly straight: a point, and its slope and value there.
_STRAIGHT = {
    BRACKET: (1.0, 1.0, 1.0),
    "exp": (0.0, 1.0, 1.0),
    "log": (1.0, 1.0, 0.0),
    "cos": (math.pi / 2, -1.0, 0.0),
    "acos": (0.0, -1.0, math.pi / 2),
    "abs": (0.3, 1.0, 0.3),
}
_THROUGH_ZERO = (0.0, 1.0, 0.0)


def enclose(parent: Sum, context: Context) -> Iterator[Sum]:
    """Put most of a sum inside a function that starts out nearly straight, for the fit to bend."""
    rng = context.rng
    path, terms = ((), parent) if context.chance(0.6) else some_sum(parent, context)
    inner = tuple(term for term in terms if term.factors and context.chance(0.8))
    if not inner:
        return
    (values,) = values_of([(bracketed(inner),)], context.sample)
    middle, width = float(values.mean()), float(np.ptp(values))
    function = rng.choice([BRACKET, BRACKET, BRACKET, *context.functions])
    centre, slope, level = _STRAIGHT.get(function, _THROUGH_ZERO)
    scale = rng.choice((-1, 1)) * rng.uniform(0.5, 1.0) / width
    argument = (Term((bracketed(inner),), scale), Term((), centre - scale * middle))
    exponent = rng.choice((-1.0, 0.5, 2.0)) if function == BRACKET else 1.0
    factor = Factor(function, argument, exponent, function == BRACKET and context.chance(0.5))
    gain = 1 / (scale * slope * exponent)
    rest = (term for term in terms if term not in inner)
    yield with_sum(parent, path, (*rest, Term((factor,), gain), Term((), middle - gain * level)))


def shift(parent: Sum, context: Context) -> Iterator[Sum]:
    """Give some of a term's factors an offset of their own: x becomes x + c."""
    path, terms, i = some_term(parent, context)

    def shifted(factor: Factor) -> Factor:
        typical = 1.0 if factor.inner else context.sample.scales[factor.column]
        offset = Term((), typical * context.rng.choice((0.01, 0.01, 0.3)))
        return Factor(BRACKET, (Term((base_of(factor),)), offset), factor.exponent, factor.free)

    factors = tuple(shifted(f) if context.chance(0.6) else f for f in terms[i].factors)
    if factors != terms[i].factors:
        yield with_sum(parent, path, with_term(terms, i, terms[i]._replace(factors=factors)))


def remove(parent: Sum, context: Context) -> Iterator[Sum]:
    """Take out one term or factor, or the function around a sum."""
    path, terms, i = some_term(parent, context)
    factors = terms[i].factors
    if len(terms) > 1 and (not factors or context.chance(0.5)):
        yield with_sum(parent, path, with_term(terms, i))
    elif factors:
        j = context.rng.randrange(len(factors))
        inner = tuple(term for term in factors[j].inner if term.factors or context.chance(0.5))
        new = with_factor(factors, j, *[bracketed(inner)] * (bool(inner) and context.chance(0.6)))
        yield with_sum(
            parent, path, with_term(terms, i, *_in_place_of(terms[i : i + 1], [new], context))
        )


def hoist(parent: Sum, context: Context) -> Iterator[Sum]:
    """Let one term's block stand for the like blocks of its neighbours, as a common factor."""
    options = [
        (path, terms, factor)
        for path, terms in sums_in(parent)
        for term in terms
        for factor in term.factors
        if factor.inner and len(terms) > 1
    ]
    if not options:
        return
    path, terms, block = context.rng.choice(options)
    columns = inputs_in(block.inner)
    sharing = tuple(term for term in terms if block in term.factors or context.chance(0.85))
    products = [
        (block, *(f for f in term.factors if not (f.inner and inputs_in(f.inner) <= columns)))
        for term in sharing
    ]
    inner = tuple(
        Term(t.factors[1:], t.coefficient) for t in _in_place_of(sharing, products, context)
    )
    rest = (term for term in terms if term not in sharing)
    yield with_sum(parent, path, (*rest, Term((block, bracketed(inner)))))


def rewrite(parent: Sum, context: Context) -> Iterator[Sum]:
    """Write the same function another way, in which other coefficients are free."""
    if options := list(rewritten(parent, context.sample)):
        context.work += 30 * len(options)
        yield context.rng.choice(options)


def _in_place_of(terms: Sum, products: list[Product], context: Context) -> Sum:
    """The products, each with the coefficient that brings it nearest to its term."""
    values = values_of([*(term.factors for term in terms), *products], context.sample)
    old, new = values[: len(terms)], values[len(terms) :]
    ratios = ((old * new).sum(axis=1) / (new * new).sum(axis=1)).tolist()
    return tuple(
        Term(product, term.coefficient * ratio)
        for term, product, ratio in zip(terms, products, ratios, strict=True)
    )
