"""A formula on the front of accuracy against size, with its evidence."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from lexfit.evidence.scores import Scores
from lexfit.evidence.uncertainty import Uncertainty
from lexfit.formula.formula import Formula
from lexfit.formula.tree import parameters_of


class Constant(NamedTuple):
    name: str
    value: float
    standard_error: float | None  # None if the data do not fix it


@dataclass(frozen=True)
class Model:
    formula: Formula
    scores: Scores  # on all rows
    recommended: bool = False
    holdout: Scores | None = None  # on the withheld rows, from before the constants were refitted
    typed: str | None = None  # what the user wrote, if it is theirs
    uncertainty: Uncertainty | None = None

    @property
    def size(self) -> int:
        return self.formula.size

    @property
    def constants(self) -> list[Constant]:
        """The fitted numbers, from left to right. Those with no name are c1, c2 and so on."""
        nodes = parameters_of(self.formula.tree)
        errors = self.uncertainty.standard_errors if self.uncertainty else [None] * len(nodes)
        spare = (f"c{number}" for number in count(1))
        return [
            Constant(node.name or next(spare), node.value, None if error == float("inf") else error)
            for node, error in zip(nodes, errors, strict=True)
        ]

    @property
    def reduced_chi_square(self) -> float | None:
        return self.uncertainty.reduced_chi_square if self.uncertainty else None

    def __repr__(self) -> str:
        marks = ", recommended" * self.recommended + ", typed" * bool(self.typed)
        held = f", holdout RMSE {self.holdout.rmse:.4g}" if self.holdout else ""
        return f"<{self.formula}: size {self.size}, RMSE {self.scores.rmse:.4g}{held}{marks}>"
