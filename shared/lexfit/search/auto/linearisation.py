"""A formula as a linear problem in the terms of one of its sums.

TIR fits g(p / (1 + q)) by one linear solve, through g⁻¹(y) and by multiplying out the denominator.
Both are cases of one rule: find the value that the sum should have for the formula to be right at
each row, and take the slope of the secant from its present value to that one. Every other
parameter of the formula joins in by its tangent, as in a Gauss-Newton step.
"""

from collections.abc import Collection

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.operators import OPERATORS
from lexfit.formula.program import LINEAR, PARAMETER, trace
from lexfit.formula.terms import BRACKET, Factor, Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.sites import Path


class Linearisation:
    """target ≈ slope * (the sum's terms) + some combination of `outer` and `bends`.

    `outer` holds the slopes by the linear parameters outside the sum. `bends` holds those by all
    other parameters, but for the sum's coefficients and whatever is in its dropped terms.
    """

    def __init__(self, parent: Sum, path: Path, dropped: Collection[int], context: Context) -> None:
        columns, y, weights = context.target
        self._layout = layout = Layout(parent, context.sample)
        self._tape = tape = trace(layout.program, columns, weights)
        self.residual = residual = weights * (y - tape.value[-1])
        free = layout.program.codes == PARAMETER

        self.terms, self._nodes, self.slope = parent, layout.nodes, weights
        for i, j in path:
            factor, around = self.terms[i].factors[j], self._nodes.terms[i]
            node, inner = around.factors[j]
            assert inner
            self.terms, self._nodes = factor.inner, inner
        now, tangent = tape.value[self._nodes.root], tape.slope[self._nodes.root]
        if path:
            wanted = _inverse(factor, tape.value[node] + residual / tape.slope[node], now)
            secant = residual / (wanted - now)
            self.slope = np.where(np.isfinite(secant), secant, tangent)
            if factor.function in (BRACKET, "exp"):
                free[around.coefficient] = False  # The sum's own coefficients carry the scale.
        self.target = residual + self.slope * now

        inside = np.zeros(len(free), np.bool_)
        for i, (first, root, factors) in enumerate(self._nodes.terms):
            if factors and i not in dropped:
                inside[first : root - 1] = True
        bends = tape.slope[free & inside] * (self.slope / tangent)
        free[self._nodes.terms[0].first : self._nodes.root + 1] = False
        linear = (tape.depends & LINEAR) > 0
        self.outer = tape.slope[free & linear]
        self.bends = np.vstack([bends, tape.slope[free & ~linear]])
        context.work += 100 + len(free) * (3 + len(y) / 800)

    def value(self, term: int) -> Floats:
        """The slope times a term."""
        column: Floats = self.slope * self._tape.value[self._nodes.terms[term].root]
        return column

    def product(self, term: int, without: Collection[int] = ()) -> Floats:
        """The slope times a term's factors, but for some."""
        column, factors = self.slope, self.terms[term].factors
        for j, (node, _) in enumerate(self._nodes.terms[term].factors):
            if j not in without:
                column = column * self._tape.value[node]
                if factors[j].free:
                    column *= self._layout.unit(factors[j : j + 1])
        return column


def _inverse(factor: Factor, wanted: Floats, now: Floats) -> Floats:
    """The inner sum's values at which the factor takes the wanted ones, or NaN."""
    inverse = np.positive if factor.function == BRACKET else OPERATORS[factor.function].inverse
    if inverse is None:  # The tangent then stands in for the secant.
        return np.full(len(now), np.nan)
    if factor.exponent % 2 == 1:
        wanted = np.copysign(np.abs(wanted) ** (1 / factor.exponent), wanted)
    else:
        wanted = np.where(wanted > 0, wanted, np.nan) ** (1 / factor.exponent)
        if factor.function == BRACKET and factor.exponent % 2 == 0:
            wanted = np.copysign(wanted, now)
    return np.asarray(inverse(wanted))
