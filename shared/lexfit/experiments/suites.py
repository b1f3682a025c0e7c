"""The built-in suites. They make data sets, and no search imports them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lexfit.arrays import Floats
from lexfit.experiments.design import SuiteName
from lexfit.formula.formula import Formula

Range = tuple[float, float]


@dataclass(frozen=True)
class Nguyen:
    """A problem as Table 1 of the MGP paper (Trujillo) gives it, which is not the usual form."""

    formula: str
    solvable: bool  # Whether the paper's lexicon can express it.

    @property
    def names(self) -> tuple[str, ...]:
        return Formula.parse(self.formula, ("x0", "x1")).used_names

    @property
    def domain(self) -> Range:
        """The range of every input. The paper's (0, 5] starts at the first of 100 even steps."""
        return (-5.0, 5.0) if self.solvable else (0.05, 5.0)

    @property
    def test_domain(self) -> Range | None:
        """The paper tests only its approximations, and beyond their training range."""
        return None if self.solvable else (5.0, 10.0)

    def mesh(self, domain: Range, points_per_axis: int = 100) -> Floats:
        """Evenly spaced points, shaped (rows, inputs)."""
        axes = [np.linspace(*domain, points_per_axis)] * len(self.names)
        return np.column_stack([grid.ravel() for grid in np.meshgrid(*axes, indexing="ij")])

    def columns(self, domain: Range) -> dict[str, Floats]:
        """The mesh as a table, with the truth as `y`."""
        X = self.mesh(domain)
        y = Formula.parse(self.formula, self.names).predict(X)
        return dict(zip(self.names, X.T, strict=True)) | {"y": y}


NGUYEN = {
    "nguyen-1": Nguyen("x0 + x0**2 + x0**3", solvable=True),
    "nguyen-2": Nguyen("x0 + x0**2 + x0**3 + x0**4", solvable=True),
    "nguyen-3": Nguyen("x0 + x0**2 + x0**3 + x0**4 + x0**5", solvable=True),
    "nguyen-4": Nguyen("x0 + x0**2 + x0**3 + x0**4 + x0**5 + x0**6", solvable=True),
    "nguyen-5": Nguyen("sin(x0**2)*cos(x0)", solvable=True),
    "nguyen-6": Nguyen("sin(x0) + sin(x0 + x0**2)", solvable=True),
    "nguyen-7": Nguyen("log(x0 + 1) + log(x0**2)", solvable=False),
    "nguyen-8": Nguyen("sqrt(x0)", solvable=False),
    "nguyen-9": Nguyen("sin(x0) + sin(x1**2)", solvable=True),
    "nguyen-10": Nguyen("sin(x0)*cos(x1)", solvable=True),
    "nguyen-11": Nguyen("x0**x1", solvable=False),
    "nguyen-12": Nguyen("x0**4 - x0**3 + x1**2 - x1", solvable=True),
}

SUITES: dict[SuiteName, dict[str, Nguyen]] = {
    "nguyen": NGUYEN,
    "nguyen-solvable": {name: problem for name, problem in NGUYEN.items() if problem.solvable},
}

# The paper's experiment, as the defaults of a request that names a suite.
PAPER_DESIGN: dict[str, Any] = {
    "configs": [{"name": "mgp", "method": "mgp", "settings": {"preset": "paper"}}],
    "seeds": [*range(30)],
    "protocol": {"test_share": 0.0},
}
