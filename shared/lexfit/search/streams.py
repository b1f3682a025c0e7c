"""Random streams for kernels: one for each unit of work, whoever runs it and whenever.

A stream is a one-element uint64 array that SplitMix64 (Steele, Lea and Flood, 2014) advances.
"""

import numpy as np
from numpy.typing import NDArray

from lexfit.compiled import inlined

Stream = NDArray[np.uint64]


def new_stream() -> Stream:
    """Room for a stream, which `open_stream` then positions."""
    return np.zeros(1, np.uint64)


@inlined
def open_stream(stream: Stream, seed: int, round: int, unit: int) -> None:
    stream[0] = 0
    for key in (seed, round, unit):
        stream[0] = _bits(stream) ^ np.uint64(key)
    stream[0] = _bits(stream)


@inlined
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    return float(np.int64(_bits(stream) >> np.uint64(11))) * 2.0**-53


@inlined
def below(stream: Stream, bound: int) -> int:
    """A draw from range(bound)."""
    return int(uniform(stream) * bound)


@inlined
def _bits(stream: Stream) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    z: np.uint64 = stream[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))
