"""Other ways to write the same function, each one step of algebra away."""

import math
from collections.abc import Iterator, Sequence

from lexfit.formula.intervals import bounds
from lexfit.formula.terms import BRACKET, Factor, Sum, Term, combined, raised, scaled, times
from lexfit.formula.writing import tree_of
from lexfit.search.auto.normal import is_positive
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.sites import base_of, sums_in, with_factor, with_sum, with_term


def rewritten(formula: Sum, sample: Sample) -> Iterator[Sum]:
    for path, terms in sums_in(formula):
        for new in (*_factored(terms), *_within_terms(terms, sample)):
            yield with_sum(formula, path, new)


def _factored(terms: Sum) -> Iterator[Sum]:
    """Draw out what the terms that share a factor have in common: a*b + a*c is a*(b + c)."""
    groups: dict[object, list[Term]] = {}
    for term in terms:
        for factor in term.factors:
            groups.setdefault((_outline(factor), factor.exponent > 0), []).append(term)
    for group in dict.fromkeys(tuple(group) for group in groups.values() if len(group) > 1):
        common = _common(group)
        inner = tuple(
            Term(_divided(term.factors, common), term.coefficient, term.free) for term in group
        )
        yield (*(t for t in terms if t not in group), Term((*common, Factor(BRACKET, inner))))


def _outline(factor: Factor) -> object:
    """A factor's base with its numbers rounded, as two fits of one block differ a little."""
    if isinstance(factor.argument, int):
        return factor.argument
    return factor.function, tuple(
        (
            f"{term.coefficient:.1e}",
            tuple((_outline(f), round(f.exponent, 1)) for f in term.factors),
        )
        for term in factor.argument
    )


def _common(group: Sequence[Term]) -> tuple[Factor, ...]:
    powers = [{_outline(f): f.exponent for f in term.factors} for term in group]
    common = []
    for factor in group[0].factors:
        exponents = [each.get(_outline(factor), 0.0) for each in powers]
        if min(exponents) > 0 or max(exponents) < 0:
            common.append(factor._replace(exponent=min(exponents, key=abs)))
    return tuple(common)


def _divided(factors: tuple[Factor, ...], common: tuple[Factor, ...]) -> tuple[Factor, ...]:
    powers = {_outline(factor): factor.exponent for factor in common}
    left = (f._replace(exponent=f.exponent - powers.get(_outline(f), 0.0)) for f in factors)
    return tuple(f for f in left if abs(f.exponent) > 0.02 * f.free)


def _within_terms(terms: Sum, sample: Sample) -> Iterator[Sum]:
    for i, term in enumerate(terms):
        for j, factor in enumerate(term.factors):
            rest = term._replace(factors=with_factor(term.factors, j))
            if factor.function == BRACKET:
                options = (*_multiplied_out(rest, factor), *_rebased(rest, factor, sample))
                options += tuple(_unrooted(rest, factor, sample))
            elif factor.function in ("sin", "cos"):
                options = (*_turned(rest, factor), *_by_double_angle(rest, factor))
            elif factor.function == "log":
                options = (*_split_logarithm(rest, factor, sample), *_inverted(rest, factor))
            elif factor.function == "tanh":
                options = tuple(_by_exponential(rest, factor))
            elif factor.function in ("asin", "acos"):
                options = tuple(_complemented(rest, factor))
            else:
                continue
            for new in options:
                yield with_term(terms, i, *new)


def _multiplied_out(rest: Term, bracket: Factor) -> Iterator[Sum]:
    if bracket[2:] == (1.0, False):
        yield tuple(times(rest, term) for term in bracket.inner)
    elif bracket[2:] == (2.0, False) and len(bracket.inner) < 4:
        yield tuple(times(rest, times(a, b)) for a in bracket.inner for b in bracket.inner)


def _rebased(rest: Term, bracket: Factor, sample: Sample) -> Iterator[Sum]:
    """Move factors between a bracket and its term: c/sqrt(c**2 - v**2) is 1/sqrt(1 - v**2/c**2)."""
    power = bracket.exponent
    drawn = [term.factors for term in bracket.inner if term.factors]
    drawn += [(factor,) for factors in drawn if len(factors) > 1 for factor in factors]
    if not bracket.free:
        drawn += [(f._replace(exponent=-f.exponent / power),) for f in rest.factors]
    for factors in dict.fromkeys(drawn):
        whole = not bracket.free and power % 1 == 0 and all(f.exponent % 1 == 0 for f in factors)
        if whole or all(is_positive(factor, sample) for factor in factors):
            inverse = Term(tuple(f._replace(exponent=-f.exponent) for f in factors))
            outside = (Factor(*f[:2], f.exponent * power, f.free or bracket.free) for f in factors)
            inner = bracket._replace(argument=tuple(times(term, inverse) for term in bracket.inner))
            yield (rest._replace(factors=combined((*rest.factors, *outside, inner))),)


