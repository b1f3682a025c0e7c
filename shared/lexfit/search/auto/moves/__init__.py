"""The ways in which a parent proposes children, and how often each is tried."""

from collections.abc import Callable, Iterator

from lexfit.formula.terms import Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.moves.exponents import free_exponents
from lexfit.search.auto.moves.growing import multiply, open_factor, regrow, wrap
from lexfit.search.auto.moves.rederiving import rederive
from lexfit.search.auto.moves.reshaping import enclose, hoist, remove, rewrite, shift
from lexfit.search.auto.moves.solving import solve_quadratic, solve_rational, solve_with_blocks

Move = Callable[[Sum, Context], Iterator[Sum]]

MOVES: dict[Move, float] = {
    regrow: 26,
    rederive: 20,
    solve_rational: 8,
    multiply: 9,
    wrap: 12,
    enclose: 10,
    open_factor: 9,
    free_exponents: 16,
    shift: 12,
    remove: 10,
    rewrite: 10,
    hoist: 5,
    solve_with_blocks: 3,
    solve_quadratic: 2,
}
# These need nearly exact data, so they are seldom tried once the residuals look like noise.
_SOLVING, _IN_NOISE = (solve_rational, solve_with_blocks, solve_quadratic), 0.1


def odds_of_moves(noisy: bool) -> dict[Move, float]:
    return {m: odds * (_IN_NOISE if noisy and m in _SOLVING else 1) for m, odds in MOVES.items()}
