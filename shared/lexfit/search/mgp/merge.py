"""MERGE and its labelling rules (section 4 of the paper)."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from lexfit.arrays import Ints
from lexfit.compiled import inlined, step
from lexfit.formula.dispatch import ARITIES, CODES
from lexfit.search.mgp.semantics import Records, Semantics, beats
from lexfit.search.streams import Stream, below

SEMANTIC, INCOMPLETE, BINARY, UNARY = range(4)

# A set of operators has a bit for each code. As a set of options, it may also have the bit
# REVERSED places higher, which stands for the same operator with its operands exchanged.
FUNCTIONS = sum(1 << code for code, arity in enumerate(ARITIES) if arity == 1)
ORDERED = sum(1 << CODES[name] for name in ("sub", "div", "pow"))
REVERSED = 32


class Object(NamedTuple):
    """A syntactic object, by its label."""

    kind: int
    node: int  # a semantic object's expression, or an incomplete one's operand
    operators: int
    depth: int  # 0 for an atom; it decides only between two operator objects


class Rules(NamedTuple):
    """How a stage derives."""

    steps: int
    elitist_selection: float
    elitist_survival: bool
    by_fitness: bool  # the interface condition; otherwise it chooses at random
    external_merge: float
    either_order: bool
    max_size: int


class Builder(NamedTuple):
    """What MERGE needs besides its two objects."""

    semantics: Semantics
    rules: Rules
    stream: Stream
    free: Ints  # two unused nodes; so is every node after both


@inlined
def merge(builder: Builder, left: Object, right: Object) -> Object:
    if left.kind >= BINARY and right.kind >= BINARY:
        return _merge_operators(left, right)
    if left.kind >= BINARY or right.kind >= BINARY:
        operator, operand = (left, right) if left.kind >= BINARY else (right, left)
        # Minimal Search finds the operator object first, so an incomplete object's own are lost.
        if operator.kind == BINARY:
            return Object(INCOMPLETE, operand.node, operator.operators, 1)
        a = b = _stripped(builder.semantics.nodes, operand.node)
        options = operator.operators
    else:
        a, b, options = left.node, right.node, left.operators | right.operators
    return Object(SEMANTIC, _phase_transition(builder, options, a, b), 0, 1)


@inlined
def _merge_operators(left: Object, right: Object) -> Object:
    """The shallower is the head. At one depth, the lower arity is, or else the two make a list."""
    depth = max(left.depth, right.depth) + 1
    if left.depth != right.depth:
        head = left if left.depth < right.depth else right
    elif left.kind != right.kind:
        head = left if left.kind == UNARY else right
    else:
        return Object(left.kind, -1, left.operators | right.operators, depth)
    return Object(head.kind, -1, head.operators, depth)


@inlined
def _stripped(nodes: Records, node: int) -> int:
    """A function replaces one at the root, and does not nest around it (section 4.6)."""
    return int(nodes[node].left) if is_function(nodes[node].code) else node


@inlined
def is_function(code: int) -> bool:
    return code >= 0 and (FUNCTIONS >> code) & 1 == 1


@step
def _phase_transition(builder: Builder, options: int, a: int, b: int) -> int:
    """The expression that the interface condition chooses: `a op b`, `op(a)`, or else a or b."""
    semantics, rules, stream, free = builder
    nodes = semantics.nodes
    size = 1 + nodes[a].size + (0 if options & FUNCTIONS else nodes[b].size)
    if not options or size > rules.max_size:
        second = beats(semantics, b, a) if rules.by_fitness else below(stream, 2) == 1
        return b if second else a
    if rules.either_order:
        options |= (options & ORDERED) << REVERSED
    if not rules.by_fitness:
        options = _one_of(options, stream)

    chosen, trial = free[0], free[1]
    _label(nodes[chosen], options, a, b, size)
    options &= options - 1
    while options:
        _label(nodes[trial], options, a, b, size)
        if beats(semantics, trial, chosen):
            chosen, trial = trial, chosen
        options &= options - 1
    free[0], free[1] = trial, max(chosen, trial) + 1
    return int(chosen)


@inlined
def _one_of(options: int, stream: Stream) -> int:
    count, rest = 0, options
    while rest:
        count, rest = count + 1, rest & (rest - 1)
    for _ in range(below(stream, count)):
        options &= options - 1
    return options & -options


@inlined
def _label(node: Any, options: int, a: int, b: int, size: int) -> None:
    """Make a node the first of these options. Nothing is computed yet."""
    option = np.int64(trailing_zeros(options))
    node.left, node.right = (a, b) if option < REVERSED else (b, a)
    node.code, node.size = option % REVERSED, size
    node.computed, node.summed, node.error = 0, 0, 0.0
