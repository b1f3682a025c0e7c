"""A sum of terms as the tree that a person would write."""

import math
from fractions import Fraction
from functools import lru_cache

from lexfit.formula.terms import BRACKET, Factor, Sum, Term, as_sum
from lexfit.formula.tree import Node, call, constant, parameter, product, variable

PI_POWERS = (0.0, 1.0, -1.0, 2.0, -2.0)
_LARGEST_DENOMINATOR = 64


def tree_of(terms: Sum) -> Node:
    """Higher powers come first and the number last, but a sum starts with a plus where it can."""
    if not terms:
        return constant(0)
    ordered = sorted(terms, key=_place)
    first = next((term for term in ordered if term.coefficient > 0), ordered[0])
    tree = _term(first)
    for term in ordered:
        if term is not first:
            magnitude = _term(term._replace(coefficient=abs(term.coefficient)))
            tree = tree + magnitude if term.coefficient > 0 else tree - magnitude
    return tree


def _place(term: Term) -> tuple[object, ...]:
    return not term.factors, [(f.function, f.argument, -f.exponent) for f in term.factors]


def _term(term: Term) -> Node:
    if not term.factors and not term.free and round(term.coefficient, 3) == term.coefficient:
        return constant(term.coefficient)  # x/10 reads well, but x + 1/10 does not.
    above, below = _coefficient(abs(term.coefficient), term.free)
    for factor in term.factors:
        side = above if factor.exponent > 0 else below
        side.append(_power(_base(factor), abs(factor.exponent), factor.free))
    above = above or [constant(1)]
    if term.coefficient < 0:
        lead = above[0]
        above[0] = Node(lead.op, (), -lead.value) if lead.is_number else -lead
    return product(above) / product(below) if below else product(above)


def _coefficient(value: float, free: bool) -> tuple[list[Node], list[Node]]:
    """What a positive coefficient puts above the fraction bar, and below it."""
    if free:
        return [parameter(value)], []
    if (named := as_named_number(value)) is None:
        return [constant(value)], []
    fraction, pi_power = named
    if fraction.numerator > 1 and not pi_power and round(value, 2) == value:
        return [constant(value)], []  # 0.7*x, not 7*x/10
    above, below = ([constant(n)] * (n != 1) for n in fraction.as_integer_ratio())
    if pi_power:
        (above if pi_power > 0 else below).append(_power(constant(math.pi), abs(pi_power), False))
    return above, below


@lru_cache(maxsize=4096)
def as_named_number(value: float) -> tuple[Fraction, float] | None:
    """The simple fraction and the power of pi whose product is this value, if there are any."""
    if not 1e-4 < abs(value) < 1e4:
        return None
    for pi_power in PI_POWERS:
        rest = value / math.pi**pi_power
        fraction = Fraction(rest).limit_denominator(_LARGEST_DENOMINATOR)
        simple = fraction.denominator == 1 or (abs(fraction.numerator) < 100 and fraction != 0)
        if simple and math.isclose(fraction, rest, rel_tol=1e-15):
            return fraction, pi_power
    return None


def _power(base: Node, exponent: float, free: bool) -> Node:
    if free:
        return base ** parameter(exponent)
    if exponent == 0.5:
        return call("sqrt", base)
    if math.isclose(3 * exponent, round(3 * exponent), rel_tol=1e-15) and exponent % 1:
        return base ** (constant(round(3 * exponent)) / 3)
    return base if exponent == 1 else base**exponent


def _base(factor: Factor) -> Node:
    if isinstance(factor.argument, int):
        return variable(factor.argument)
    if factor.function == BRACKET:
        return tree_of(factor.argument)
    if factor.function == "exp" and len(factor.argument) == 1:
        (term,) = factor.argument
        for log in term.factors:
            if log.function == "log" and log[2:] == (1.0, False):
                rest = term._replace(factors=tuple(f for f in term.factors if f is not log))
                return tree_of(log.inner) ** tree_of(as_sum(rest))
    return call(factor.function, tree_of(factor.argument))
