"""The numbers that a search sees."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lexfit.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Data:
    """Finite float64 values in the user's own units. Every array is C-contiguous and writable."""

    columns: Floats  # (inputs, rows)
    y: Floats  # (rows,)
    names: tuple[str, ...]  # one for each input
    weights: Floats | None = None  # (rows,), positive: what each squared residual counts for
    has_error_bars: bool = False  # whether the weights are 1/σ², and not just in proportion
    stated_box: Floats | None = None  # where formulas must hold, if beyond these rows

    @classmethod
    def of(
        cls,
        X: Floats,
        y: Floats,
        names: tuple[str, ...] | None = None,
        weights: Floats | None = None,
    ) -> Self:
        """Wrap a (rows, inputs) matrix. Unnamed inputs are x0, x1 and so on."""
        names = names or tuple(f"x{i}" for i in range(X.shape[1]))
        return cls(_packed(X.T), _packed(y), names, None if weights is None else _packed(weights))

    @property
    def rows(self) -> int:
        return len(self.y)

    @property
    def inputs(self) -> int:
        return len(self.columns)

    @cached_property
    def box(self) -> Floats:
        """The range of each input, shaped (inputs, 2)."""
        if self.stated_box is not None:
            return self.stated_box
        return np.stack([self.columns.min(axis=1), self.columns.max(axis=1)], axis=1)

    @cached_property
    def root_weights(self) -> Floats:
        """What multiplies each residual. The mean of its squares is 1."""
        if self.weights is None:
            return np.ones(self.rows)
        relative = self.weights / self.weights.max()
        roots: Floats = np.sqrt(relative / relative.mean())
        return roots

    @cached_property
    def mean(self) -> float:
        """The target's weighted mean, which is the best constant model."""
        weights = None if self.weights is None else self.root_weights**2
        return float(np.average(self.y, weights=weights))

    @cached_property
    def spread(self) -> float:
        """The constant model's RMSE: the scale of every threshold on the error.

        A constant target has none, and its magnitude stands in.
        """
        if self.y.min() == self.y.max():
            return abs(float(self.y[0])) or 1.0
        return self.rmse(self.mean)

    def rmse(self, predicted: Floats | float) -> float:
        """The weighted root mean squared error, or infinity if a prediction is not finite."""
        with np.errstate(all="ignore"):
            residual = (predicted - self.y) * self.root_weights
            largest = float(np.abs(residual).max())
            if not 0 < largest < np.inf:
                return 0.0 if largest == 0 else np.inf
            residual /= largest  # Squares of 1e-200 or 1e200 would leave float64's range.
            return largest * float(np.sqrt(np.mean(residual * residual)))

    def take(self, rows: Ints) -> Self:
        """These rows, in this order, with a box of their own."""
        weights = None if self.weights is None else self.weights[rows]
        columns = self.columns.take(rows, axis=1)
        return replace(self, columns=columns, y=self.y[rows], weights=weights, stated_box=None)

    def sample(self, most: int, seed: int) -> Self:
        """At most this many rows, shuffled."""
        rng = np.random.default_rng(seed)
        return self.take(rng.choice(self.rows, min(most, self.rows), replace=False))


def _packed(values: Floats) -> Floats:
    return np.require(values, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])
