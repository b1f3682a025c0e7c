"""An archive that admits only what behaves unlike everything in it."""

import numpy as np

from lexfit.arrays import Floats

FLAT = 1e-9  # Values that vary by less than this share of their magnitude are a constant.


class NoveltyArchive:
    """Judges candidates by their values on the same rows. The caller keeps what is admitted.

    Two candidates are alike when their cosine reaches the threshold. It is signed and uncentred,
    so x and -x are both novel, and x and 2*x are not. Nothing is ever evicted.
    """

    def __init__(self, capacity: int, threshold: float) -> None:
        self.capacity = capacity
        self.threshold = threshold
        self._directions = np.empty((0, 0))  # (capacity, rows) from the first member on
        self._members = 0

    def __len__(self) -> int:
        return self._members

    @property
    def full(self) -> bool:
        return self._members >= self.capacity

    def offer(self, values: Floats) -> bool:
        """Admit values that are finite, not constant and like no member's, if there is room."""
        if self.full:
            return False
        low, high = float(values.min()), float(values.max())
        magnitude = max(-low, high)
        if not FLAT * magnitude < high - low < np.inf:
            return False
        direction = values / magnitude  # Squares of 1e-200 or 1e200 would leave float64's range.
        direction /= np.sqrt(direction @ direction)
        if not self._members:
            self._directions = np.empty((self.capacity, len(values)))
        elif (self._directions[: self._members] @ direction).max() >= self.threshold:
            return False
        self._directions[self._members] = direction
        self._members += 1
        return True
