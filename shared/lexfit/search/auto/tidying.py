"""Write a formula as a person would: of the forms that algebra reaches, the shortest."""

import math
from contextlib import suppress

from lexfit.formula.terms import BRACKET, Factor, Sum, Term
from lexfit.search.auto.cost import size_of
from lexfit.search.auto.normal import NO_VALUE, normalised, regauged
from lexfit.search.auto.rewriting import rewritten
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.sites import sums_in

_MOST_STEPS = 8
_GAUGED = 8  # the shortest forms at each step, as finding the plainest gauge is slow


def tidied(terms: Sum, sample: Sample, slack: float) -> Sum:
    """`slack` is how close to 1 a coefficient must be for snapping to be likely to remove it."""
    best = plainest_gauge(terms, slack)
    for _ in range(_MOST_STEPS):
        forms, options = [], [best]
        for form in rewritten(best, sample):
            with suppress(*NO_VALUE):
                forms.append(normalised(form, sample))
        for form in sorted(dict.fromkeys(forms), key=lambda f: size_of(f, slack))[:_GAUGED]:
            with suppress(*NO_VALUE):
                options.append(plainest_gauge(form, slack))
        shortest = min(filter(None, options), key=lambda option: _clutter(option, slack))
        if shortest is best:
            break
        best = shortest
    return best


def plainest_gauge(terms: Sum, slack: float) -> Sum:
    """Scale each bracket so that the fewest numbers need writing: x + 2.5, not 0.4*x + 1."""
    return tuple(_plainest_term(term, slack) for term in terms)


def _plainest_term(term: Term, slack: float) -> Term:
    coefficient, factors = term.coefficient, []
    for factor in term.factors:
        if factor.inner:
            factor = factor._replace(argument=plainest_gauge(factor.inner, slack))
        if factor.function == BRACKET:
            options = [regauged(factor, gauge) for gauge in factor.inner]
            coefficient, factor = min(
                ((coefficient * number, option) for number, option in options),
                key=lambda pair: _clutter((Term(pair[1:], pair[0]),), slack),
            )
        factors.append(factor)
    return Term(tuple(factors), coefficient, term.free)


def _clutter(terms: Sum, slack: float) -> float:
    """The size. Ties go to plain numbers, plus signs, small phases and few fraction bars."""
    clutter = float(size_of(terms, slack))
    for _, inner in sums_in(terms):
        for factors, coefficient, _ in inner:
            clutter += 0.3 * (abs(abs(coefficient) - 1) > slack)
            clutter += 0.1 * (abs(coefficient - round(coefficient)) > slack * abs(coefficient))
            clutter += 0.01 * (coefficient < 0) + sum(map(_awkwardness, factors))
    return clutter + 0.2 * all(term.coefficient < 0 for term in terms)


def _awkwardness(factor: Factor) -> float:
    phases = (abs(term.coefficient) for term in factor.inner if not term.factors)
    turned = factor.function in ("sin", "cos") and sum(phases) > math.pi / 4
    return 0.5 * turned + 0.02 * (factor.exponent < 0)
