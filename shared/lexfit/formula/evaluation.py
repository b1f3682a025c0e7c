"""A tree's values, by NumPy and exactly as written: no protection, scaling or clipping."""

from collections.abc import Mapping

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import VARIABLE, Node, fold


def evaluate(tree: Node, columns: Floats) -> Floats:
    """The value at each row of an (inputs, rows) matrix. It is NaN or infinite where undefined."""
    return evaluate_columns(tree, columns, columns.shape[1])


def evaluate_columns(tree: Node, columns: Floats | Mapping[int, Floats], rows: int) -> Floats:
    """The same, for columns that need not be in one matrix."""

    def value(node: Node, args: list[Floats | float]) -> Floats | float:
        if node.op == VARIABLE:
            return columns[node.column]
        if node.is_number:
            return node.value
        # An argument that an operator computed is ours to overwrite, which saves an allocation.
        spare = (a for a, arg in zip(args, node.args, strict=True) if arg.args and np.ndim(a))
        result: Floats = OPERATORS[node.op].ufunc(*args, out=next(spare, None))
        return result

    with np.errstate(all="ignore"):
        values = fold(tree, value)
    if tree.args and isinstance(values, np.ndarray):
        return values
    return np.full(rows, values, dtype=np.float64)
