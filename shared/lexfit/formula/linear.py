"""Small linear least-squares problems in kernels, by their normal equations."""

import numpy as np

from lexfit.arrays import Floats
from lexfit.compiled import reduction, step

# A column is dependent when the ones before it leave less than this share of its square.
DEPENDENT = 1e-13


@reduction
def dot(a: Floats, b: Floats) -> float:
    """The inner product over the length of `a`. Its rounding depends on nothing but the values."""
    total = 0.0
    for row in range(len(a)):
        total += a[row] * b[row]
    return total


@step
def factorise(gram: Floats, n: int, factor: Floats) -> None:
    """The Cholesky factor of the lower triangle of gram[:n, :n]. The two may be the same array.

    A dependent or non-finite column is left out: its column of the factor is 0. No test here
    depends on the columns' scales.
    """
    for i in range(n):
        for j in range(i):
            rest = gram[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = rest / factor[j, j] if factor[j, j] > 0 else 0.0
        rest = gram[i, i]
        for k in range(i):
            rest -= factor[i, k] * factor[i, k]
        factor[i, i] = np.sqrt(rest) if DEPENDENT * gram[i, i] < rest < np.inf else 0.0


@step
def solve(factor: Floats, n: int, moments: Floats, out: Floats) -> float:
    """Solve gram @ out = moments, with 0 for each column left out.

    Return the sum of squares that the solution explains.
    """
    explained = 0.0
    for i in range(n):
        rest = moments[i]
        for k in range(i):
            rest -= factor[i, k] * out[k]
        out[i] = rest / factor[i, i] if factor[i, i] > 0 else 0.0
        explained += out[i] * out[i]
    for i in range(n - 1, -1, -1):
        rest = out[i]
        for k in range(i + 1, n):
            if factor[k, k] > 0:
                rest -= factor[k, i] * out[k]
        out[i] = rest / factor[i, i] if factor[i, i] > 0 else 0.0
    return explained
