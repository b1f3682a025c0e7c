"""The form in which the search holds a formula: every coefficient free, and none redundant."""

import math

from lexfit.formula.terms import (
    BRACKET,
    INPUT,
    Factor,
    Sum,
    Term,
    applied,
    collected,
    combined,
)
from lexfit.search.auto.sample import Sample

NO_VALUE = (ArithmeticError, ValueError)


def normalised(terms: Sum, sample: Sample) -> Sum:
    """The same function. It raises one of NO_VALUE for one that has none, such as 1/0."""
    flat: list[Term] = []
    for term in terms:
        if not term.coefficient:
            continue
        coefficient, factors = _product(term, sample)
        if len(factors) == 1 and factors[0].function == BRACKET and factors[0][2:] == (1.0, False):
            flat += [Term(f, coefficient * c, True) for f, c, _ in factors[0].inner]
        else:
            flat.append(Term(factors, coefficient, True))
    return collected(flat)


def _product(term: Term, sample: Sample) -> tuple[float, tuple[Factor, ...]]:
    coefficient, factors = term.coefficient, []
    exponent_terms: list[Term] = []  # A product of exponentials is one exponential.
    for factor in term.factors:
        function, _, exponent, free = factor
        if function == INPUT or not exponent:
            factors.append(factor)
        elif function == "exp":
            exponent_terms += [Term(f, c * exponent, True) for f, c, _ in factor.inner]
        else:
            inner = normalised(factor.inner, sample)
            if function == BRACKET:
                number, parts = _power(inner, exponent, free, sample)
            else:
                number, parts = _function(function, inner, exponent, free, sample)
            coefficient *= number
            factors += parts
    if exponent_terms:
        number, parts = _exponential(normalised(tuple(exponent_terms), sample), sample)
        coefficient *= number
        factors += parts
    product = combined(factors)
    if sample.indicators:  # A positive power of an input that is 0 or 1 is that input.
        product = tuple(
            Factor(*f[:2])
            if not f.inner and f.argument in sample.indicators and f.exponent > 0
            else f
            for f in product
        )
    return coefficient, product


def _power(inner: Sum, exponent: float, free: bool, sample: Sample) -> tuple[float, list[Factor]]:
    if not inner:
        return math.pow(0.0, exponent), []
    if len(inner) == 1:
        factors, coefficient, _ = inner[0]
        whole = not free and exponent % 1 == 0
        if whole or (coefficient > 0 and all(is_positive(f, sample) for f in factors)):
            spread = (Factor(f[0], f[1], f.exponent * exponent, f.free or free) for f in factors)
            number, parts = _product(Term(tuple(spread), math.pow(coefficient, exponent)), sample)
            return number, list(parts)
    # With the largest term fixed, any of the others can still be fitted down to nothing.
    gauge = max(inner, key=lambda term: _magnitude(term, sample))
    number, bracket = regauged(Factor(BRACKET, inner, exponent, free), gauge)
    return number, [bracket]


def regauged(bracket: Factor, gauge: Term) -> tuple[float, Factor]:
    """Move a bracket's scale outside it, by fixing one of its terms' coefficients at 1 or -1."""
    _, _, exponent, free = bracket
    scale = abs(gauge.coefficient) if free or exponent % 1 else gauge.coefficient
    inner = tuple(Term(t.factors, t.coefficient / scale, t is not gauge) for t in bracket.inner)
    return math.pow(scale, exponent), Factor(BRACKET, inner, exponent, free)


def _function(
    function: str, inner: Sum, exponent: float, free: bool, sample: Sample
) -> tuple[float, list[Factor]]:
    match function, inner:
        case "log", [Term([Factor("exp", tuple(power), 1.0)], scale)]:
            plain = normalised((*power, Term((), math.log(scale))), sample)
            return _power(plain, exponent, free, sample)
        case "log", [Term([_] as factors, 1.0)]:  # log(x) has no scale until a move gives it one.
            inner = (Term(tuple(factors)),)
    parts, number, _ = applied(function, inner)
    if number < 0 and parts and (free or exponent % 1):
        return 1.0, [Factor(function, inner, exponent, free)]
    return math.pow(number, exponent), [Factor(f[0], f[1], exponent, free) for f in parts]


def _exponential(inner: Sum, sample: Sample) -> tuple[float, list[Factor]]:
    """exp(a + p*log(u) + v) is e**a * u**p * exp(v)."""
    number, parts, rest = 1.0, [], []
    for term in inner:
        match term.factors:
            case []:
                number *= math.exp(term.coefficient)
            case [Factor("log", tuple(base), 1.0, False)]:
                scale, power = _power(base, term.coefficient, True, sample)
                number *= scale
                parts += power
            case _:
                rest.append(term)
    return number, [*parts, Factor("exp", tuple(rest))] if rest else parts


def is_positive(factor: Factor, sample: Sample) -> bool:
    """Whether the base of this factor is sure to be positive."""
    if isinstance(factor.argument, int):
        return sample.positive[factor.argument]
    return factor.function == "exp" or factor.free or factor.exponent % 1 != 0


def _magnitude(term: Term, sample: Sample) -> float:
    """Roughly how large a term's values are."""
    size = abs(term.coefficient)
    for function, argument, exponent, _ in term.factors:
        if isinstance(argument, int):
            size *= sample.scales[argument] ** exponent
        elif function == BRACKET:
            size *= max(_magnitude(each, sample) for each in argument) ** exponent
    return size
