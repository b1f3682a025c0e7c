"""Expressions' values and errors in a kernel, computed only as far as a comparison needs.

An error matters only when it is compared, and a sum of squares only grows. So rows are taken a
block at a time, and most objects lose on their first block.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexfit.arrays import Floats, Ints
from lexfit.compiled import inlined, reduction, step
from lexfit.formula.dispatch import apply

BLOCK = 512  # rows
TIE = 1e-12  # RMSEs tie within this share of themselves plus the target's spread.

Records = NDArray[Any]

NODE = np.dtype(
    [
        ("code", np.int64),  # an operator's code, or -1 - column for a variable
        ("left", np.int64),
        ("right", np.int64),  # A function's argument is both its left and its right.
        ("size", np.int64),
        ("computed", np.int64),  # rows whose values are known
        ("summed", np.int64),  # rows that the error covers
        ("error", np.float64),  # the sum of squares so far
    ]
)


class Semantics(NamedTuple):
    """The expressions of a derivation, which share their parts. Arrays are indexed by node."""

    nodes: Records
    values: Floats  # (nodes, rows)
    target: Floats
    weights: Floats  # scaled so that a whole error is (RMSE / the target's spread) ** 2
    pending: Ints  # a stack as deep as the largest expression


def bar(error: float) -> float:
    """What an error must be under to beat this one by more than rounding."""
    root: float = max(np.sqrt(error) * (1 - TIE) - TIE, 0.0)
    return root * root


_bar = inlined(bar)


@step
def beats(semantics: Semantics, challenger: int, holder: int) -> bool:
    """Whether the challenger has the lower error. Only the winner's is computed to the end."""
    a, b, rows = semantics.nodes[challenger], semantics.nodes[holder], len(semantics.target)
    while challenger != holder:
        ahead = a.error < _bar(b.error)
        if (a if ahead else b).summed == rows:
            return bool(ahead)
        _add_block(semantics, challenger if ahead else holder)
    return False


@inlined
def is_under(semantics: Semantics, node: int, limit: float) -> bool:
    """Whether the error is under the limit, in which case it is now whole."""
    record = semantics.nodes[node]
    while record.error < limit and record.summed < len(semantics.target):
        _add_block(semantics, node)
    return bool(record.error < limit)


@step
def _add_block(semantics: Semantics, node: int) -> None:
    record, rows = semantics.nodes[node], len(semantics.target)
    start, stop = record.summed, min(record.summed + BLOCK, rows)
    _compute(semantics, node, stop)
    record.error += _squares(
        semantics.values[node, start:stop],
        semantics.target[start:stop],
        semantics.weights[start:stop],
    )
    record.summed = stop
    if not record.error < np.inf:
        record.error, record.summed = np.inf, rows


@inlined
def _compute(semantics: Semantics, node: int, stop: int) -> None:
    """Extend the values of a node, and of its parts, to this many rows."""
    nodes, values, pending = semantics.nodes, semantics.values, semantics.pending
    pending[0], depth = node, int(nodes[node].computed < stop)
    while depth:
        node = pending[depth - 1]
        left, right, start = nodes[node].left, nodes[node].right, nodes[node].computed
        if min(nodes[left].computed, nodes[right].computed) < stop:
            pending[depth] = left if nodes[left].computed < stop else right
            depth += 1
        else:
            out = values[node, start:stop]
            apply(nodes[node].code, values[left, start:stop], values[right, start:stop], out)
            nodes[node].computed = stop
            depth -= 1


@reduction
def _squares(values: Floats, target: Floats, weights: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += _weighted(values[row], target[row], weights[row]) ** 2
    return total


@inlined
def _weighted(value: float, target: float, weight: float) -> float:
    """Kept out of the reduction, whose reordering could multiply before it subtracts."""
    return (value - target) * weight
