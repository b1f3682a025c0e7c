"""Let the fit choose the powers of all inputs at once, and at times their exponential rates too.

Pruning then rounds or drops them. That finds a product of many inputs in one step, wherever in the
formula it stands.
"""

from collections.abc import Iterator

from lexfit.formula.terms import BRACKET, INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import intricacy_of
from lexfit.search.auto.moves.places import some_term
from lexfit.search.auto.normal import normalised
from lexfit.search.auto.sites import inputs_in, with_sum, with_term

_FREED_CHILDREN = 0.4
_MOST_INPUTS = 12
_RATES = 0.4


def free_exponents(parent: Sum, context: Context) -> Iterator[Sum]:
    """Free them in one term, or in all."""
    inputs = inputs_to_try(parent, context)
    if context.chance(0.35):
        yield _freed_throughout(parent, inputs, context)
    else:
        path, terms, i = some_term(parent, context)
        yield with_sum(parent, path, with_term(terms, i, freed(terms[i], inputs, context, _RATES)))


def sometimes_freed(children: Iterator[Sum], context: Context) -> Iterator[Sum]:
    for child in children:
        if context.fits_powers and context.chance(_FREED_CHILDREN):
            child = normalised(child, context.sample)
            if intricacy_of(child) < 26:
                child = _freed_throughout(child, inputs_to_try(child, context), context)
        yield child


def freed(term: Term, inputs: list[int], context: Context, rates: float = 0.0) -> Term:
    """The term with a free power of each of these inputs, and now and then of a block.

    By the chance `rates` it also gets exp(k*x) for some inputs x.
    """
    factors = [Factor(INPUT, i, 1e-3, True) for i in inputs]  # Like powers are combined later.
    if rates and "exp" in context.functions and context.chance(rates):
        varying, scales = context.sample.varying, context.sample.scales
        own = varying if len(varying) <= 5 else sorted(inputs_in((term,)))
        slopes = (Term((Factor(INPUT, i),), 1e-3 / scales[i], True) for i in own)
        factors.append(Factor("exp", tuple(slopes)))
    for function, argument, exponent, free in term.factors:
        if isinstance(argument, int):
            free = context.sample.positive[argument]
        elif function != "exp":
            free |= context.chance(0.4 if function == BRACKET and exponent != 1 else 0.08)
        factors.append(Factor(function, argument, exponent, free))
    return Term(tuple(factors), term.coefficient, term.free)


def inputs_to_try(parent: Sum, context: Context) -> list[int]:
    """The positive inputs whose powers are worth fitting: all, or the parent's and two more."""
    positive = [i for i in context.sample.varying if context.sample.positive[i]]
    if len(positive) <= _MOST_INPUTS:
        return positive
    used = inputs_in(parent).intersection(positive)
    return sorted({*context.rng.sample(positive, 2), *used})[:_MOST_INPUTS]


def _freed_throughout(terms: Sum, inputs: list[int], context: Context) -> Sum:
    def inside(factor: Factor) -> Factor:
        if not factor.inner:
            return factor
        return Factor(
            factor.function, _freed_throughout(factor.inner, inputs, context), *factor[2:]
        )

    visited = (Term(tuple(map(inside, factors)), c, free) for factors, c, free in terms)
    return tuple(
        freed(t, inputs, context, _RATES / 4) if t.free and t.factors else t for t in visited
    )
