"""A target so large or small that its square leaves float64 is searched in another unit."""

import math
from dataclasses import replace

from lexfit.data import Data
from lexfit.formula.terms import Sum, terms_of
from lexfit.formula.tree import Node, call
from lexfit.formula.writing import tree_of

_MOST_DECADES = 100


def in_range(data: Data) -> tuple[Data, float]:
    """The data to search, and the power of ten that their target was divided by."""
    decades = math.floor(math.log10(data.spread))
    if not _MOST_DECADES < abs(decades) < 308 or data.y.min() == data.y.max():
        return data, 1.0
    unit = float(f"1e{decades}")
    return replace(data, y=data.y / unit), unit


def in_units(tree: Node, unit: float) -> Node:
    """A formula for the divided target, as one for the target itself."""
    if unit == 1:
        return tree
    if tree.op == "sqrt" and len(inner := terms_of(tree.args[0])) > 1:
        lead = abs(inner[-1].coefficient)  # It goes outside, or the root would show the unit too.
        tree, unit = call("sqrt", _times(inner, 1 / lead)), unit * math.sqrt(lead)
    return _times(terms_of(tree), unit)


def _times(terms: Sum, by: float) -> Node:
    """Without the product's rounding, which would write 2.5e-250 as 2.5000000000000003e-250."""
    return tree_of(
        tuple(t._replace(coefficient=float(f"{by * t.coefficient:.15g}")) for t in terms)
    )
