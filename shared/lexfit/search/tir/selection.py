"""Tournaments, and the ranking of NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002)."""

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.search.streams import Stream, below, open_stream

_CLONE = 1e-9  # Errors this close, relative, at one size are one formula in another order.


@step
def tournament(entrants: int, stream: Stream) -> int:
    """The better of two, drawn with replacement from a population that is sorted best first."""
    return min(below(stream, entrants), below(stream, entrants))


@kernel
def hold_tournaments(entrants: int, seed: int, brood: int, stream: Stream, winners: Ints) -> None:
    open_stream(stream, seed, brood, len(winners))  # the stream after the last child's
    for i in range(len(winners)):
        winners[i] = tournament(entrants, stream)


@kernel
def rank_fronts(sizes: Ints, errors: Floats, lasts: Ints, ranks: Ints, crowding: Floats) -> None:
    """Give each individual its front's number and its crowding distance, over size and log error.

    They must be sorted by size, then error. Clones and invalid individuals rank last.
    `lasts` is scratch, for the latest member of each front.
    """
    count, fronts = len(sizes), 0
    for i in range(count):
        ranks[i], crowding[i] = count, np.inf
        clone = i and sizes[i] == sizes[i - 1] and errors[i] <= errors[i - 1] * (1 + _CLONE)
        if clone or errors[i] == np.inf:
            crowding[i] = -errors[i]
            continue
        rank = 0
        while rank < fronts and errors[lasts[rank]] <= errors[i]:
            rank += 1
        if rank < fronts:
            # Until it has a successor, a member holds the gap to its predecessor, negated.
            last = lasts[rank]
            gap = np.log(sizes[i] / sizes[last]) + np.log(errors[last] / errors[i])
            crowding[last], crowding[i] = abs(crowding[last]) + gap, -gap
        fronts = max(fronts, rank + 1)
        ranks[i], lasts[rank] = rank, i
    for rank in range(fronts):
        crowding[lasts[rank]] = np.inf