def _unrooted(rest: Term, root: Factor, sample: Sample) -> Iterator[Sum]:
    """A root of a whole power, such as sqrt(u**2), is u or -u where u keeps one sign."""
    match root.inner:
        case [Term([inner], scale)] if root.exponent % 1 and inner.exponent % 1 == 0:
            power = inner.exponent * root.exponent
            span = bounds(tree_of((Term((base_of(inner),)),)), sample.box)
            if power % 1 == 0 and span and (span[0] > 0 or span[1] < 0):
                number = abs(scale) ** root.exponent * math.copysign(1, span[0]) ** power
                yield (times(rest, Term((inner._replace(exponent=power),), number)),)


def _turned(rest: Term, wave: Factor) -> Iterator[Sum]:
    """Take the nearest quarter turns out of a phase: sin(u + 1.6) is cos(u + 0.03)."""
    phase = sum(term.coefficient for term in wave.inner if not term.factors)
    quarters = round(phase / (math.pi / 2))
    if quarters and not wave.free and wave.exponent % 1 == 0:
        inner = (*wave.inner, Term((), -quarters * math.pi / 2))
        quarters += wave.function == "cos"
        factor = Factor("cos" if quarters % 2 else "sin", inner, wave.exponent)
        yield (times(rest, Term((factor,), (-1.0 if quarters % 4 > 1 else 1.0) ** wave.exponent)),)


def _by_double_angle(rest: Term, wave: Factor) -> Iterator[Sum]:
    def at(function: str, times_angle: float, exponent: float, coefficient: float) -> Term:
        angle = tuple(t._replace(coefficient=times_angle * t.coefficient) for t in wave.inner)
        return times(rest, Term((Factor(function, angle, exponent),), coefficient))

    half = rest._replace(coefficient=rest.coefficient / 2)
    if wave[2:] == (2.0, False):
        yield half, at("cos", 2, 1, 0.5 if wave.function == "cos" else -0.5)
        yield rest, at("sin" if wave.function == "cos" else "cos", 1, 2, -1)
    elif wave[2:] == (1.0, False) and wave.function == "cos":
        yield rest, at("sin", 0.5, 2, -2)
        yield rest._replace(coefficient=-rest.coefficient), at("cos", 0.5, 2, 2)


def _by_exponential(rest: Term, tanh: Factor) -> Iterator[Sum]:
    """tanh(u) is 1 - 2/(exp(2*u) + 1), and its reciprocal is 1 + 2/(exp(2*u) - 1)."""
    if abs(tanh.exponent) == 1 and not tanh.free:
        for sign in (1, -1):  # It is odd, so -u serves as well.
            growth = Term((Factor("exp", scaled(tanh.inner, 2 * sign)),))
            below = Factor(BRACKET, (Term((), tanh.exponent), growth), -1.0)
            yield scaled((rest, times(rest, Term((below,), -2 * tanh.exponent))), sign)


def _complemented(rest: Term, angle: Factor) -> Iterator[Sum]:
    """asin(u) and acos(u) add up to a right angle."""
    if angle[2:] == (1.0, False):
        other = Factor("asin" if angle.function == "acos" else "acos", angle.inner)
        yield times(rest, Term((), math.pi / 2)), times(rest, Term((other,), -1.0))


def _inverted(rest: Term, log: Factor) -> Iterator[Sum]:
    """log(a/b) is -log(b/a)."""
    if log[2:] == (1.0, False) and len(log.inner) == 1:
        yield (times(rest, Term((Factor("log", (raised(log.inner, -1),)),), -1.0)),)


def _split_logarithm(rest: Term, log: Factor, sample: Sample) -> Iterator[Sum]:
    if log[2:] == (1.0, False) and len(log.inner) == 1 and log.inner[0].coefficient > 0:
        factors, scale, _ = log.inner[0]
        if all(is_positive(factor, sample) for factor in factors):
            logs = (Term((Factor("log", (Term((Factor(*f[:2]),)),)),), f.exponent) for f in factors)
            yield tuple(times(rest, term) for term in (*logs, Term((), math.log(scale))))
