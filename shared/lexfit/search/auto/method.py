"""The default search as rounds: islands explore, and their finds join the shared elites."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.terms import Factor, Term
from lexfit.formula.writing import tree_of
from lexfit.search.auto.archive import archive_of
from lexfit.search.auto.choice import choose
from lexfit.search.auto.context import Context
from lexfit.search.auto.cost import size_of
from lexfit.search.auto.elites import Candidate, Elites, fair_price
from lexfit.search.auto.island import Epoch, explore, founded
from lexfit.search.auto.noise import looks_like_noise
from lexfit.search.auto.origins import measured_from, origins_of, restored
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.settings import AutoSettings
from lexfit.search.auto.sites import inputs_in
from lexfit.search.protocol import Block, Findings, Method, MethodState, Plan, Point

FIRST_ROWS, MOST_ROWS, JUDGED_ROWS = 128, 4096, 8192
_ISLANDS = 4
_LONGEST_EPOCH = 30_000
_GREED, _GREED_IN_NOISE, _GREED_WHEN_EXACT = 0.05, 0.5, 0.6
_VETERANS = 100  # the elites that are refitted when the sample grows


@dataclass(frozen=True, kw_only=True)
class AutoState(MethodState):
    round: int = 0
    rows: int  # in the sample
    elites: list[Candidate]
    archive: list[Factor]
    noisy: bool = False  # whether the best formula's residuals look like noise
    deadline: int | None = None  # once a formula is exact, the work at which shortening it ends

    @property
    def best(self) -> Candidate:
        return min(self.elites, key=lambda member: member.length(fair_price(self.rows)))


@dataclass(frozen=True)
class Epochs:
    epochs: list[Epoch]


class Auto(Method[AutoSettings, AutoState, Epochs]):
    state_type = AutoState
    result_type = Epochs

    def __init__(self, data: Data, settings: AutoSettings, seed: int) -> None:
        super().__init__(data, settings, seed)
        self._origins = origins_of(data.box)
        self._box = data.box - self._origins[:, None]
        self._shuffled = measured_from(self._origins, data.sample(JUDGED_ROWS, seed))
        self._samples: dict[int, Sample] = {}

    @property
    def default_work(self) -> int:
        return 5_000_000

    @classmethod
    @cache
    def compile(cls) -> None:
        x = np.linspace(1, 2, 12)
        method = cls(Data.of(x[:, None], np.sin(9 * x) + x), AutoSettings(), 0)
        state = method.start()
        method.findings(method.merge(state, [method.run(state, range(2))]), final=True)

    def start(self) -> AutoState:
        rows = min(self._shuffled.rows, MOST_ROWS, max(FIRST_ROWS, 4 * self.data.inputs))
        context = self._context(rows, "start")
        elites = founded(context)
        state = AutoState(work=math.ceil(context.work), rows=rows, elites=elites, archive=[])
        return self._reviewed(state, math.inf)

    def plan(self, state: AutoState) -> Plan:
        finished = state.deadline is not None and state.work >= state.deadline
        if finished or not self._sample(state.rows).varying:
            return Plan(0)
        return Plan(_ISLANDS, _ISLANDS * _epoch(state) * 1e-6, _stage(state))

    def run(self, state: AutoState, units: range) -> Epochs:
        greed = _GREED_WHEN_EXACT if state.deadline else _GREED_IN_NOISE if state.noisy else _GREED
        epochs: list[Epoch] = []
        for unit in units:
            context = self._context(state.rows, f"{state.round} {unit}", state.archive)
            epochs.append(explore(state.elites, context, _epoch(state), greed))
            if epochs[-1].first_exact:  # The merge ignores later islands, so they need not run.
                break
        return Epochs(epochs)

    def merge(self, state: AutoState, results: Sequence[Epochs]) -> AutoState:
        epochs = [epoch for result in results for epoch in result.epochs]
        epochs = epochs[: next((i + 1 for i, e in enumerate(epochs) if e.first_exact), None)]
        elites = Elites(state.elites)
        for place, visits in enumerate(np.sum([epoch.visits for epoch in epochs], axis=0).tolist()):
            if visits:
                elites.visit(place, visits)
        for epoch in epochs:
            for candidate in epoch.found:
                elites.offer(candidate)
        members = elites.fittest(state.rows)
        work = state.work + sum(epoch.work for epoch in epochs) + 30 * len(members)
        merged = replace(state, round=state.round + 1, work=work, elites=members)
        merged = self._reviewed(merged, state.best.cost if state.deadline else math.inf)
        best, spread = merged.best, self._sample(merged.rows).data.spread
        point = Point(
            _stage(state), merged.work, math.sqrt(best.error) * spread, size_of(best.terms)
        )
        archive = archive_of(merged.elites, self._context(merged.rows, "archive"))
        return replace(merged, archive=archive, points=(point,))

    def findings(self, state: AutoState, *, final: bool) -> Findings:
        if final:
            context = self._context(self._shuffled.rows, "choice")
            table = measured_from(self._origins, self.data)
            best, reason, others = choose(state.elites, state.rows, table, context)
        else:
            best, reason = tree_of(state.best.terms), "It is the best so far for its size."
            others = [tree_of(member.terms) for member in state.elites[:20]]
        searched = self._sample(state.rows).data
        trees = [tree_of((Term((block,)),)) for block in state.archive]
        errors = [searched.rmse(evaluate(tree, searched.columns)) for tree in trees]
        return Findings(
            restored(best, self._origins),
            reason,
            [restored(tree, self._origins) for tree in others],
            [
                Block("blocks", restored(t, self._origins), e)
                for t, e in zip(trees, errors, strict=True)
            ],
            traits={"rows_searched": state.rows},
        )

    def _reviewed(self, state: AutoState, shortest: float) -> AutoState:
        """Decide from the best formula whether to stop soon, or to look at more rows.

        `shortest` is the cost of the shortest exact formula before this round.
        """
        best, everything = state.best, self._shuffled
        exact = best.error <= self._sample(state.rows).floor
        if exact and best.cost >= shortest:
            return state
        if not exact and (state.round < 2 or best.error < 1e-9):
            return replace(state, noisy=False)
        predicted = evaluate(tree_of(best.terms), everything.columns)
        most = min(everything.rows, MOST_ROWS)
        if exact:
            if everything.rmse(predicted) > 1e-6 * everything.spread and state.rows < most:
                return self._with_rows(state, most)  # The sample missed rows that matter.
            return replace(state, deadline=state.work + _shortening(best))
        used = sorted(set().union(*(inputs_in(m.terms) for m in (best, *state.elites[:5]))))
        inputs = everything.columns[used] if used and everything.inputs > 6 else everything.columns
        stubborn = best.error > 0.02 and state.work > 800_000
        state = replace(state, noisy=stubborn or looks_like_noise(everything.y - predicted, inputs))
        due = state.rows * (600 if best.error > 3e-3 else 2500)
        if state.noisy and state.work > due and state.rows < most:
            return self._with_rows(state, most if 3 * state.rows > most else 2 * state.rows)
        return state

    def _with_rows(self, state: AutoState, rows: int) -> AutoState:
        context = self._context(rows, "veterans")
        elites = founded(context, state.elites[:_VETERANS])
        work = state.work + math.ceil(context.work)
        return replace(state, rows=rows, elites=elites, work=work, deadline=None)

    def _context(self, rows: int, key: str, archive: Sequence[Factor] = ()) -> Context:
        return Context(self._sample(rows), self.settings, f"{self.seed} {key}", archive)

    def _sample(self, rows: int) -> Sample:
        if rows not in self._samples:
            self._samples[rows] = Sample(self._shuffled.take(np.arange(rows)), self._box)
        return self._samples[rows]


def _stage(state: AutoState) -> str:
    return "searching" if state.deadline is None else "shortening"


def _epoch(state: AutoState) -> int:
    """An island's work in the next round. Early rounds are brief, as many laws fall at once."""
    if state.deadline is None:
        return min(4_000 + 3_000 * state.round, _LONGEST_EPOCH)
    return min((state.deadline - state.work) // _ISLANDS + 1, _LONGEST_EPOCH)


def _shortening(exact: Candidate) -> int:
    """The work to spend on a shorter form. A long exact formula may be only a close series."""
    (first, *others) = exact.terms
    is_power_law = not others and not any(factor.inner for factor in first.factors)
    return 0 if is_power_law else int(2 * exact.intricacy**4)
