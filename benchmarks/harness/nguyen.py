"""The 12 Nguyen problems as Table 1 of the MGP paper gives them, which is not the usual form."""

from dataclasses import dataclass

import numpy as np

from benchmarks.harness.printed import Array, Printed


@dataclass(frozen=True)
class Problem:
    formula: str
    solvable: bool  # Whether the paper's lexicon can express it.

    @property
    def inputs(self) -> int:
        return len(Printed(self.formula).inputs)

    @property
    def domain(self) -> tuple[float, float]:
        """The range of every input. The paper's (0, 5] starts at the first of 100 even steps."""
        return (-5.0, 5.0) if self.solvable else (0.05, 5.0)

    def truth(self, X: Array) -> Array:
        return Printed(self.formula)(X)

    def training(self, points_per_axis: int = 100) -> tuple[Array, Array]:
        """An evenly spaced mesh over the domain, and the truth on it."""
        axes = [np.linspace(*self.domain, points_per_axis)] * self.inputs
        X = np.column_stack([grid.ravel() for grid in np.meshgrid(*axes, indexing="ij")])
        return X, self.truth(X)


PROBLEMS: dict[str, Problem] = {
    "nguyen-1": Problem("x0 + x0**2 + x0**3", solvable=True),
    "nguyen-2": Problem("x0 + x0**2 + x0**3 + x0**4", solvable=True),
    "nguyen-3": Problem("x0 + x0**2 + x0**3 + x0**4 + x0**5", solvable=True),
    "nguyen-4": Problem("x0 + x0**2 + x0**3 + x0**4 + x0**5 + x0**6", solvable=True),
    "nguyen-5": Problem("sin(x0**2)*cos(x0)", solvable=True),
    "nguyen-6": Problem("sin(x0) + sin(x0 + x0**2)", solvable=True),
    "nguyen-7": Problem("log(x0 + 1) + log(x0**2)", solvable=False),
    "nguyen-8": Problem("sqrt(x0)", solvable=False),
    "nguyen-9": Problem("sin(x0) + sin(x1**2)", solvable=True),
    "nguyen-10": Problem("sin(x0)*cos(x1)", solvable=True),
    "nguyen-11": Problem("x0**x1", solvable=False),
    "nguyen-12": Problem("x0**4 - x0**3 + x1**2 - x1", solvable=True),
}
