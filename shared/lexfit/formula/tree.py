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


@dataclass(frozen=True)
class Node:
    """A leaf, or an operator from `operators.OPERATORS` applied to its arguments.

    Python's arithmetic builds trees, exactly as written: `variable(0) ** 2 + parameter(1.5)`.
    """

    op: str
    args: tuple[Node, ...] = ()
    value: float = 0.0  # a number's value, or a variable's column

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


def parameter(value: float) -> Node:
    return Node(PARAMETER, (), float(value))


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


def fold(tree: Node, visit: Callable[[Node, list[T]], T]) -> T:
    """Combine a tree from its leaves up. `visit` gets a node and the results for its arguments."""
    stack: list[T] = []
    for node in postfix(tree):
        first = len(stack) - len(node.args)
        stack[first:] = [visit(node, stack[first:])]
    return stack[0]


def parameters_of(tree: Node) -> list[float]:
    """The values of the parameters, from left to right."""
    return [node.value for node in postfix(tree) if node.op == PARAMETER]


def with_parameters(tree: Node, values: Iterable[float]) -> Node:
    """The same tree with other values for its parameters, from left to right."""
    remaining = iter(values)

    def refill(node: Node, args: list[Node]) -> Node:
        if node.op == PARAMETER:
            return parameter(next(remaining))
        return Node(node.op, tuple(args)) if args else node

    return fold(tree, refill)


def columns_of(tree: Node) -> list[int]:
    """The inputs that a tree reads, in ascending order."""
    return sorted({node.column for node in postfix(tree) if node.op == VARIABLE})
