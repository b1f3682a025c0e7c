"""Simplify: expand an expression into terms, and prune those that do not help."""

from contextlib import suppress

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.terms import Sum, TooLargeToExpand, terms_of
from lexfit.formula.tree import Node
from lexfit.formula.writing import tree_of

SLACK, FLOOR = 1e-9, 1e-12  # An RMSE is no worse within these shares of itself and the spread.


def simplify(tree: Node, data: Data, spread: float, max_size: int) -> Node:
    """The tree as a pruned sum, which fits no worse. `spread` is that of the search's target."""
    allowed = _allowance(data.rmse(evaluate(tree, data.columns)), spread)
    for expand in (True, False):
        # Expanding can swell a formula, or lose its digits to cancellation.
        with suppress(TooLargeToExpand):
            simple = tree_of(_pruned(terms_of(tree, expand=expand), data, spread))
            small = simple.size <= max(max_size, tree.size)
            if small and data.rmse(evaluate(simple, data.columns)) <= allowed:
                return simple
    return tree


def _pruned(terms: Sum, data: Data, spread: float) -> Sum:
    """Drop the term that is missed least, for as long as the fit is no worse without it."""
    values = {term: evaluate(tree_of((term,)), data.columns) for term in terms}
    with np.errstate(all="ignore"):
        while len(values) > 1:
            total = np.sum(list(values.values()), axis=0)
            without = {term: data.rmse(total - values[term]) for term in values}
            idlest = min(without, key=without.__getitem__)
            if not without[idlest] <= _allowance(data.rmse(total), spread) < np.inf:
                break
            del values[idlest]
    return tuple(values)


def _allowance(rmse: float, spread: float) -> float:
    return rmse * (1 + SLACK) + FLOOR * spread
