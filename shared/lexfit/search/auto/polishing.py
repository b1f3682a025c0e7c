"""Turn a proposed formula into candidates: fit its numbers, and prune what does not pay."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from lexfit.formula.intervals import enclose
from lexfit.formula.marquardt import Fit, minimise
from lexfit.formula.program import Program
from lexfit.formula.terms import Sum
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import cost_of, intricacy_of
from lexfit.search.auto.elites import Candidate, Elites, shape_of
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.normal import NO_VALUE, normalised
from lexfit.search.auto.pruning import prune

_POLE = 2.0  # A formula that may have a pole within the inputs' ranges must be this much closer.
_HOPELESS = 3.3  # An error this many times the bar's is not worth more work.
_SEVERITY = 3  # Pruning pays up to this many times the price, so that it reaches simpler niches.


def polished(terms: Sum, elites: Elites, context: Context) -> Iterator[Candidate]:
    """The fitted formula and simpler ones, as far as they might join the elites."""
    sample, weighting = context.sample, context.weighting
    with suppress(*NO_VALUE):
        for _ in range(4):
            terms = normalised(terms, sample)
            layout, intricacy = Layout(terms, sample), intricacy_of(terms)
            program = layout.program
            context.work += 30 + 4 * len(program.codes)
            fit = _fitted(program, context, steps=25, tolerance=0.02)
            if not fit.error < _HOPELESS * elites.bar(weighting, 0.7 * intricacy):
                return
            if fit.passes > 4:
                fit = _fitted(program, context, steps=30, tolerance=1e-3)

            simpler = Program(program.codes.copy(), program.values.copy())
            price = context.price * _SEVERITY ** context.rng.random()
            rise = prune(simpler, fit, layout.term_starts(), sample.floor, price)
            bar = elites.bar(weighting, intricacy)
            if not 0 < rise < 1.3:  # No simpler form will do nearly as well, so any niche will do.
                bar = min(_HOPELESS * bar, elites.held(weighting, intricacy, shape_of(terms)))
            if max(fit.error, sample.floor) < 0.995 * bar or fit.error <= sample.floor:
                yield from _candidate(layout, fit, context)
            if not rise:
                return
            terms = layout.read(simpler)


def refitted(terms: Sum, context: Context) -> Iterator[Candidate]:
    """The same formula fitted to the context's sample, if it has a value there."""
    with suppress(*NO_VALUE):
        layout = Layout(terms, context.sample)
        yield from _candidate(layout, _fitted(layout.program, context, 8, 1e-3), context)


def _fitted(program: Program, context: Context, steps: int, tolerance: float) -> Fit:
    fit = minimise(program, context.target, steps, tolerance)
    a_pass = (len(program.codes) + len(fit.nodes) ** 2 / 6) * (context.sample.rows + 60) / 1700
    context.work += 30 + fit.passes * a_pass
    return fit


def _candidate(layout: Layout, fit: Fit, context: Context) -> Iterator[Candidate]:
    sample = context.sample
    context.work += 50 + 5 * len(layout.program.codes)
    terms = normalised(layout.read(layout.program), sample)
    if not (terms and fit.error < math.inf and len(fit.nodes) <= max(1, sample.rows // 2)):
        return
    if not context.allows(terms):
        return
    error = max(fit.error, sample.floor)
    if error > sample.floor and np.isnan(enclose(layout.program, sample.box, 12)[0]):
        error *= _POLE
    cost = cost_of(terms, context.per_input)
    yield Candidate(terms, error, cost, intricacy_of(terms), shape_of(terms), context.weighting)
