"""A known formula with the ranges of its inputs, and the rows drawn from them."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks.harness.printed import Array

Box = tuple[tuple[float, float], ...]  # The low and high end of each column.


@dataclass(frozen=True)
class Law:
    formula: str  # Over x0, x1, ...; a column that it does not use is idle.
    box: Box

    @classmethod
    def named(cls, formula: str, variables: str) -> Self:
        """From a formula over names, and `name:low:high;...` in the order of the columns."""
        fields = [variable.strip().split(":") for variable in variables.split(";")]
        box = tuple((float(low), float(high)) for _, low, high in fields)
        return cls(numbered(formula, [name for name, _, _ in fields]), box)


def numbered(formula: str, names: list[str]) -> str:
    """The formula with each name replaced by its column: x0, x1, ..."""
    columns = {name: f"x{column}" for column, name in enumerate(names)}
    return re.sub(r"\b[A-Za-z_]\w*", lambda word: columns.get(word[0], word[0]), formula)


def wider(box: Box) -> Box:
    """A quarter wider. A positive input stays positive: x**1.5 and x*sqrt(x) are one law."""
    sides = []
    for low, high in box:
        margin = (high - low) / 8
        sides.append((low / 2 if 0 < low <= margin else low - margin, high + margin))
    return tuple(sides)


def draw(box: Box, rows: int, rng: np.random.Generator) -> Array:
    low, high = np.transpose(box)
    return np.asarray(rng.uniform(low, high, (rows, len(box))))
