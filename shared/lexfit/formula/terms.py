"""A formula as a sum of terms, each a number times powers of factors: the form for algebra.

Every function here returns sums in one order with like terms collected, so equal forms are equal
tuples. Cancelling x/x widens a formula's domain; nothing here narrows it.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import PARAMETER, VARIABLE, Node, fold

INPUT, BRACKET = "", "("  # the factors that apply no function

MOST_TERMS = 100  # in an expanded sum
MOST_PAIRS = 600  # of terms multiplied in one expansion


class Factor(NamedTuple):
    function: str  # INPUT, BRACKET or a function's name
    argument: "int | Sum"  # an input's column, or else a sum
    exponent: float = 1.0
    free: bool = False  # whether fitting may change the exponent

    @property
    def column(self) -> int:
        """The column of a factor that is an input."""
        assert isinstance(self.argument, int)
        return self.argument

    @property
    def inner(self) -> "Sum":
        """The sum inside this factor, which for an input is empty."""
        return () if isinstance(self.argument, int) else self.argument


class Term(NamedTuple):
    factors: tuple[Factor, ...]
    coefficient: float = 1.0
    free: bool = False  # whether fitting may change the coefficient


Sum = tuple[Term, ...]  # The empty sum is 0.


class TooLargeToExpand(Exception):
    pass


def collected(terms: Iterable[Term]) -> Sum:
    """The sum of these terms."""
    merged: dict[tuple[Factor, ...], Term] = {}
    for term in terms:
        if like := merged.get(term.factors):
            term = Term(term.factors, like.coefficient + term.coefficient, like.free or term.free)
        merged[term.factors] = term
    return tuple(sorted(term for term in merged.values() if term.coefficient))


def combined(factors: Iterable[Factor]) -> tuple[Factor, ...]:
    """The product of these factors."""
    merged: dict[object, Factor] = {}
    for factor in factors:
        base = factor[:2]
        if like := merged.get(base):
            factor = Factor(*base, like.exponent + factor.exponent, like.free or factor.free)
        merged[base] = factor
    return tuple(sorted(factor for factor in merged.values() if factor.exponent))


def times(a: Term, b: Term) -> Term:
    return Term(combined(a.factors + b.factors), a.coefficient * b.coefficient, a.free or b.free)


def scaled(terms: Sum, by: float) -> Sum:
    return tuple(Term(factors, by * coefficient, free) for factors, coefficient, free in terms)


def as_term(terms: Sum) -> Term:
    """A sum as one term, in brackets if need be."""
    if len(terms) > 1:
        return Term((Factor(BRACKET, terms),))
    return terms[0] if terms else Term((), 0.0)


def as_sum(term: Term) -> Sum:
    """One term as a sum, without brackets that only a number stands before."""
    match term.factors:
        case [Factor("(", tuple(inner), 1.0, False)]:
            return collected(times(Term((), term.coefficient, term.free), each) for each in inner)
    return (term,) if term.coefficient else ()


def raised(terms: Sum, exponent: float, free: bool = False) -> Term:
    """A sum to a power. Only a whole power is spread over a product, whose signs are unknown."""
    base = as_term(terms)
    whole = exponent == round(exponent) and not free
    lone = len(base.factors) == 1 and base.factors[0][2:] == (1.0, False) and base.coefficient > 0
    if whole or lone or not base.factors:
        coefficient = _value_of("pow", base.coefficient, exponent)
        if math.isfinite(coefficient) and (coefficient or not base.coefficient):
            powers = (Factor(*f[:2], f.exponent * exponent, f.free or free) for f in base.factors)
            return Term(combined(powers), coefficient, base.free)
    return Term((Factor(BRACKET, terms, exponent, free),))


def applied(function: str, terms: Sum) -> Term:
    """A function of a sum."""
    if function == "sqrt":
        return raised(terms, 0.5)
    if not (number := as_term(terms)).factors:
        value = _value_of(function, number.coefficient)
        if math.isfinite(value):
            return Term((), value, number.free)
    if (parity := OPERATORS[function].parity) and terms and terms[-1].coefficient < 0:
        return Term((Factor(function, scaled(terms, -1)),), float(parity))
    return Term((Factor(function, terms),))


def multiplied_out(a: Sum, b: Sum) -> Sum:
    if len(a) * len(b) > MOST_PAIRS:
        raise TooLargeToExpand
    return collected(term for p in a for q in b for term in as_sum(times(p, q)))


def terms_of(tree: Node, *, expand: bool = False) -> Sum:
    """A tree as a sum. `expand` multiplies out products of sums, or raises TooLargeToExpand."""

    def multiply(a: Sum, b: Sum) -> Sum:
        if expand and len(a) > 1 and len(b) == 1 and b[0] == raised(a, -1):
            return (Term(()),)
        return multiplied_out(a, b) if expand else as_sum(times(as_term(a), as_term(b)))

    def power(base: Sum, exponent: Term) -> Sum:
        if exponent.factors:  # a**b is held as exp(b*log(a)), and written as a power again
            return (applied("exp", (times(exponent, applied("log", base)),)),)
        if expand and len(base) > 1 and not exponent.free and exponent.coefficient in range(2, 13):
            return multiplied_out(base, power(base, Term((), exponent.coefficient - 1)))
        return as_sum(raised(base, exponent.coefficient, exponent.free))

    def visit(node: Node, args: list[Sum]) -> Sum:
        if any(expand and len(arg) > MOST_TERMS for arg in args):
            raise TooLargeToExpand
        match node.op, args:
            case "add", [a, b]:
                return collected(a + b)
            case "sub", [a, b]:
                return collected(a + scaled(b, -1))
            case "neg", [a]:
                return scaled(a, -1)
            case "mul", [a, b]:
                return multiply(a, b)
            case "div", [a, b]:
                return multiply(a, as_sum(raised(b, -1)))
            case "pow", [a, b]:
                return power(a, as_term(b))
            case function, [a]:
                return as_sum(applied(function, a))
        if node.op == VARIABLE:
            return (Term((Factor(INPUT, node.column),)),)
        return as_sum(Term((), node.value, node.op == PARAMETER))

    return fold(tree, visit)


def _value_of(op: str, *args: float) -> float:
    with np.errstate(all="ignore"):
        return float(OPERATORS[op].ufunc(*args))
