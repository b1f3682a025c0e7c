"""An input such as a timestamp, whose spread is tiny beside its size, is measured from nearby."""

from dataclasses import replace

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.tree import VARIABLE, Node, fold

_NARROW = 1e-3  # as a share of its size: a range on which all powers of an input look alike


def origins_of(box: Floats) -> Floats:
    """For each input, 0 or else a round number just below its range."""
    low, high = box.T
    narrow = (low < high) & (high - low < _NARROW * np.abs(low))
    step = 10.0 ** np.floor(np.log10(np.where(narrow, high - low, 1.0)))
    return np.where(narrow, np.floor(low / step) * step, 0.0)


def measured_from(origins: Floats, data: Data) -> Data:
    if not origins.any():
        return data
    shifted = data.columns - origins[:, None]
    return replace(data, columns=shifted, stated_box=data.box - origins[:, None])


def restored(tree: Node, origins: Floats) -> Node:
    """A tree over inputs measured from these origins, as a tree over the inputs themselves."""

    def visit(node: Node, args: list[Node]) -> Node:
        if node.op == VARIABLE and (origin := float(origins[node.column])):
            return node - origin if origin > 0 else node + -origin
        return replace(node, args=tuple(args))

    return fold(tree, visit) if origins.any() else tree
