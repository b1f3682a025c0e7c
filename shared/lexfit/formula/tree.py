"""Expression trees over numbered inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TypeVar

T = TypeVar("T")

VARIABLE = "variable"
CONSTANT = "constant"  # a number that is part of the structure, such as the 2 of a square
PARAMETER = "parameter"  # a number that fitting may change


@dataclass(frozen=True, eq=False)
class Node:
    """A leaf, or an operator from `operators.OPERATORS` applied to its arguments.

    Python's arithmetic builds trees, exactly as written: `variable(0) ** 2 + parameter(1.5)`.
    """

    op: str
    args: tuple[Node, ...] = ()
    value: float = 0.0  # a number's value, or a variable's column
    name: str = ""  # parameters that share a name are one parameter

    @cached_property
    def size(self) -> int:
        """The number of nodes."""
        return sum(1 for _ in postfix(self))

    @property
    def is_number(self) -> bool:
        return self.op in (CONSTANT, PARAMETER)

    @property
    def column(self) -> int:
        return int(self.value)

    # A dataclass's own would recurse, and a sum of a few hundred terms is too deep for that.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.op == other.op and _flat(self) == _flat(other)

    def __hash__(self) -> int:
        return hash(_flat(self))

    def __add__(self, other: Node | float) -> Node:
        return call("add", self, other)

    def __sub__(self, other: Node | float) -> Node:
        return call("sub", self, other)

    def __mul__(self, other: Node | float) -> Node:
        return call("mul", self, other)

    def __truediv__(self, other: Node | float) -> Node:
        return call("div", self, other)

    def __pow__(self, other: Node | float) -> Node:
        return call("pow", self, other)

    def __neg__(self) -> Node:
        return call("neg", self)


def variable(column: int) -> Node:
    return Node(VARIABLE, (), float(column))


def constant(value: float) -> Node:
    return Node(CONSTANT, (), float(value))


def parameter(value: float, name: str = "") -> Node:
    return Node(PARAMETER, (), float(value), name)


def call(op: str, *args: Node | float) -> Node:
    return Node(op, tuple(arg if isinstance(arg, Node) else constant(arg) for arg in args))


def product(factors: Iterable[Node]) -> Node:
    """The factors multiplied from left to right, or 1 if there are none."""
    return reduce(Node.__mul__, list(factors) or [constant(1)])


def postfix(tree: Node) -> Iterator[Node]:
    """Every node, each after its arguments."""
    pending, backwards = [tree], []
    while pending:
        backwards.append(pending.pop())
        pending += backwards[-1].args
    return reversed(backwards)


def _flat(tree: Node) -> tuple[tuple[str, float, str], ...]:
    return tuple([(node.op, node.value, node.name) for node in postfix(tree)])


def fold(tree: Node, visit: Callable[[Node, list[T]], T]) -> T:
    """Combine a tree from its leaves up. `visit` gets a node and the results for its arguments."""
    stack: list[T] = []
    for node in postfix(tree):
        first = len(stack) - len(node.args)
        stack[first:] = [visit(node, stack[first:])]
    return stack[0]


def parameters_of(tree: Node) -> list[Node]:
    """The parameters from left to right, a named one where it first occurs."""
    nodes = enumerate(node for node in postfix(tree) if node.op == PARAMETER)
    return list({node.name or position: node for position, node in nodes}.values())


def with_parameters(tree: Node, values: Iterable[float]) -> Node:
    """The same tree with other values for `parameters_of` it."""
    remaining = iter(values)
    named: dict[str, Node] = {}

    def refill(node: Node, args: list[Node]) -> Node:
        if node.op != PARAMETER:
            return Node(node.op, tuple(args)) if args else node
        if not node.name or node.name not in named:
            named[node.name] = parameter(next(remaining), node.name)
        return named[node.name]

    return fold(tree, refill)


def columns_of(tree: Node) -> list[int]:
    """The inputs that a tree reads, in ascending order."""
    return sorted({node.column for node in postfix(tree) if node.op == VARIABLE})


def depth_of(tree: Node) -> int:
    """The most operators above any one leaf."""
    return fold(tree, lambda _, depths: 1 + max(depths, default=-1))
