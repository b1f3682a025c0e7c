"""The rows that a search sees, and the rows that are kept from it to test what it finds."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.data import Data
from lexfit.evidence.scores import Scores, scores_of

SMALL_TABLE = 100  # rows. Below this, a fifth would cost the search more than its score tells.
MOST_SEARCHED = 100_000  # rows. No method's own sample is larger.


@dataclass(frozen=True, eq=False)
class Split:
    """A table with `count` of its rows withheld, and the others or a sample of them searched.

    The seed chooses both.
    """

    whole: Data
    count: int
    seed: int

    @property
    def is_partial(self) -> bool:
        """Whether the search misses some rows."""
        return self.count > 0 or self.whole.rows > MOST_SEARCHED

    @cached_property
    def searched(self) -> Data:
        """It has the whole table's box, so that a formula is sought that holds at every row."""
        if not self.is_partial:
            return _tallied(self.whole) if self.whole.rows < SMALL_TABLE else self.whole
        return replace(self.whole.take(self._rows[0]), stated_box=self.whole.box)

    def searched_rmse(self, predicted: Floats) -> float:
        """Of predictions for the whole table."""
        if not self.is_partial:
            return self.whole.rmse(predicted)
        return self.searched.rmse(predicted[self._rows[0]])

    def withheld_scores(self, predicted: Floats) -> Scores | None:
        """Of predictions for the whole table."""
        if not self.count:
            return None
        scores = scores_of(predicted[self._rows[1]], self._withheld)
        if np.ptp(self._withheld.y) > 0:
            return scores
        relative = scores.rmse / self.whole.spread  # These rows have no spread of their own.
        return replace(scores, r2=1 - relative * relative)

    @cached_property
    def _withheld(self) -> Data:
        return replace(self.whole, columns=self.whole.columns[:0], names=()).take(self._rows[1])

    @cached_property
    def _rows(self) -> tuple[Ints, Ints]:
        """The searched rows and the withheld ones, each in the table's order."""
        lots = np.random.default_rng([self.seed, 1]).permutation(self.whole.rows) - self.count
        return np.flatnonzero((lots >= 0) & (lots < MOST_SEARCHED)), np.flatnonzero(lots < 0)


def _tallied(data: Data) -> Data:
    """Each distinct row once, with its total weight: a row written twice is a row of weight 2.

    Among few rows, repeats would otherwise pass for independent support of a formula.
    """
    weights = np.ones(data.rows) if data.weights is None else data.weights
    if np.ptp(weights) == 0 and len(set(data.y.tolist())) == data.rows:
        return replace(data, weights=None)
    table = np.vstack([data.columns, data.y]).T
    _, first, kind = np.unique(table, axis=0, return_index=True, return_inverse=True)
    if np.ptp(weights) == 0 and len(first) == data.rows:
        return replace(data, weights=None)
    if len(first) == 1:
        return data
    return replace(data.take(first), weights=np.bincount(kind.ravel(), weights).astype(float))
