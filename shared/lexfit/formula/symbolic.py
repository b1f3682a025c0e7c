"""A tree as a SymPy expression, built from objects: SymPy would execute text."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import sympy

from lexfit.formula.tree import CONSTANT, VARIABLE, Node, fold

_NOT_BY_NAME = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": operator.pow,
    "neg": operator.neg,
    "abs": sympy.Abs,
}


def sympy_of(tree: Node, names: Sequence[str]) -> Any:
    """The symbols carry the columns' names exactly."""

    def build(node: Node, args: list[Any]) -> Any:
        if node.op == VARIABLE:
            return sympy.Symbol(names[node.column])
        if node.is_number:
            return _number(node)
        if node.op == "pow" and args[1].is_Rational and abs(args[1]) > 64:
            args[1] = sympy.Float(args[1])  # SymPy would work out 9**9**9 digit by digit.
        return (_NOT_BY_NAME.get(node.op) or getattr(sympy, node.op))(*args)

    return fold(tree, build)


def _number(node: Node) -> Any:
    if abs(node.value) == math.pi:
        return sympy.pi if node.value > 0 else -sympy.pi
    fraction = Fraction(node.value).limit_denominator(12 if node.op == CONSTANT else 1)
    if float(fraction) == node.value and abs(fraction) < 1e6:
        return sympy.Rational(fraction.numerator, fraction.denominator)
    return sympy.Float(repr(node.value), 17)
