"""Whether what a formula leaves unexplained is noise, which more rows see through."""

import numpy as np

from lexfit.arrays import Floats

_PROBES, _NEIGHBOURS = 300, 1000


def looks_like_noise(residuals: Floats, inputs: Floats) -> bool:
    """A missed piece of a law is much the same at neighbouring rows, and noise is not.

    `inputs` is (inputs, rows). Everything is judged by rank, so that no scale or outlier matters.
    """
    points, residuals = _ranks(inputs[:, :_NEIGHBOURS]), _ranks(residuals[None, :_NEIGHBOURS])[0]
    probes = min(_PROBES, len(residuals))
    distances = (points * points).sum(axis=0) - 2 * points[:, :probes].T @ points
    np.fill_diagonal(distances, np.inf)
    likeness = residuals[:probes] @ residuals[distances.argmin(axis=1)]
    return bool(likeness < 0.4 * (residuals[:probes] @ residuals[:probes]))


def _ranks(columns: Floats) -> Floats:
    """Centred, and equal for equal values."""
    ranks = np.array([np.searchsorted(np.sort(column), column) for column in columns], np.float64)
    ranks -= ranks.mean(axis=1, keepdims=True)
    return ranks
