"""Where something enters through a tangle of its own, trace that curve and name it.

The search soon learns how a law separates, and then fills each part with an approximation. This
move cuts one such part out whole, and solves the small problem that is left.
"""

from collections.abc import Iterator

from lexfit.formula.terms import Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.curves import names_of
from lexfit.search.auto.sites import bracketed, substituted, with_sum
from lexfit.search.auto.tangles import some_tangles
from lexfit.search.auto.tracing import traced

_TRACED = 3  # at most. Tracing a curve costs a twentieth of naming it.
# In log(error): how much worse than the tangle its curve may fit, and what must be at stake.
_SLACK, _STAKE, _STAKE_BY_KNOT = 2.0, 7.0, 1.5


def rederive(parent: Sum, context: Context) -> Iterator[Sum]:
    for tangle in some_tangles(parent, _TRACED, context):
        curve, scale, gain = traced(parent, tangle, context)
        if gain > -_SLACK and gain + _STAKE_BY_KNOT * tangle.knots > _STAKE:
            others = [term for i, term in enumerate(tangle.terms) if i not in tangle.cut]
            for name in names_of(curve, context):
                function = bracketed(substituted(name, [(Term(tangle.focus, 1 / scale),)]))
                yield with_sum(parent, tangle.path, (*others, Term((*tangle.rest, function))))
            return
