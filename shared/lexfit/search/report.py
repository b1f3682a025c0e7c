"""A method's findings, scored on every row and given the user's names."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.formula import Formula
from lexfit.formula.tree import Node
from lexfit.search.protocol import Findings


@dataclass(frozen=True)
class Scores:
    """Weighted errors. All are infinite for a formula that is undefined on some row."""

    rmse: float
    mse: float
    mae: float
    r2: float


@dataclass(frozen=True)
class Model:
    """A formula on the front of accuracy against size."""

    formula: Formula
    scores: Scores
    recommended: bool

    @property
    def size(self) -> int:
        return self.formula.size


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
    archives: list[ArchiveMember]
    series: dict[str, list[float]]
    traits: dict[str, str | int | float]

    @property
    def best(self) -> Model:
        return next(model for model in self.front if model.recommended)


def report_of(findings: Findings, data: Data) -> Report:
    trees = dict.fromkeys([findings.best, *findings.others])
    models = (
        Model(Formula(tree, data.names), score(tree, data), tree == findings.best) for tree in trees
    )
    archives = [
        ArchiveMember(block.archive, Formula(block.tree, data.names), block.rmse)
        for block in findings.blocks
    ]
    return Report(_front(models), findings.reason, archives, findings.series, findings.traits)


def score(tree: Node, data: Data) -> Scores:
    predicted = evaluate(tree, data.columns)
    rmse = data.rmse(predicted)
    if rmse == np.inf:
        return Scores(np.inf, np.inf, np.inf, -np.inf)
    mae = float(np.average(np.abs(predicted - data.y), weights=data.weights))
    relative = rmse / data.spread
    return Scores(rmse, rmse * rmse, mae, 1 - relative * relative)


def _front(models: Iterable[Model]) -> list[Model]:
    """The recommended model, and each one that is more accurate than every smaller one."""
    front: list[Model] = []
    lowest = np.inf
    for model in sorted(models, key=lambda model: (model.size, model.scores.rmse)):
        if model.recommended or model.scores.rmse < lowest:
            front.append(model)
            lowest = min(lowest, model.scores.rmse)
    return front
