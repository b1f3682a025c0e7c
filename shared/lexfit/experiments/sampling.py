"""The rows that a run trains and is tested on. They depend on its seed, never on its method.

Draws come from NumPy's RandomState, whose streams no later version of NumPy will change.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lexfit.data import Data
from lexfit.experiments.design import Protocol

_NOISE, _FOLDS = 1, 2  # keys of the streams that follow the split's


@dataclass(frozen=True)
class Split:
    train: Data
    test: Data | None


def count_rows(rows: int, protocol: Protocol) -> tuple[int, int]:
    """How many rows a run trains on, and how many it is tested on."""
    test = math.ceil(rows * protocol.test_share)
    return min(rows - test, protocol.max_train_rows), test


def split(data: Data, protocol: Protocol, seed: int) -> Split:
    """The split of scikit-learn's `train_test_split`, as SRBench makes it; then cap and noise."""
    train_rows, test_rows = count_rows(data.rows, protocol)
    train, test = data, None
    if train_rows < data.rows:
        order = _stream(seed).permutation(data.rows)
        train = data.take(order[test_rows : test_rows + train_rows])
        test = data.take(order[:test_rows]) if test_rows else None
    if protocol.noise:
        deviation = protocol.noise * replace(train, weights=None).rmse(np.float64(0))
        train = replace(train, y=train.y + _stream(seed, _NOISE).normal(0, deviation, train.rows))
    return Split(train, test)


@dataclass(frozen=True)
class Halving:
    """Successive halving on rows, with the schedule of scikit-learn's `HalvingGridSearchCV`."""

    rungs: int
    factor: int
    folds: int

    @classmethod
    def of(cls, candidates: int, protocol: Protocol) -> Self:
        rungs = 1
        while protocol.halving_factor**rungs <= candidates:
            rungs += 1
        return cls(rungs, protocol.halving_factor, protocol.folds)

    def fold_sizes(self, train_rows: int, rung: int) -> list[int]:
        """The last rung has all training rows. No fold has fewer than the two that R² needs."""
        rows = max(2 * self.folds, train_rows // self.factor ** (self.rungs - 1 - rung))
        return [len(range(fold, rows, self.folds)) for fold in range(self.folds)]

    def fold(self, train: Data, seed: int, rung: int, fold: int) -> Split:
        """Every candidate on a rung gets the same folds."""
        ends = np.cumsum(self.fold_sizes(train.rows, rung))
        parts = np.split(_stream(seed, _FOLDS).permutation(train.rows), ends)[:-1]
        held = parts.pop(fold)
        return Split(train.take(np.concatenate(parts)), train.take(held))

    def survivors(self, scores: dict[int, float]) -> list[int]:
        """The candidates that go on, by their mean scores. The earlier one wins a tie."""
        best_first = sorted(scores, key=lambda candidate: (-scores[candidate], candidate))
        return best_first[: math.ceil(len(scores) / self.factor)]


def _stream(seed: int, key: int = 0) -> np.random.RandomState:
    plain = not key and seed < 2**32
    return np.random.RandomState(seed if plain else [*divmod(seed, 2**32), key])
