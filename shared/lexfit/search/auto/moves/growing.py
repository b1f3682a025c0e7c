"""Moves that open a sum somewhere in the parent, and grow new terms in it."""

from collections.abc import Iterator

from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.growth import grown
from lexfit.search.auto.moves.exponents import inputs_to_try, sometimes_freed
from lexfit.search.auto.moves.places import some_sum, some_term
from lexfit.search.auto.normal import is_positive
from lexfit.search.auto.sites import Product, base_of, bracketed, logarithm, with_sum, with_term
from lexfit.search.auto.workspace import Wish, values_of

# TIR's denominator and its outer functions: the powers of a new sum, with None for exp.
_OPENINGS = (-1.0, -1.0, -1.0, 1.0, 1.0, 0.5, 0.5, -0.5, 2.0, -2.0, None, None, None)


def regrow(parent: Sum, context: Context) -> Iterator[Sum]:
    """Replace or add terms in any sum."""
    path, terms = some_sum(parent, context)
    count = min(len(terms), context.rng.choice((0, 0, 0, 1, 1, 1, 1, 2, 2, 3, len(terms))))
    dropped = context.rng.sample(range(len(terms)), count)
    children = grown(parent, path, dropped, _how_many(count, context), Wish(), context)
    yield from sometimes_freed(children, context)


def open_factor(parent: Sum, context: Context) -> Iterator[Sum]:
    """Multiply a term or a whole sum by a power of a new sum, or its exponential, and grow that."""
    path, terms, i = some_term(parent, context, whole=0.4)
    factors, positive = terms[i].factors, context.sample.positive
    if context.fits_powers and context.chance(0.5):
        factors = tuple(f if f.inner else f._replace(free=positive[f.column]) for f in factors)

    # Some of the term's factors may move into the new sum, to be replaced or added to there.
    power, share = context.rng.choice(_OPENINGS), context.rng.choice((0.0, 0.0, 0.3, 0.5, 1.0))
    moved = tuple(factor for factor in factors if context.chance(share))
    if not (power and (1 / power) % 1 == 0) and not all(
        is_positive(f, context.sample) for f in moved
    ):
        moved = ()
    if power:
        opening = Factor(BRACKET, (Term((Factor(BRACKET, (Term(moved),), 1 / power),)),), power)
    else:
        opening = Factor("exp", (logarithm(moved),))
    rest = tuple(factor for factor in factors if factor not in moved)
    opened = with_sum(
        parent, path, with_term(terms, i, terms[i]._replace(factors=(*rest, opening)))
    )
    dropped = [0] if moved and context.chance(0.6) else []
    most = _how_many(len(dropped), context)
    children = grown(opened, (*path, (i, len(rest))), dropped, most, Wish(), context)
    yield from sometimes_freed(children, context)


def multiply(parent: Sum, context: Context) -> Iterator[Sum]:
    """Give a term or a whole sum new factors with fitted powers, screened by their logarithms."""
    path, terms, i = some_term(parent, context, whole=0.35)
    factors = terms[i].factors
    focus = _argument(factors, context) if factors and context.chance(0.45) else ()

    # The term's positive factors move into an exponential, as logarithms that may be dropped.
    offered = [factor for factor in factors if not factor.inner or context.chance(0.7)]
    lowest = values_of([(base_of(factor),) for factor in offered], context.sample).min(axis=1)
    moved = [
        factor
        for factor, low in zip(offered, lowest, strict=True)
        if (low > 0 if factor.inner else is_positive(factor, context.sample))
    ]
    logs = [logarithm((base_of(factor),), factor.exponent) for factor in moved]
    dropped = [j for j, factor in enumerate(moved) if context.chance(0.7 if factor.inner else 0.1)]
    if context.chance(0.3):
        absent = set(inputs_to_try(parent, context)).difference(f.argument for f in moved)
        logs += [logarithm((Factor(INPUT, column),), 0.0) for column in sorted(absent)]
    rest = tuple(factor for factor in factors if factor not in moved)
    opening = Factor("exp", (*logs, Term((), 0.0)))
    opened = with_sum(
        parent, path, with_term(terms, i, terms[i]._replace(factors=(*rest, opening)))
    )
    most = 1 if focus else context.rng.choice((1, 1, 2, 3))
    children = grown(
        opened, (*path, (i, len(rest))), dropped, most, Wish(focus, logs=True), context
    )
    yield from sometimes_freed(children, context) if context.chance(0.5) else children


def wrap(parent: Sum, context: Context) -> Iterator[Sum]:
    """Replace some terms of a sum, or some factors of a term, by a function of them."""
    rng = context.rng
    path, terms = some_sum(parent, context)
    varying = [i for i, term in enumerate(terms) if term.factors]
    dropped = rng.sample(varying, min(len(varying), rng.choice((1, 1, 1, 2, 2, len(varying)))))
    if len(dropped) > 1:
        focus: Product = (bracketed(tuple(terms[i] for i in dropped)),)
    elif dropped:
        (i,), factors = dropped, terms[dropped[0]].factors
        replaced = tuple(rng.sample(factors, rng.choice((1, rng.randint(1, len(factors))))))
        focus = _argument(replaced, context) if context.chance(0.65) else replaced
        rest = Term(tuple(factor for factor in factors if factor not in replaced), 0.0, True)
        parent = with_sum(parent, path, with_term(terms, i, rest, terms[i]))
        dropped = [i + 1] if context.chance(0.4) else [i, i + 1]
    else:
        return
    yield from sometimes_freed(grown(parent, path, dropped, 1, Wish(focus), context), context)


def _argument(factors: Product, context: Context) -> Product:
    """Something that these factors are a function of. A fitted power hints at a missed function."""
    rng = context.rng
    odds = [3 if f.inner else 2 if f.free or f.exponent % 1 else 0.5 for f in factors]
    (factor,) = rng.choices(factors, odds)
    varying = tuple(term for term in factor.inner if term.factors)
    if not varying:
        return (base_of(factor),)
    if len(varying) > 1 and context.chance(0.4):
        return (bracketed(varying),)
    inner = rng.choice(varying).factors
    if context.chance(0.5 if any(f.inner for f in inner) else 0.15):
        return _argument(inner, context)
    return inner


def _how_many(dropped: int, context: Context) -> int:
    return max(1, min(dropped, 3)) + context.rng.choice((0, 0, 0, 1, 1, 2, 6))
