"""One unit of work: an island builds on the shared elites for an epoch, by itself."""

import gc
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from lexfit.formula.terms import INPUT, Factor, Sum, Term
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import cost_of, intricacy_of
from lexfit.search.auto.elites import Candidate, Elites
from lexfit.search.auto.moves import odds_of_moves
from lexfit.search.auto.moves.exponents import freed, inputs_to_try
from lexfit.search.auto.normal import NO_VALUE
from lexfit.search.auto.polishing import polished, refitted
from lexfit.search.auto.sample import Sample

_WIDEST_PLANE = 16
_GREED, _GREED_IN_NOISE, _GREED_WHEN_EXACT = 0.05, 0.5, 0.6
_OTHER_WEIGHTING = 0.1  # how often a child's weighting is drawn afresh, and not its parent's


@dataclass(frozen=True)
class Epoch:
    """What an island brings back."""

    found: list[Candidate]
    visits: list[int]  # how often each of the shared elites was a parent
    work: int
    first_exact: bool  # whether it stopped early, on finding the search's first exact formula


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An island makes millions of tuples and next to no cycles. Looking for them takes a tenth."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
@np.errstate(all="ignore")
def explore(shared: list[Candidate], context: Context, work: int, noisy: bool) -> Epoch:
    elites, rng, floor = Elites(shared), context.rng, context.sample.floor
    visits = [0] * len(shared)
    had_exact = exact = any(member.error <= floor for member in shared)
    greed = _GREED_WHEN_EXACT if had_exact else _GREED_IN_NOISE if noisy else _GREED
    moves, odds = zip(*odds_of_moves(noisy).items(), strict=True)
    while context.work < work and exact == had_exact:
        place = elites.draw(context, greed)
        parent = elites.members[place]
        if place < len(shared) and parent.terms is shared[place].terms:
            visits[place] += 1
        context.weighting = parent.weighting
        if context.chance(_OTHER_WEIGHTING):
            context.weighting = rng.randrange(len(context.sample.targets))
        context.work += 60
        (move,) = rng.choices(moves, odds)
        with suppress(*NO_VALUE):
            for proposal in move(parent.terms, context):
                for child in polished(proposal, elites, context):
                    elites.offer(child)
                    exact |= child.error <= floor
    known = {id(member.terms) for member in shared}
    found = [member for member in elites.members if id(member.terms) not in known]
    return Epoch(found, visits, math.ceil(context.work), exact != had_exact)


@np.errstate(all="ignore")
def founded(context: Context, veterans: Iterable[Candidate] = ()) -> list[Candidate]:
    """Elites for a new sample: the constant, the power law, the plane, and the last sample's."""
    sample = context.sample
    mean = sample.data.mean
    constant: Sum = (Term((), mean, True),)
    error = max((sample.data.rmse(np.float64(mean)) / sample.data.spread) ** 2, sample.floor)
    elites = Elites([Candidate(constant, error, cost_of(constant, 0), intricacy_of(constant), 0)])
    for context.weighting in range(len(sample.targets)):
        start = Term((), float(np.abs(sample.data.y).max()), True)
        power_law = (freed(start, inputs_to_try((), context), context),)
        for proposal in (power_law, plane(sample)):
            for child in polished(proposal, elites, context):
                elites.offer(child)
    for veteran in veterans:
        context.weighting = min(veteran.weighting, len(sample.targets) - 1)
        for member in refitted(veteran.terms, context):
            elites.offer(member._replace(visits=veteran.visits // 2))
    return elites.members


def plane(sample: Sample) -> Sum:
    """A linear formula to be fitted, in as many inputs as the rows allow: those closest to y."""
    data = sample.data
    centred = data.columns - data.columns.mean(axis=1, keepdims=True)
    centred /= np.abs(centred).max(axis=1, keepdims=True)
    closeness = np.nan_to_num(np.abs(centred @ (data.y / data.spread)) / centred.std(axis=1))
    chosen = sorted(sample.varying, key=lambda i: -closeness[i])[
        : min(_WIDEST_PLANE, data.rows // 3)
    ]
    slopes = (
        Term((Factor(INPUT, i),), data.spread / sample.scales[i], True) for i in sorted(chosen)
    )
    return (Term((), data.spread, True), *slopes)
