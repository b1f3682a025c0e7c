"""Fitted coefficients: a few of the terms that MGP derived, weighted by least squares."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy.linalg import qr

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.intervals import bounds
from lexfit.formula.terms import Sum, Term, TooLargeToExpand, terms_of, times
from lexfit.formula.tree import Node
from lexfit.formula.writing import tree_of

MOST_REACH = 10  # times its range on the rows, which is as far as a term may range over the box
LARGEST = 1e290  # coefficient, which leaves room in float64 for fitting to change it
SHORTLIST = 6  # terms that get a full trial at each step
NODE_COST = 0.5  # of a coefficient's
DEPENDENT = 1e-8  # A term adds nothing when the others leave less than this share of it.


class Regression:
    """Stepwise selection among terms, on the rows that were searched. Term 0 is the intercept.

    A model is judged by its leave-one-out error, which distrusts a term that leans on a few rows,
    plus the Bayesian information criterion's charge for each coefficient and a smaller one for
    each node.
    """

    def __init__(self, trees: Iterable[Node], data: Data, box: Floats, tolerance: float) -> None:
        self.data = data
        usable = list(_usable_terms(trees, data, box))
        self.terms = [Term((), data.spread, free=True), *(term for term, _, _ in usable)]
        self.sizes = np.array([1, *(size for _, size, _ in usable)])
        columns = np.array([np.ones(data.rows), *(values for _, _, values in usable)])
        self.columns = columns * data.root_weights
        self.target = data.y * data.root_weights / data.spread
        rounding = 8 * np.finfo(float).eps * np.abs(self.target).max()
        self.floor = max(tolerance, rounding) ** 2  # Below it, no fit is better than another.

    def steps(self, max_terms: int) -> list[list[int]]:
        """Ever better choices of terms, by their numbers. The last is the best."""
        path, lowest = [[0]], self.cost([0])
        chosen, patience = [0], 3
        while patience and len(chosen) <= max_terms:
            trials = [[*chosen, term] for term in self._shortlist(chosen)]
            if not trials:
                break
            chosen = min(trials, key=self.cost)
            pruned = self._pruned(chosen)
            patience -= 1  # A term may pay its way only with the next one.
            if (cost := self.cost(pruned)) < lowest:
                path.append(pruned)
                chosen, lowest, patience = sorted({0, *pruned}), cost, 3
        return path

    def sum_of(self, chosen: Sequence[int]) -> Sum:
        """These terms, with their least-squares coefficients."""
        weights = np.linalg.lstsq(self.columns[chosen].T, self.target)[0].tolist()
        pairs = zip(chosen, weights, strict=True)
        return tuple(times(self.terms[term], Term((), weight)) for term, weight in pairs)

    def cost(self, chosen: Sequence[int]) -> float:
        basis = self._basis(chosen)
        residual = self.target - basis @ (self.target @ basis)
        with np.errstate(all="ignore"):
            left_out = residual / (1 - np.einsum("ij,ij->i", basis, basis))
        charges = len(chosen) + NODE_COST * self.sizes[chosen].sum()
        return self._charged(left_out, charges)

    def cost_unfitted(self, tree: Node) -> float:
        """The cost of a model that has no coefficient to pay for."""
        relative = self.data.rmse(evaluate(tree, self.data.columns)) / self.data.spread
        return self._charged(np.array([relative]), NODE_COST * tree.size)

    def _charged(self, residual: Floats, charges: float) -> float:
        with np.errstate(all="ignore"):
            error = np.nan_to_num(np.mean(residual * residual), nan=np.inf, posinf=np.inf)
        rows = self.data.rows
        return float(rows * np.log(max(error, self.floor)) + np.log(rows) * charges)

    def _basis(self, chosen: Sequence[int]) -> Floats:
        columns = self.columns[chosen].T  # a copy, in the order that LAPACK works in
        return np.asarray(qr(columns, overwrite_a=True, mode="economic", check_finite=False)[0])

    def _shortlist(self, chosen: Sequence[int]) -> list[int]:
        """The terms that would lower the cost most, if no row were left out."""
        basis, rows = self._basis(chosen), self.data.rows
        residual = self.target - basis @ (self.target @ basis)
        fresh = self.columns - (self.columns @ basis) @ basis.T
        squares = np.einsum("ij,ij->i", fresh, fresh)
        (new,) = np.nonzero(squares > DEPENDENT**2 * rows)
        errors = (residual @ residual - (fresh @ residual)[new] ** 2 / squares[new]) / rows
        costs = rows * np.log(np.maximum(errors, self.floor))
        costs += np.log(rows) * NODE_COST * self.sizes[new]
        return [int(term) for term in new[np.argsort(costs, kind="stable")[:SHORTLIST]]]

    def _pruned(self, chosen: list[int]) -> list[int]:
        while len(chosen) > 1:
            fewer = min(([t for t in chosen if t != term] for term in chosen), key=self.cost)
            if self.cost(fewer) >= self.cost(chosen):
                break
            chosen = fewer
        return chosen


def fitted(terms: Sum, data: Data) -> Node:
    """The sum refitted to these rows. Its coefficients lose the digits that are only rounding."""
    tree = fit_constants(tree_of(terms), data)
    rounded = tree_of(tuple(_rounded(term) for term in terms_of(tree)))
    before, after = (data.rmse(evaluate(each, data.columns)) for each in (tree, rounded))
    return rounded if after <= before + 1e-14 * data.spread else tree


def _rounded(term: Term) -> Term:
    coefficient = float(f"{term.coefficient:.11g}")
    return Term(term.factors, coefficient, free=abs(coefficient) != 1)


def _usable_terms(
    trees: Iterable[Node], data: Data, box: Floats
) -> Iterator[tuple[Term, int, Floats]]:
    """Each distinct term that is tame over the box, with its size and its values scaled to 1.

    Its coefficient turns those values into the target's units.
    """
    for term in dict.fromkeys(Term(t.factors) for tree in trees for t in _split(tree)):
        tree = tree_of((term,))
        if (reach := bounds(tree, box)) is None:
            continue
        values = evaluate(tree, data.columns)
        span, peak = float(values.max()) - float(values.min()), float(np.abs(values).max())
        tame = 0 < span < np.inf and reach[1] - reach[0] <= MOST_REACH * span
        if tame and 1 / LARGEST < data.spread / peak < LARGEST:
            yield Term(term.factors, data.spread / peak, free=True), tree.size, values / peak


def _split(tree: Node) -> Sum:
    try:
        return terms_of(tree, expand=True)
    except TooLargeToExpand:
        return terms_of(tree)
