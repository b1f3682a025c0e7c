"""A method's findings with their evidence, in the user's names. Every driver reports here."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.evidence.baseline import Baseline, baseline_of, linear_tree
from lexfit.evidence.holdout import Split
from lexfit.evidence.model import Model
from lexfit.evidence.refit import SAMPLE_ROWS, refitted
from lexfit.evidence.scores import scores_of
from lexfit.evidence.typed import fit_typed, typed_tree
from lexfit.evidence.uncertainty import uncertainty_of
from lexfit.formula.evaluation import evaluate
from lexfit.formula.formula import Formula
from lexfit.formula.intervals import input_box
from lexfit.formula.tree import Node, parameter
from lexfit.search.protocol import Findings
from lexfit.search.spec import Spec

# Every formula of the front is scored on every row, so a large table's front is thinned.
MOST_SCORED, FEWEST_SHOWN = 1_500_000, 8  # rows times formulas; formulas
_GLANCE_ROWS = 4096  # on which they are chosen
WORTH_SHOWING = 0.99  # A formula larger than the recommended must lower the RMSE by this factor.
_NEARLY = 1e-6  # of the target's spread: the most RMSE on all rows that leaves a formula exact
_REFUTED = "It fits the rows that were searched exactly, but not every row of the table."


@dataclass(frozen=True)
class ArchiveMember:
    archive: str
    formula: Formula
    rmse: float


@dataclass(frozen=True)
class Report:
    """Everything that a search has to show, but for its convergence curve."""

    front: list[Model]  # smallest first; exactly one is recommended
    reason: str
    baseline: Baseline
    archives: list[ArchiveMember]
    series: dict[str, list[float]]
    traits: dict[str, str | int | float]

    @property
    def best(self) -> Model:
        return next(model for model in self.front if model.recommended)


# A model as the search left it, and its RMSE on the rows searched: all that a choice may use.
Candidate = tuple[Model, float]


class Reporter:
    """Makes one search's reports, and keeps what they have in common."""

    def __init__(self, split: Split, spec: Spec) -> None:
        self._split = split
        self._data = split.whole
        self._spec = spec
        self._typed_trees = {text: typed_tree(text, split.whole.names) for text in spec.formulas}

    def report(self, findings: Findings, *, final: bool) -> Report:
        """Only a final report refits the constants on the withheld rows too."""
        best, others = findings.best, list(findings.others)
        if final and self._baseline.size < best.size:  # A search may have passed it by.
            others.append(linear_tree(self._sample))
        refit = final and (findings.is_sampled or self._split.is_partial)
        if self._is_large:
            others = self._shortlist(best, others, refit)
        found = [self._candidate(tree) for tree in dict.fromkeys([best, *others])]
        exact = _NEARLY * self._data.spread + self._rounding
        is_refuted = findings.is_exact and found[0][0].scores.rmse > exact
        candidates, reason = self._chosen(found, _REFUTED if is_refuted else findings.reason)
        models = [self._finished(one, final, refit) for one in _front(candidates, WORTH_SHOWING)]
        archives = [
            ArchiveMember(block.archive, Formula(block.tree, self._data.names), block.rmse)
            for block in findings.blocks
        ]
        front = _front((model, model.scores.rmse) for model in models)
        return Report(front, reason, self._baseline, archives, findings.series, findings.traits)

    def _shortlist(self, best: Node, others: list[Node], refit: bool) -> list[Node]:
        """Those worth scoring on every row of a large table, as judged and refitted on a sample."""
        glance, lowest, factor = self._sample.sample(_GLANCE_ROWS, 0), np.inf, 1.0
        judged = [(tree, glance.rmse(evaluate(tree, glance.columns))) for tree in (best, *others)]
        front = []
        for tree, error in sorted(judged, key=lambda one: (one[0].size, one[1])):
            if tree is best:
                lowest, factor = min(lowest, error), WORTH_SHOWING
            elif error < factor * lowest:
                front.append((tree, refit and error > self._rounding))
                lowest = error
        count = min(len(front), max(FEWEST_SHOWN, MOST_SCORED // self._data.rows))
        kept = (front[round(place)] for place in np.linspace(0, len(front) - 1, count))
        quickly = partial(refitted, data=self._sample, box=self._box, precisely=False)
        return [quickly(tree) if is_due else tree for tree, is_due in kept]

    def _candidate(self, tree: Node, typed: str | None = None) -> Candidate:
        predicted = evaluate(tree, self._data.columns)
        scores, holdout = scores_of(predicted, self._data), self._split.withheld_scores(predicted)
        model = Model(Formula(tree, self._data.names), scores, holdout=holdout, typed=typed)
        return model, self._split.searched_rmse(predicted) if scores.rmse < np.inf else np.inf

    def _chosen(self, found: list[Candidate], reason: str) -> tuple[list[Candidate], str]:
        """Mark the first, which is the method's choice, unless another must take its place."""
        best = found[0]
        if best[1] == np.inf:
            found.append(self._candidate(parameter(self._split.searched.mean)))
            best = min((one for one in found if one[0].size <= best[0].size), key=_error)
            reason = (
                "The search's own choice is undefined at a row of the table. "
                "This is the most accurate formula that is no larger and holds at every row."
            )
        typed = [one for one in self._typed if one[1] < np.inf]
        enough = best[1] * (1 + 1e-9) + self._rounding
        if typed and self._spec.max_work == 0:
            found, best = [], min(typed, key=_error)
            reason = "There was no search. Of the formulas typed, it is the most accurate."
        elif rivals := [one for one in typed if one[0].size <= best[0].size and one[1] <= enough]:
            best = min(rivals, key=_error)
            reason = "It was typed, is no larger than the search's choice, and fits as well."
        others = [one for one in (*self._typed, *found) if one is not best]
        return [(replace(best[0], recommended=True), best[1]), *others], reason

    def _finished(self, model: Model, final: bool, refit: bool) -> Model:
        """With its constants refitted, if that is due, and their errors."""
        is_main = final and (model.recommended or bool(model.typed))
        is_whole = is_main or not self._is_large
        if refit and is_whole and self._rounding < model.scores.rmse < np.inf:
            model = self._refitted(model, is_main)
        rows = self._data if is_whole else self._sample
        return replace(model, uncertainty=uncertainty_of(model.formula.tree, rows))

    def _refitted(self, model: Model, precisely: bool) -> Model:
        before = model.formula.tree
        after = refitted(before, self._data, self._box, precisely=precisely)
        if after is before:
            return model
        scores = scores_of(evaluate(after, self._data.columns), self._data)
        if scores.rmse < model.scores.rmse:
            return replace(model, formula=Formula(after, self._data.names), scores=scores)
        return model

    @cached_property
    def _typed(self) -> list[Candidate]:
        rows, seed = self._split.searched, self._spec.seed
        trees = self._typed_trees.items()
        return [self._candidate(fit_typed(tree, rows, seed), text) for text, tree in trees]

    @cached_property
    def _baseline(self) -> Baseline:
        return baseline_of(self._split)

    @cached_property
    def _box(self) -> Floats:
        return input_box(self._data, self._spec.domains)

    @property
    def _is_large(self) -> bool:
        return self._split.searched.rows > SAMPLE_ROWS

    @cached_property
    def _sample(self) -> Data:
        searched = self._split.searched
        return searched.sample(SAMPLE_ROWS, self._spec.seed) if self._is_large else searched

    @cached_property
    def _rounding(self) -> float:
        """An RMSE that only rounding explains. A refit would turn an exact 3 into 3.000…01."""
        searched = self._split.searched
        return 1e-11 * searched.spread + 4e-14 * float(np.abs(searched.y).max())


def _error(candidate: Candidate) -> float:
    return candidate[1]


def _front(candidates: Iterable[Candidate], gain: float = 1.0) -> list[Model]:
    """The recommended and typed models, and each that is more accurate than every smaller one."""
    front: dict[Node, Model] = {}
    lowest, factor = np.inf, 1.0
    for model, error in sorted(candidates, key=lambda one: (one[0].size, one[1])):
        if model.recommended or model.typed or error < factor * lowest:
            if model.recommended or model.formula.tree not in front:
                front[model.formula.tree] = model
            lowest = min(lowest, error)
            factor = gain if model.recommended else factor
    return list(front.values())
