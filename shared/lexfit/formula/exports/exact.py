"""Which of a tree's numbers SymPy may keep exact. It would work out 9**9**9 digit by digit."""

import math
from fractions import Fraction

from lexfit.formula.evaluation import evaluate_columns
from lexfit.formula.tree import CONSTANT, VARIABLE, Node, constant, fold

LARGEST_EXACT = 10**6  # as a numerator or a denominator
_MODEST = 10**4  # the bound on every value inside a constant part that stays exact
_LARGEST_EXACT_SUBTREE = 9  # nodes, enough for sqrt(3/(4*pi))


def settled(tree: Node) -> Node:
    """The tree with each constant part that is not small and modest replaced by its value.

    That value is the one in `predict`, so it may be infinite or NaN.
    """

    def settle(node: Node, args: list[tuple[Node, bool]]) -> tuple[Node, bool]:
        if not args:
            return node, node.op != VARIABLE
        node = Node(node.op, tuple(arg for arg, _ in args))
        if not all(is_constant for _, is_constant in args):
            return node, False
        value = float(evaluate_columns(node, {}, 1)[0])
        values = [value, *(arg.value for arg in node.args if arg.is_number)]
        modest = all(1 / _MODEST < abs(each) < _MODEST for each in values)
        return node if modest and node.size <= _LARGEST_EXACT_SUBTREE else constant(value), True

    return fold(tree, settle)[0]


def fraction_of(number: Node) -> Fraction | None:
    """A whole number, or a plain fraction that is part of the structure, such as the 3/2 power."""
    if not abs(number.value) < LARGEST_EXACT:
        return None
    fraction = Fraction(number.value).limit_denominator(12 if number.op == CONSTANT else 1)
    return fraction if float(fraction) == number.value else None


def name_of(number: Node) -> str | None:
    """SymPy's name for a number's magnitude, if it has one."""
    if math.isnan(number.value):
        return "nan"
    return {math.pi: "pi", math.inf: "oo"}.get(abs(number.value))
