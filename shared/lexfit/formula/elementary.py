"""Elementary functions without branches or calls, so that a kernel's loop over rows vectorises.

Numba's own `exp`, `log` and `sin` are scalar calls, several times slower. These agree with NumPy's
to a few units in the last place. They serve searching and fitting; predictions use NumPy's.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from lexfit.compiled import inlined

# Adding this rounds a float to an integer, which then sits in the low bits of the sum.
_ROUNDER = 1.5 * 2.0**52
_LN2 = (0.6931471805599453, 2.3190468138462996e-17)  # a sum of floats, for extra digits
_PI = (3.141592653589793, 1.2246467991473532e-16, -2.9947698097183397e-33)
_LARGEST_ANGLE = 2.0**50  # Beyond it, neighbouring floats are a good part of a turn apart.

# Taylor coefficients, highest first.
_EXPM1 = tuple(1 / math.factorial(n) for n in range(13, 0, -1))
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_ATANH = tuple(1 / (2 * n + 1) for n in range(10, -1, -1))


@intrinsic  # type: ignore[untyped-decorator]
def _fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c, rounded once."""
    return types.float64(*[types.float64] * 3), lambda _, builder, __, args: builder.fma(*args)


@inlined
def _bits(x: float) -> int:
    return np.float64(x).view(np.int64)  # type: ignore[return-value]


@inlined
def _from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@inlined
def _horner(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = _fma(total, x, coefficient)
    return total


@inlined
def _two_to(k: float) -> float:
    return _from_bits((_bits(k + _ROUNDER) + 1023) << 52)


@inlined
def _split_exp(x: float) -> tuple[float, float]:
    """The k and p for which exp(x) = 2**k * (1 + p)."""
    k = np.rint(x * (1 / _LN2[0]))
    r = _fma(-k, _LN2[1], _fma(-k, _LN2[0], x))
    return k, r * _horner(_EXPM1, r)


@inlined
def exp(x: float) -> float:
    x = 710.0 if x > 710.0 else x  # Unlike min and max, this lets NaN through.
    k, p = _split_exp(-746.0 if x < -746.0 else x)
    half: float = np.floor(0.5 * k)  # 2**k may be out of range when the result is not.
    return (1 + p) * _two_to(half) * _two_to(k - half)


@inlined
def tanh(x: float) -> float:
    k, p = _split_exp(40.0 if abs(x) > 20.0 else 2 * abs(x))
    expm1: float = _fma(_two_to(k), p, _two_to(k) - 1)
    return math.copysign(expm1 / (expm1 + 2), x)


@inlined
def log(x: float) -> float:
    subnormal = x < 2.0**-1022
    bits = _bits(x * 2.0**54 if subnormal else x)
    biased = (bits + (_bits(1.0) - _bits(math.sqrt(0.5)))) >> 52
    m = _from_bits(bits - ((biased - 1023) << 52))  # x = 2**k * m, and m is near 1
    k = _from_bits(_bits(_ROUNDER) + biased) - _ROUNDER - (1077.0 if subnormal else 1023.0)
    s = (m - 1) / (m + 1)
    result: float = _fma(k, _LN2[0], 2 * s * _horner(_ATANH, s * s))
    result = result if x < np.inf else x
    result = -np.inf if x == 0 else result
    return np.nan if x < 0 else result


@inlined
def _sine(x: float, turns: float, k: float) -> float:
    """(-1)**k * sin(x - turns * pi)."""
    r = _fma(-turns, _PI[2], _fma(-turns, _PI[1], _fma(-turns, _PI[0], x)))
    result = _from_bits(_bits(r * _horner(_SINE, r * r)) ^ (_bits(k + _ROUNDER) << 63))
    return result if abs(x) < _LARGEST_ANGLE else np.nan


@inlined
def sin(x: float) -> float:
    k = np.rint(x * (1 / _PI[0]))
    return _sine(x, k, k)


@inlined
def cos(x: float) -> float:
    k = np.rint(x * (1 / _PI[0]) + 0.5)
    return _sine(x, k - 0.5, k)


@inlined
def power(base: float, exponent: float) -> float:
    result = exp(exponent * log(abs(base)))
    half = 0.5 * exponent
    negative = result if half == np.floor(half) else -result
    negative = negative if exponent == np.floor(exponent) else np.nan
    result = negative if base < 0 else result
    return 1.0 if exponent == 0 else result
