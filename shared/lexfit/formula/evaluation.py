"""A tree's values, by NumPy and exactly as written: no protection, scaling or clipping."""

from collections.abc import Iterator, Mapping

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import VARIABLE, Node, columns_of, fold

_BLOCK = 2**16  # rows, whose intermediate values stay in the processor's cache


def evaluate(tree: Node, columns: Floats) -> Floats:
    """The value at each row of an (inputs, rows) matrix. It is NaN or infinite where undefined."""
    rows = columns.shape[1]
    if rows <= _BLOCK:
        return evaluate_columns(tree, columns, rows)
    values = np.empty(rows)
    for part, block in _blocks({column: columns[column] for column in columns_of(tree)}, rows):
        values[part] = evaluate_columns(tree, block, len(values[part]))
    return values


def defined_values(tree: Node, columns: Mapping[int, Floats], rows: int) -> Floats:
    """A prediction from the columns that a tree uses: NaN where it or any of them is not finite."""
    values, hidden = np.empty(rows), columns.keys() - fold(tree, _showing)
    for part, block in _blocks(columns, rows):
        found = values[part]
        found[:] = evaluate_columns(tree, block, len(found))
        for each in (found, *(block[column] for column in hidden)):
            if not (finite := np.isfinite(each)).all():
                found[~finite] = np.nan
    return values


def _showing(node: Node, args: list[set[int]]) -> set[int]:
    """The columns that cannot be infinite or NaN unless this node is too."""
    if node.op in ("add", "sub", "mul", "neg"):
        return set().union(*args)
    return args[0] if node.op == "div" else {node.column} if node.op == VARIABLE else set()


def _blocks(columns: Mapping[int, Floats], rows: int) -> Iterator[tuple[slice, dict[int, Floats]]]:
    for start in range(0, rows, _BLOCK):
        part = slice(start, start + _BLOCK)
        yield part, {column: np.ascontiguousarray(each[part]) for column, each in columns.items()}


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
