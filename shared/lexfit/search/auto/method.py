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
from lexfit.search.auto.curves import fitted
from lexfit.search.auto.elites import Candidate, Elites, fair_price
from lexfit.search.auto.island import Epoch, explore, founded
from lexfit.search.auto.noise import looks_like_noise
from lexfit.search.auto.origins import measured_from, origins_of, restored
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.settings import AutoSettings
from lexfit.search.auto.sites import inputs_in, is_power_law
from lexfit.search.protocol import Block, Findings, Method, MethodState, Plan, Point

FIRST_ROWS, MOST_ROWS, JUDGED_ROWS = 128, 4096, 8192
_FEWEST_ISLANDS, _MOST_ISLANDS, _LONGEST_EPOCH = 4, 32, 500_000
_ROUND_SHARE = 0.1  # of the work done so far
_VETERANS = 100  # the elites that are refitted when the sample grows

_EXACT_REASON = "It is the shortest formula found that fits every row exactly."
_REASON = "No larger formula predicts each row from the others well enough to repay its extra size."


@dataclass(frozen=True, kw_only=True)
class AutoState(MethodState):
    round: int = 0
    rows: int  # in the sample
    elites: list[Candidate]
    archive: list[Factor]
    noisy: bool = False  # whether the best formula's residuals look like noise
    halved: tuple[float, int] = (math.inf, 0)  # the best error when it last halved, and the work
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
        context = method._context(state.rows, "")
        fitted((), context.target, context)  # So brief a search may name no curve.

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
        islands, epoch = _round(state)
        return Plan(islands, islands * epoch * 1e-6, _stage(state))

    def run(self, state: AutoState, units: range) -> Epochs:
        epochs: list[Epoch] = []
        for unit in units:
            context = self._context(state.rows, f"{state.round} {unit}", state.archive)
            epochs.append(explore(state.elites, context, _round(state)[1], state.noisy))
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
        terms, searched = merged.best.terms, self._sample(merged.rows).data
        error = searched.rmse(evaluate(tree_of(terms), searched.columns))
        point = Point(_stage(state), merged.work, error, size_of(terms))
        archive = archive_of(merged.elites, self._context(merged.rows, "archive"))
        return replace(merged, archive=archive, points=(point,))

    def findings(self, state: AutoState, *, final: bool) -> Findings:
        if final:
            context = self._context(self._shuffled.rows, "choice")
            found, is_exact = choose(state.elites, state.rows, context)
            reason = _EXACT_REASON if is_exact else _REASON
        else:
            found = [tree_of(member.terms) for member in (state.best, *state.elites[:20])]
            is_exact, reason = False, "It is the best so far for its size."
        best, *others = (restored(tree, self._origins) for tree in found)
        searched = self._sample(state.rows).data
        trees = [tree_of((Term((block,)),)) for block in state.archive]
        errors = [searched.rmse(evaluate(tree, searched.columns)) for tree in trees]
        return Findings(
            best,
            reason,
            others,
            [
                Block("blocks", restored(t, self._origins), e)
                for t, e in zip(trees, errors, strict=True)
            ],
            traits={"rows_searched": state.rows},
            is_sampled=self._shuffled.rows < self.data.rows,
            is_exact=is_exact,
        )

    def _reviewed(self, state: AutoState, shortest: float) -> AutoState:
        """Decide from the best formula whether to stop soon, or to look at more rows.

        `shortest` is the cost of the shortest exact formula before this round.
        """
        best, everything = state.best, self._shuffled
        most = min(everything.rows, MOST_ROWS)
        if best.error <= self._sample(state.rows).floor:
            if best.cost >= shortest:
                return state
            error = everything.rmse(evaluate(tree_of(best.terms), everything.columns))
            if error > 1e-6 * everything.spread and state.rows < most:
                return self._with_rows(state, most)  # The sample missed rows that matter.
            return replace(state, deadline=state.work + _shortening(best))
        if best.error < state.halved[0] / 2:
            return replace(state, halved=(best.error, state.work), noisy=False)
        if not state.noisy and state.round >= 2 and state.work > 1.5 * state.halved[1]:
            state = replace(state, noisy=self._is_left_with_noise(state))
        due = state.rows * (600 if best.error > 3e-3 else 2500)
        if state.noisy and state.work > due and state.rows < most:
            return self._with_rows(state, most if 3 * state.rows > most else 2 * state.rows)
        return state

    def _is_left_with_noise(self, state: AutoState) -> bool:
        """Asked only once the error has stopped falling. A poor fit that lasts counts as noisy."""
        best, everything = state.best, self._shuffled
        if best.error < 1e-9 or (best.error > 0.02 and state.work > 800_000):
            return best.error > 0.02
        used = sorted(set().union(*(inputs_in(m.terms) for m in (best, *state.elites[:5]))))
        inputs = everything.columns[used] if used and everything.inputs > 6 else everything.columns
        residuals = everything.y - evaluate(tree_of(best.terms), everything.columns)
        return looks_like_noise(residuals, inputs)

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


def _round(state: AutoState) -> tuple[int, int]:
    """How many islands the next round has, and the work of each.

    Early rounds are brief, as many laws fall at once. Later ones grow with the work done, first
    longer and then wider, so that ever more workers can share them at ever less cost.
    """
    work = max(min(16_000 + 12_000 * state.round, 120_000), int(_ROUND_SHARE * state.work))
    if state.deadline is not None:
        work = min(state.deadline - state.work, max(work, 120_000))
    islands = _FEWEST_ISLANDS
    while islands < _MOST_ISLANDS and work >= islands * _LONGEST_EPOCH:
        islands *= 2
    return islands, min(math.ceil(work / islands), _LONGEST_EPOCH)


def _shortening(exact: Candidate) -> int:
    """The work to spend on a shorter form. A long exact formula may be only a close series."""
    return 0 if is_power_law(exact.terms) else int(2 * exact.intricacy**4)
