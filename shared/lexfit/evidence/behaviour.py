"""Where a formula is defined, and whether it rises or falls with each input, by intervals."""

import math
from functools import cache, reduce

import numpy as np

from lexfit.arrays import Floats
from lexfit.evidence.verdicts import Behaviour, InputBehaviour, Trend
from lexfit.formula.evaluation import evaluate
from lexfit.formula.formula import Formula
from lexfit.formula.intervals import SPLITS, bounds, enclose
from lexfit.formula.operators import OPERATORS
from lexfit.formula.parsing import parse
from lexfit.formula.program import program_of
from lexfit.formula.tree import VARIABLE, Node, call, columns_of, constant, fold

FAR = 1e6  # how many times its own width an input's range is stretched in search of a limit
_ONE = constant(1)


def behaviour_of(formula: Formula, box: Floats) -> Behaviour:
    """Over an (inputs, 2) box."""
    tree = formula.tree
    span = bounds(tree, box)
    inputs = [
        InputBehaviour(
            name=formula.names[column],
            range=tuple(box[column].tolist()),
            domain=span and (_limit(tree, box, column, 0), _limit(tree, box, column, 1)),
            trend=_trend(tree, box, column, is_defined=span is not None),
        )
        for column in columns_of(tree)
    ]
    finite = span if span and all(map(math.isfinite, span)) else None
    return Behaviour(defined=span is not None, bounds=finite, inputs=inputs)


def derivative(tree: Node, column: int) -> Node:
    """The slope by one input."""

    def chain(node: Node, slopes: list[Node | None]) -> Node | None:
        if not node.args:
            return _ONE if node.op == VARIABLE and node.column == column else None
        links = (_by_argument(node, side) * slope for side, slope in enumerate(slopes) if slope)
        return reduce(Node.__add__, links) if any(slopes) else None

    return fold(tree, chain) or constant(0)


def _by_argument(node: Node, side: int) -> Node:
    given = node.args[0], node.args[-1], node

    def fill(part: Node, args: list[Node]) -> Node:
        return given[part.column] if part.op == VARIABLE else Node(part.op, tuple(args), part.value)

    return fold(_rule(node.op, side), fill)


@cache
def _rule(op: str, side: int) -> Node:
    return parse(OPERATORS[op].derivatives[side], ("a", "b", "v"))


def _trend(tree: Node, box: Floats, column: int, *, is_defined: bool) -> Trend:
    slope = derivative(tree, column)
    width = np.diff(box)
    seen = evaluate(slope, box[:, :1] + width * np.random.default_rng(0).random((len(box), 256)))
    up, down = (seen > 0).any(), (seen < 0).any()
    if up and down:
        return "both"
    # A slope may be infinite on the box's edge, as that of sqrt(x) is at 0.
    inside = box + width * [1e-12, -1e-12]
    # The root is defined just where the slope keeps its sign.
    if is_defined and (up or down) and bounds(call("sqrt", slope if up else -slope), inside):
        return "rises" if up else "falls"
    return "unproven"


def _limit(tree: Node, box: Floats, column: int, side: int) -> float | None:
    """How far one end of an input's range can move with the formula still proven defined."""
    program, wider = program_of(tree), box.copy()

    def holds(end: float) -> bool:
        wider[column, side] = end
        return not math.isnan(enclose(program, wider, SPLITS)[0])

    low, high = box[column].tolist()
    good: float = high if side else low
    bad = good + (1 if side else -1) * FAR * (high - low or abs(good) or 1.0)
    if holds(bad):
        return None
    if min(good, bad) <= 0 <= max(good, bad) and holds(1e-12 * good) and not holds(1e-12 * bad):
        return 0.0
    for _ in range(80):
        middle = good / 2 + bad / 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return good
