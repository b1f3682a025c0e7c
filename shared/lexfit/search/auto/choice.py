"""The end of a search: refit the best elites on more rows, tidy them, and recommend one."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.intervals import SPLITS, enclose
from lexfit.formula.marquardt import minimise
from lexfit.formula.program import PARAMETER, trace
from lexfit.formula.terms import Sum
from lexfit.formula.tree import Node, parameter
from lexfit.formula.writing import tree_of
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import cost_of, is_allowed
from lexfit.search.auto.elites import Candidate, fair_price
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.normal import NO_VALUE, normalised
from lexfit.search.auto.polishing import POLE
from lexfit.search.auto.pruning import prune
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.snapping import snapped, with_short_decimals
from lexfit.search.auto.tidying import plainest_gauge, tidied

_FRONT, _CONTENDERS, _FINALISTS = 14, 16, 6
_ROUNDED = 1e-13  # Short of exactness, errors below this are the table's own rounding.
_DEMAND = 1.0  # the nats of likelihood that each nat of description must earn
_DIGITS = 0.5  # the share of its numbers' precision that a formula is charged for

_EXACT_REASON = "It is the shortest formula found that fits every row exactly."
_REASON = "No larger formula gains enough, on rows left out of its fit, to repay its extra size."


class Judged(NamedTuple):
    length: float  # of the description of the formula and of its errors, in nats
    error: float
    terms: Sum


@np.errstate(all="ignore")
def choose(
    elites: list[Candidate], searched: int, table: Data, context: Context
) -> tuple[Node, str, list[Node]]:
    """The recommended formula, the reason, and the others for the front."""
    sample = context.sample
    pruned = (j for m in _shortlist(elites, searched, sample) for j in _pruned(m.terms, context))
    judged = sorted({round(j.length, 2): j for j in pruned}.values())  # Many prune to one formula.
    exact = bool(judged) and judged[0].error <= sample.floor
    finalists = [
        j for j in judged[: 2 if exact else _FINALISTS] if j.length < judged[0].length + 40
    ]
    finished = sorted(done for j in finalists for done in _finished(j, context))
    others = [tree_of(each.terms) for each in judged[len(finalists) :]]
    trees = [*(tree_of(each.terms) for each in finished), *others]
    mean = parameter(float(np.average(table.y, weights=table.weights)))
    trees = [*(tree for tree in trees if tree.size <= context.settings.max_size), mean]
    for tree in trees:
        if table.rows > sample.rows:
            tree = fit_constants(tree, table, iterations=5)
        if (rmse := table.rmse(evaluate(tree, table.columns))) < math.inf:
            break
    if rmse > 10 * table.spread * math.sqrt(sample.floor):
        return tree, _REASON, trees[1:]
    return with_short_decimals(tree, table, sample.floor), _EXACT_REASON, trees[1:]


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


def _pruned(terms: Sum, context: Context) -> Iterator[Judged]:
    """The formula refitted and pruned at the fair price, unless it has no value on some row."""
    sample, options = context.sample, []
    with suppress(*NO_VALUE):
        for _ in range(3):
            layout = Layout(plainest_gauge(terms, 0.0), sample)
            fit = minimise(layout.program, sample.targets[0], 15, 1e-4)
            if fit.error == math.inf or not terms:
                break
            options.append(_judged(layout, 0.0, context))
            price = _DEMAND * fair_price(sample.rows)
            if not prune(layout.program, fit, layout.term_starts(), sample.floor, price):
                break
            terms = normalised(layout.read(layout.program), sample)
    yield from sorted(j for j in options if is_allowed(j.terms, context.settings.operators))[:1]


def _finished(judged: Judged, context: Context) -> Iterator[Judged]:
    """The formula tidied and snapped. Where tidying only nearly keeps its values, also without."""
    sample = context.sample
    slack = min(max(3 * math.sqrt(judged.error), 1e-8), 0.03)
    with suppress(*NO_VALUE):
        for terms in dict.fromkeys(
            (tidied(judged.terms, sample, slack), plainest_gauge(judged.terms, slack))
        ):
            terms, error, digits = snapped(terms, sample)
            if error < math.inf and is_allowed(terms, context.settings.operators):
                yield _judged(Layout(terms, sample), digits, context)
                if error <= max(1.001 * judged.error, sample.floor):
                    return


def _judged(layout: Layout, digits: float, context: Context) -> Judged:
    """Judge a fitted formula by its leave-one-out error, which exposes a term for a few rows."""
    sample, program = context.sample, layout.program
    columns, y, weights = sample.targets[0]
    tape = trace(program, columns, weights)
    residuals = weights * (y - tape.value[-1])
    slopes = np.nan_to_num(tape.slope[program.codes == PARAMETER], posinf=0.0, neginf=0.0)
    error = charged = float(np.mean(residuals**2))
    if error > sample.floor:
        leverages = (np.linalg.qr(slopes.T).Q ** 2).sum(axis=1) if len(slopes) else 0.0
        charged = float(np.mean((residuals / np.maximum(1 - leverages, 1e-3)) ** 2)) + _ROUNDED
        if np.isnan(enclose(program, sample.box, SPLITS)[0]):
            charged *= POLE
    terms = layout.read(program)
    cost = _DEMAND * cost_of(terms, context.per_input) + _DIGITS * digits
    freedom = max(sample.rows - len(slopes), 1) if error > sample.floor else sample.rows
    return Judged(freedom / 2 * math.log(max(charged, sample.floor)) + cost, error, terms)
