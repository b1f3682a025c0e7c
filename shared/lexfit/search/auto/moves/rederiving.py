"""Where an input or a product enters through a tangle of its own, try one plain function of it.

The search soon learns how a law separates, and then fills each part with an approximation. This
move cuts one such part out whole, and solves the small problem that is left.
"""

import math
from collections.abc import Iterator

from lexfit.formula.terms import INPUT, Factor, Sum, Term, combined
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import intricacy_of
from lexfit.search.auto.growth import grown
from lexfit.search.auto.sites import (
    Path,
    Product,
    bracketed,
    inputs_in,
    logarithm,
    powered,
    sums_in,
    with_sum,
)
from lexfit.search.auto.workspace import Wish, values_of


def rederive(parent: Sum, context: Context) -> Iterator[Sum]:
    options: list[tuple[Path, Sum, Product, Product]] = []
    odds = []
    for path, terms in sums_in(parent):
        for term in terms:
            for focus in _arguments(term):
                rest, tangle = _without(term.factors, focus)
                options.append((path, terms, focus, rest))
                odds.append(min(tangle, 4) * (0.5 if path else 1))
    context.work += 12 * len(options)
    if not any(odds):
        return
    path, terms, focus, rest = context.rng.choices(options, odds)[0]
    outline = _outline(rest, focus)
    tangle_terms = tuple(
        t for t in terms if _outline(_without(t.factors, focus)[0], focus) == outline
    )
    others = tuple(term for term in terms if term not in tangle_terms)

    if context.chance(0.3):  # as rest * (a + b*f(focus))
        opened = with_sum(parent, path, (Term(rest, 0.0, True), *tangle_terms, *others))
        dropped = [k + 1 for k in range(len(tangle_terms)) if context.chance(0.9)]
        dropped += [0] * context.chance(0.3)
        yield from grown(opened, path, dropped, 1, Wish(focus, alone=True), context)
        return

    ratio = (bracketed(tangle_terms), *powered(rest, -1))  # as rest * focus**a * f(focus)**b
    values, base = values_of([ratio, focus], context.sample)
    if values.min() > 0 or values.max() < 0:
        sign = math.copysign(1, values[0])
        logs = [Term((Factor("log", (Term(ratio, sign),)),))]
        if base.min() > 0 and context.chance(0.6):
            logs.append(logarithm(focus, 0.0))
        opened = with_sum(
            parent, path, (Term((*rest, Factor("exp", tuple(logs))), sign, True), *others)
        )
        most, wish = context.rng.choice((1, 1, 1, 2)), Wish(focus, alone=True, logs=True)
        yield from grown(opened, (*path, (0, len(rest))), [0], most, wish, context)


def _arguments(term: Term) -> list[Product]:
    """A term's inputs, and the products of inputs inside its blocks, at their lowest powers."""
    found: list[Product] = []
    for path, terms in sums_in((term,)):
        for factors, _, _ in terms:
            inputs = [factor for factor in factors if factor.function == INPUT]
            found += [(Factor(INPUT, factor.argument),) for factor in inputs]
            largest = max((abs(factor.exponent) for factor in inputs), default=0)
            inputs = [factor for factor in inputs if abs(factor.exponent) > 0.15 * largest]
            if path and len(inputs) > 1:
                root = math.copysign(min(abs(f.exponent) for f in inputs), inputs[0].exponent)
                found.append(tuple(_whole(factor, root) for factor in inputs))
    return list(dict.fromkeys(found))


def _without(factors: Product, focus: Product) -> tuple[Product, float]:
    """The factors less all that depends on the focus's inputs alone, and how tangled that is."""
    columns = {factor.argument for factor in focus}
    rest, tangle = [], 0.0
    for factor in factors:
        if factor.function == INPUT:
            if {factor.argument} == columns:
                tangle += 1.5 if factor.free or factor.exponent % 1 else 0.2
            else:
                rest.append(
                    _whole(factor) if factor.free and factor.argument in columns else factor
                )
            continue
        own = tuple(term for term in factor.inner if inputs_in((term,)) <= columns)
        if own == factor.inner or factor.function == "exp":
            tangle += intricacy_of(own) / 2
            factor = factor._replace(argument=tuple(t for t in factor.inner if t not in own))
        if factor.inner:
            rest.append(factor)
    return tuple(rest), tangle


def _outline(factors: Product, focus: Product) -> object:
    """What tells two terms' other factors apart, but for a power of the focus."""
    lead = focus[0]
    power = sum(f.exponent for f in factors if f[:2] == lead[:2]) / lead.exponent
    return [
        factor.function or (factor.argument, round(2 * factor.exponent))
        for factor in combined((*factors, *powered(focus, -power)))
        if round(2 * factor.exponent)
    ]


def _whole(factor: Factor, root: float = 1.0) -> Factor:
    return Factor(INPUT, factor.argument, float(round(factor.exponent / root)))
