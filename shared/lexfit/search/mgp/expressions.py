"""MGP's expressions outside the kernel: postfix codes, which are cheap to store and compare."""

from lexfit.formula.dispatch import ARITIES, CODES
from lexfit.formula.tree import Node, variable

Expression = tuple[int, ...]  # an operator's code, or -1 - column for a variable

_NAMES = tuple(CODES)


def tree_from(expression: Expression) -> Node:
    stack: list[Node] = []
    for code in expression:
        if code < 0:
            stack.append(variable(-1 - code))
        else:
            stack[-ARITIES[code] :] = [Node(_NAMES[code], tuple(stack[-ARITIES[code] :]))]
    return stack[0]
