"""The formulas worth building on: the most accurate of each shape and intricacy."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lexfit.formula.operators import FUNCTIONS
from lexfit.formula.terms import Sum
from lexfit.search.auto.context import Context

_CAPACITY = 200
_MOST_INTRICATE = 400
_CAPS = (8, 34)  # the range of intricacy that exploration is spread over, evenly by ratio
_TEMPERATURE = 1.3  # how far behind the best a parent may be and still be drawn
_FATIGUE = 0.25  # how far behind each visit puts it
_SHAPE_BITS = {name: 16 << code for code, name in enumerate(FUNCTIONS)}


class Candidate(NamedTuple):
    terms: Sum
    error: float  # mean squared, as a share of the target's variance; raised if it has a pole
    cost: float
    intricacy: float
    shape: int
    weighting: int = 0
    visits: int = 0  # how often it has been a parent

    def length(self, price: float) -> float:
        """The nats that describe the formula and its errors."""
        return math.log(self.error) / price + self.cost


def shape_of(terms: Sum) -> int:
    """A bit for each function in a formula, and for each kind of power of a sum."""
    shape = 0
    for term in terms:
        for function, argument, exponent, _ in term.factors:
            if not isinstance(argument, int):
                kind = (exponent < 0) + 2 * (exponent % 1 != 0)
                shape |= _SHAPE_BITS.get(function, 1 << kind) | shape_of(argument)
    return shape


def _niche(weighting: int, intricacy: float, shape: int) -> tuple[int, int, int]:
    return weighting, int(intricacy / 1.5), shape


def _level(intricacy: float) -> int:
    return min(math.ceil(intricacy), _MOST_INTRICATE)


class Elites:
    def __init__(self, members: Iterable[Candidate] = ()) -> None:
        self.members: list[Candidate] = []
        self._places: dict[tuple[int, int, int], int] = {}
        self._table = np.empty((4, 256))  # by place: log(error), cost, intricacy and visits
        self._lowest = np.full((2, _MOST_INTRICATE + 1), np.inf)  # error, by weighting and level
        for member in members:
            self.offer(member)

    def bar(self, weighting: int, intricacy: float) -> float:
        """The lowest error of any member that is no more intricate."""
        return float(self._lowest[weighting, _level(intricacy)])

    def held(self, weighting: int, intricacy: float, shape: int) -> float:
        """The error of the member in this niche."""
        place = self._places.get(_niche(weighting, intricacy, shape))
        return math.inf if place is None else self.members[place].error

    def offer(self, candidate: Candidate) -> None:
        _, error, cost, intricacy, shape, weighting, _ = candidate
        place = self._places.setdefault(_niche(weighting, intricacy, shape), len(self.members))
        if place == len(self.members):
            self.members.append(candidate)
            if place == self._table.shape[1]:
                self._table = np.hstack([self._table, self._table])
        else:
            held = self.members[place]
            gain = math.log(held.error / error) + 0.03 * (held.cost - cost)
            if gain < 1e-3:
                return
            if gain < 0.02:  # Most likely the same formula, fitted a little further.
                candidate = candidate._replace(visits=held.visits)
            self.members[place] = candidate
        self._table[:, place] = math.log(error), cost, intricacy, candidate.visits
        above = self._lowest[weighting, _level(intricacy) :]
        if error < above[0]:
            np.minimum(above, error, out=above)

    def draw(self, context: Context, greed: float) -> int:
        """Choose a parent and set the context's price for its children. Return the parent's place.

        A greedy draw takes one of the shortest descriptions of the rows. On clean data that would
        be an ever longer approximation, so most draws instead cap the intricacy, and favour the
        members that are surprisingly accurate beside how the error has fallen up to that cap.
        """
        log_errors, costs, intricacies, visits = self._table[:, : len(self.members)]
        rng, fair = context.rng, fair_price(context.sample.rows)
        if context.chance(greed):
            context.price = fair * 8 ** rng.random()
            lengths = log_errors / context.price + costs
        else:
            cap = _CAPS[0] * (_CAPS[1] / _CAPS[0]) ** rng.random()
            fall = -math.log(self._lowest[:, int(cap)].min()) / cap
            context.price = max(fair, fall * 2 ** rng.uniform(-2.5, -0.5))
            lengths = log_errors / (2 * context.price) + intricacies
            lengths += 3 * np.maximum(intricacies - cap, 0)
        lengths += _FATIGUE * visits
        odds = np.cumsum(np.exp((lengths.min() - lengths) / _TEMPERATURE))
        place = int(np.searchsorted(odds, rng.random() * odds[-1]))
        self.visit(place, 1)
        return place

    def visit(self, place: int, times: int) -> None:
        member = self.members[place]
        self.members[place] = Candidate(*member[:-1], member.visits + times)
        self._table[-1, place] += times

    def fittest(self, rows: int) -> list[Candidate]:
        """The members that are closest to the best by either kind of draw, up to the capacity."""
        log_errors, costs, intricacies, _ = self._table[:, : len(self.members)]
        lengths = log_errors / np.geomspace(fair_price(rows), 0.5, 8)[:, None] + costs
        behind = (lengths - lengths.min(axis=1, keepdims=True)).min(axis=0)
        bars = np.log(self._lowest.min(axis=0))[[_level(each) for each in intricacies]]
        falls = np.maximum(-bars / intricacies, 0.02)
        behind = np.minimum(
            behind, (log_errors - bars) / falls + np.maximum(intricacies - 18, 0) / 4
        )
        return [self.members[place] for place in np.argsort(behind, kind="stable")[:_CAPACITY]]


def fair_price(rows: int) -> float:
    """The rise in log(error) that costs this many rows one nat of likelihood."""
    return min(2 / rows, 0.25)
