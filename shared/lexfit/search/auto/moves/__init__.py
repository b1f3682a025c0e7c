"""The ways in which a parent proposes children, and how often each is tried."""

from collections.abc import Callable, Iterator

from lexfit.formula.terms import Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.moves.exponents import free_exponents
from lexfit.search.auto.moves.growing import multiply, open_factor, regrow, wrap
from lexfit.search.auto.moves.rederiving import rederive
from lexfit.search.auto.moves.reshaping import enclose, hoist, remove, rewrite, shift, simplify

Move = Callable[[Sum, Context], Iterator[Sum]]

MOVES: dict[Move, float] = {
    regrow: 26,
    rederive: 14,
    multiply: 13,
    wrap: 12,
    enclose: 12,
    open_factor: 10,
    free_exponents: 10,
    shift: 8,
    remove: 6,
    rewrite: 6,
    hoist: 5,
    simplify: 2,
}
