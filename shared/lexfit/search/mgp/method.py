"""MGP's stages (the paper's Algorithms 2 and 3) as rounds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.tree import Node, constant
from lexfit.search.mgp.archives import Member, admitted, compare
from lexfit.search.mgp.batches import Derived, Found, Round
from lexfit.search.mgp.expressions import tree_from
from lexfit.search.mgp.finishing import finish
from lexfit.search.mgp.semantics import bar
from lexfit.search.mgp.settings import MGPSettings, Path
from lexfit.search.mgp.simplify import simplify
from lexfit.search.mgp.stages import (
    ARCHIVE,
    BOOSTING,
    INTERPRETABLE,
    MAIN,
    NON_INTERPRETABLE,
    PATHS,
    SECOND_BOOSTING,
    stage_name,
    stages_of,
)
from lexfit.search.mgp.state import Finished, State
from lexfit.search.protocol import Block, Findings, Method, Plan, Point

SECONDS_A_MERGE, SECONDS_A_ROW = 1e-7, 1.5e-10  # roughly; the second is for each row of a merge


class MGP(Method[MGPSettings, State, Derived]):
    """A unit is one derivation, and work is counted in merges."""

    state_type = State
    result_type = Derived

    def __init__(self, data: Data, settings: MGPSettings, seed: int) -> None:
        super().__init__(data, settings, seed)
        # Shuffled even when it is whole, so that a block of rows speaks for the rest.
        self.sample = data.sample(settings.max_rows, seed)
        self.stages = stages_of(settings)

    @property
    def default_work(self) -> int:
        """Enough for every stage. Only one path's first boosting can run."""
        unused = stage_name(BOOSTING, NON_INTERPRETABLE)
        return sum(s.derivations * s.steps for s in self.stages.values() if s.name != unused)

    @classmethod
    def compile(cls) -> None:
        _warm_up()

    def start(self) -> State:
        nothing_to_derive = self.settings.fit_coefficients and np.ptp(self.data.y) == 0
        return State(stage="" if nothing_to_derive else stage_name(ARCHIVE, INTERPRETABLE))

    def plan(self, state: State) -> Plan:
        if not state.stage:
            return Plan(0)
        stage = self.stages[state.stage]
        units = stage.derivations - state.derivations
        if stage.feedback:
            units = min(units, self.settings.round_size)
        seconds = units * stage.steps * (SECONDS_A_MERGE + SECONDS_A_ROW * self.sample.rows)
        return Plan(units, seconds, stage.name)

    def run(self, state: State, units: range) -> Derived:
        derivations = range(state.derivations + units.start, state.derivations + units.stop)
        keep_all = self.stages[state.stage].kind == ARCHIVE
        return self.round(state).derive(derivations, keep_all=keep_all)

    def merge(self, state: State, results: Sequence[Derived]) -> State:
        stage = self.stages[state.stage]
        made = Derived.joined(results)
        records, work = made.records(), state.work + made.merges.cumsum()
        points, lowest = self._curve(state, records, work.tolist())
        after = replace(
            state,
            work=int(work[-1]),
            points=points,
            lowest=lowest,
            derivations=state.derivations + len(work),
            best=_best_of([state.best, *records]),
        )
        if points and after.best and after.best != state.best and not stage.boosts:
            after = replace(after, composition=self.round(state).composition(after.best.derivation))
        if stage.kind == ARCHIVE and stage.path:
            members = admitted(stage.path, made, self.sample, self.settings)
            after = replace(after, members=state.members + members)
        over = after.derivations == stage.derivations or self._is_perfect(after.best)
        return self._end_stage(after) if over else after

    def findings(self, state: State, *, final: bool) -> Findings:
        model = self._model(state) if state.stage or not state.models else state.models[-1]
        bests = [tree_from(done.best.expression) for done in state.finished if done.best]
        blocks = [Block(m.archive, tree_from(m.expression), m.rmse) for m in state.members]
        choice = finish(
            model, [*state.models, *bests], blocks, self.data, self.sample, self.settings, final
        )
        entered = [done.stage for done in state.finished] + [state.stage] * bool(state.derivations)
        boosted = sum(self.stages[name].boosts for name in entered)
        traits: dict[str, str | int | float] = {
            "path": state.path or "none",
            "boosting_stages": boosted,
        }
        return replace(choice, blocks=blocks, series=state.composition, traits=traits)

    def round(self, state: State) -> Round:
        stage = self.stages[state.stage]
        seeds = [
            m.expression for path in stage.archives for m in state.members if m.archive == path
        ]
        if stage.feedback and state.best:
            seeds.append(state.best.expression)
        key = self.seed, list(self.stages).index(stage.name)
        record = state.best.error if state.best else np.inf
        return Round(
            self.sample, self._stage_data(state).y, stage, self.settings, seeds, key, record
        )

    def _stage_data(self, state: State) -> Data:
        """The sample, with the model's residual as its target once boosting has begun."""
        if not state.models:
            return self.sample
        return replace(
            self.sample, y=self.sample.y - evaluate(state.models[-1], self.sample.columns)
        )

    def _curve(
        self, state: State, records: Sequence[Found], work: Sequence[int]
    ) -> tuple[tuple[Point, ...], float]:
        """A point for each derivation that improved on all before it, and the last one's error."""
        points: dict[int, Point] = {}
        lowest, base = state.lowest, state.models[-1].size + 1 if state.models else 0
        for expression, error, derivation in records:
            if error < bar(lowest):
                lowest, rmse = error, self.sample.spread * error**0.5
                done = work[derivation - state.derivations]
                points[derivation] = Point(state.stage, done, rmse, base + len(expression))
        return tuple(points.values()), lowest

    def _end_stage(self, state: State) -> State:
        """Choose the next stage. From the last main stage on, update the model too."""
        finished = (*state.finished, Finished(state.stage, state.best))
        fresh = replace(state, finished=finished, derivations=0, best=None)
        opening = self._opening(state.members)[len(finished) :]
        if opening and not state.models and not self._is_perfect(state.best):
            stage = self.stages[opening[0]]
            path = state.path or (stage.path if stage.kind == MAIN else None)
            return replace(fresh, stage=stage.name, path=path)

        model, path = self._model(state), self._winning_path(fresh)
        error = self._error(model)
        boosting = [stage_name(BOOSTING, path), SECOND_BOOSTING][: self.settings.boosting_stages]
        ahead = boosting[len(state.models) :] if path and error > self.settings.tolerance**2 else []
        models, lowest = (*state.models, model), min(state.lowest, error)
        return replace(fresh, stage=next(iter(ahead), ""), path=path, models=models, lowest=lowest)

    def _opening(self, members: Sequence[Member]) -> list[str]:
        """The stages before boosting. Which main stage leads is settled once both archives are."""
        paths = self.settings.paths
        compared = compare(members, self.settings.path_factor)
        first = compared if paths == "compare" or paths == "both" else paths
        mains = [first, *(path for path in PATHS if path != first and paths == "both")]
        return [stage_name(ARCHIVE, path) for path in PATHS] + [stage_name(MAIN, p) for p in mains]

    def _winning_path(self, state: State) -> Path | None:
        mains = [done for done in state.finished if self.stages[done.stage].kind == MAIN]
        best = _best_of([done.best for done in mains])
        return next((self.stages[done.stage].path for done in mains if done.best is best), None)

    def _model(self, state: State) -> Node:
        """The simplified model, if the stage under way ended now."""
        if not state.models:
            best = _best_of([*(done.best for done in state.finished), state.best])
            return (
                self._simplified(tree_from(best.expression), self.sample) if best else constant(0)
            )
        model = state.models[-1]
        if state.best is None:
            return model
        boost = self._simplified(tree_from(state.best.expression), self._stage_data(state))
        trial = self._simplified(model + boost, self.sample)
        return trial if self._error(trial) < bar(self._error(model)) else model

    def _simplified(self, tree: Node, data: Data) -> Node:
        return simplify(tree, data, self.sample.spread, self.settings.max_size)

    def _error(self, model: Node) -> float:
        relative = self.sample.rmse(evaluate(model, self.sample.columns)) / self.sample.spread
        return relative * relative

    def _is_perfect(self, found: Found | None) -> bool:
        return found is not None and found.error <= self.settings.tolerance**2


def _best_of(candidates: Sequence[Found | None]) -> Found | None:
    """The first that ties with the lowest error.

    It is lower than all before it, so its batch reports it however the round was sliced.
    """
    finite = [found for found in candidates if found and found.error < np.inf]
    lowest = min((found.error for found in finite), default=np.inf)
    return next((found for found in finite if lowest >= bar(found.error)), None)


@cache
def _warm_up() -> None:
    """A tiny search, which calls every kernel."""
    x = np.linspace(1, 2, 12)
    method = MGP(Data.of(x[:, None], 0.3 * x + 0.1), MGPSettings(archive_derivations=1), seed=0)
    state = method.start()
    method.findings(method.merge(state, [method.run(state, range(1))]), final=True)
