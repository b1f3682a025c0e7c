"""The generated tables, and what every part of the benchmark shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from benchmarks.interfaces.ledger import MB, Ledger, timed

BRIEF = 0.5  # seconds of search, where no target names a time
CONSTANT_MB = 100  # what a fit may hold beyond four times its table, and beyond the smallest fit
# Settings under which no method ends before its budget does, or has rounds too brief to share.
ENDLESS: dict[str, dict[str, Any]] = {"mgp": {"derivations": 100_000, "round_size": 5000}}


class Shape(NamedTuple):
    rows: int
    inputs: int

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(*map(int, text.split("x")))

    @property
    def mb(self) -> float:
        return 8 * self.rows * (self.inputs + 1) / MB

    def generated(self) -> tuple[np.ndarray, np.ndarray]:
        """Up to five inputs act, through kinks that no method can write, and there is noise."""
        rng = np.random.default_rng(self)
        X = rng.uniform(1, 4, self)
        np.round(X, 4, out=X)  # as instruments give them
        a, b, c, d, e = (X[:, i % self.inputs] for i in range(5))
        y = np.abs(np.sin(a * b) - c / d) ** 1.5 + np.maximum(a, e) / (1 + np.abs(b - d))
        return X, y + rng.normal(0, 0.1, self.rows)

    def __str__(self) -> str:
        return f"{self.rows}x{self.inputs}"


SHAPES = [Shape(20, 1), Shape(300, 500), Shape(1000, 10), Shape(200_000, 30), Shape(2_000_000, 30)]
LARGEST_TIMED = 200_000  # rows, up to which max_time is promised
PARALLEL = Shape(1000, 10)


@dataclass(frozen=True)
class Bench:
    folder: Path
    shapes: list[Shape]
    methods: list[str]
    ledger: Ledger

    def csv(self, shape: Shape) -> Path:
        if not (path := self.folder / f"{shape}.csv").exists():
            X, y = shape.generated()
            columns = {f"x{i}": column for i, column in enumerate(X.T)}
            pl.DataFrame(columns | {"y": y}).write_csv(path)
        return path

    def parsing(self, shape: Shape) -> float:
        """The seconds in which Polars alone reads the table."""
        path = self.csv(shape)
        return timed(lambda: pl.read_csv(path, infer_schema_length=1000))

    def methods_for(self, shape: Shape) -> list[str]:
        """Beyond the estimators, the largest table is for the first method alone."""
        return self.methods if shape.rows <= LARGEST_TIMED else self.methods[:1]

    def check_memory(self, what: str, shape: Shape, peak_mb: float, least_mb: float) -> None:
        """`least_mb` is the peak of the same call on the smallest table."""
        if shape.mb > CONSTANT_MB / 4:
            limit = 4 * shape.mb + CONSTANT_MB
            self.ledger.at_most(f"memory: {what}, {shape}", peak_mb - least_mb, limit, "MB")

    def check_growth(self, what: str, figures: dict[Shape, float]) -> None:
        for shape, figure in figures.items():
            if tenth := figures.get(Shape(shape.rows // 10, shape.inputs)):
                self.ledger.at_most(f"ten times the rows: {what}", figure / tenth, 10, "x")
