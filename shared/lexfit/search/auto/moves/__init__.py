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
    multiply: 18,
    rederive: 14,
    open_factor: 13,
    wrap: 8,
    free_exponents: 10,
    enclose: 8,
    remove: 8,
    rewrite: 6,
    shift: 5,
    hoist: 6,
    simplify: 3,
}
