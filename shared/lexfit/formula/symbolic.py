"""A tree as a SymPy expression, built from objects: SymPy would execute text."""

import operator
from collections.abc import Sequence
from typing import Any

import sympy

from lexfit.formula.exports.exact import LARGEST_EXACT, fraction_of, name_of, settled
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import VARIABLE, Node, constant, fold

_SIGNS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
_LARGEST_EXACT_POWER = 64


def sympy_of(tree: Node, names: Sequence[str]) -> Any:
    """The symbols carry the columns' names exactly."""

    def build(node: Node, args: list[Any]) -> Any:
        if node.op == VARIABLE:
            return sympy.Symbol(names[node.column])
        if node.is_number:
            return _number(node)
        if node.op == "neg":
            return -args[0]
        args = [_within_floats(arg) for arg in args]
        if node.op == "pow":
            args = [_inexact(args[0], LARGEST_EXACT), _inexact(args[1], _LARGEST_EXACT_POWER)]
        elif node.op == "exp" and args[0].has(sympy.log):  # exp(n*log(a)) becomes a**n.
            args = [_inexact(args[0], _LARGEST_EXACT_POWER)]
        rule = OPERATORS[node.op]
        return (_SIGNS.get(rule.sign) or getattr(sympy, rule.sympy or rule.name))(*args)

    return fold(settled(tree), build)


def _number(node: Node) -> Any:
    if name := name_of(node):
        return -getattr(sympy, name) if node.value < 0 else getattr(sympy, name)
    if (fraction := fraction_of(node)) is not None:
        return sympy.Rational(fraction.numerator, fraction.denominator)
    return sympy.Float(repr(node.value), 17)


def _within_floats(expression: Any) -> Any:
    """Where inputs cancel, as in x - x + 9, numbers arise that `settled` could not see."""
    if not expression.is_number:
        return expression
    try:
        value = float(expression)
    except TypeError:  # It is not real.
        return sympy.nan
    return expression if 1e-300 < abs(value) < LARGEST_EXACT else _number(constant(value))


def _inexact(expression: Any, largest: int) -> Any:
    """With floats for its long fractions, whose powers SymPy would work out digit by digit."""
    long = [r for r in expression.atoms(sympy.Rational) if max(abs(r.p), r.q) > largest]
    return expression.xreplace({r: sympy.Float(r, 17) for r in long})
