"""The end of a search: refit the best elites on more rows, tidy them, and recommend one."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lexfit.evidence.refit import refitted
from lexfit.formula.marquardt import minimise
from lexfit.formula.terms import Sum, Term, collected, scaled
from lexfit.formula.tree import Node, parameter
from lexfit.formula.writing import tree_of
from lexfit.search.auto.context import Context
from lexfit.search.auto.elites import Candidate, fair_price
from lexfit.search.auto.island import plane
from lexfit.search.auto.judging import Judged, judged
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.normal import NO_VALUE, normalised
from lexfit.search.auto.pruning import prune
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.snapping import snapped, with_short_decimals
from lexfit.search.auto.tidying import plainest_gauge, tidied

_FRONT, _CONTENDERS, _WITH_PLANE, _FINALISTS = 14, 16, 3, 6
_CLOSE = 0.02  # of the target's variance


@np.errstate(all="ignore")
def choose(elites: list[Candidate], searched: int, context: Context) -> tuple[list[Node], bool]:
    """Formulas for the front, fitted to the context's sample, and whether the first is exact.

    That one is recommended.
    """
    sample = context.sample
    close = _close(sample)
    entries = [
        (m.terms, m.weighting * (m.error < close)) for m in _shortlist(elites, searched, sample)
    ]
    entries.append(((Term((), sample.data.mean, True),), 0))  # A rival may have taken its niche.
    # The search prunes weak linear terms one by one, though together they may repay their price.
    leaders = sorted(elites, key=lambda m: m.length(fair_price(searched)))[:_WITH_PLANE]
    faint = scaled(plane(sample), 1e-3)
    for terms in ((), *(m.terms for m in leaders if m.error > close)):
        entries.append((collected((*terms, *faint)), 0))
    pruned = (j for entry in entries for j in _pruned(*entry, close, context))
    ranked = sorted({round(j.length, 2): j for j in pruned}.values())  # Many prune to one formula.
    exact = bool(ranked) and ranked[0].error <= sample.floor
    finalists = [
        j for j in ranked[: 2 if exact else _FINALISTS] if j.length < ranked[0].length + 40
    ]
    finished = sorted(done for j in finalists for done in _finished(j, context))
    trees = [tree_of(each.terms) for each in (*finished, *ranked[len(finalists) :])]
    trees = [tree for tree in trees if tree.size <= context.settings.max_size]
    best, *others = *trees, parameter(sample.data.mean)
    if exact:
        return [with_short_decimals(best, sample.data, sample.floor), *others], True
    # By plain least squares, even if it was chosen by its relative errors.
    return [refitted(best, sample.data, sample.box[: sample.inputs]), *others], False


def _close(sample: Sample) -> float:
    """Only an error below this is judged by relative weights, which flatter a poor fit.

    They flatter the constant too, so a formula must also halve the constant's error.
    """
    _, y, weights = sample.targets[-1]
    constant = np.average(y, weights=(weights / weights.max()) ** 2)
    return min(_CLOSE, float(np.mean((weights * (y - constant)) ** 2)) / 2)


def _shortlist(elites: list[Candidate], searched: int, sample: Sample) -> list[Candidate]:
    """A spread of the front, and the members nearest to the shortest description."""
    front: list[Candidate] = []
    for member in sorted(elites, key=lambda member: (member.cost, member.error)):
        if not front or member.error < 0.97 * front[-1].error:
            front.append(member)
    spread = [front[round(i)] for i in np.linspace(0, len(front) - 1, _FRONT)]
    exact = sorted((m for m in elites if m.error <= sample.floor), key=lambda m: m.cost)
    contenders = exact[:2]
    for price in () if exact else (fair_price(searched), 3 * fair_price(searched)):
        contenders += sorted(elites, key=lambda m: m.length(price))[: _CONTENDERS // 2]
    return list({id(member): member for member in (*contenders, *spread)}.values())


def _pruned(terms: Sum, weighting: int, close: float, context: Context) -> Iterator[Judged]:
    """The best of the formula refitted, pruned gently, and pruned at the fair price."""
    sample, options = context.sample, []
    context.weighting = min(weighting, len(sample.targets) - 1)
    prices = [share * fair_price(sample.rows) for share in (0.2, 1.0, 1.0)]
    with suppress(*NO_VALUE):
        while terms:
            layout = Layout(plainest_gauge(terms, 0.0), sample)
            fit = minimise(layout.program, context.target, 15, 1e-4)
            if fit.error == math.inf:
                break
            options.append(judged(layout, 0.0, context))
            starts, changed = layout.term_starts(), False
            while prices and not changed:
                changed = prune(layout.program, fit, starts, sample.floor, prices.pop(0)) > 0
            terms = normalised(layout.read(layout.program), sample) if changed else ()
    fair = (j for j in options if not j.weighting or j.error < close)
    yield from sorted(j for j in fair if context.allows(j.terms))[:1]


def _finished(entry: Judged, context: Context) -> Iterator[Judged]:
    """The formula tidied and snapped. Where tidying only nearly keeps its values, also without."""
    sample, context.weighting = context.sample, entry.weighting
    slack = min(max(3 * math.sqrt(entry.error), 1e-8), 0.03)
    with suppress(*NO_VALUE):
        for terms in dict.fromkeys(
            (tidied(entry.terms, sample, slack), plainest_gauge(entry.terms, slack))
        ):
            terms, error, digits = snapped(terms, sample, context.target)
            if error < math.inf and context.allows(terms):
                yield judged(Layout(terms, sample), digits, context)
                if error <= max(1.001 * entry.error, sample.floor):
                    return
