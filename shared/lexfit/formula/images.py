"""The image of an interval under each kind of operator.

An interval is (low, high). UNDEFINED stands for one that holds a pole, or a point outside the
operator's domain. Arithmetic needs no outward rounding, since rounding keeps order.
"""

import math

import numpy as np

from lexfit.compiled import step

Interval = tuple[float, float]

UNDEFINED = (np.nan, np.nan)
_SLACK = 1e-15  # relative: covers the difference between one maths library and another


@step
def between(p: float, q: float) -> Interval:
    """The image under a monotonic library function that has these values at the two ends."""
    if not (math.isfinite(p) and math.isfinite(q)):
        return UNDEFINED
    low, high = min(p, q), max(p, q)
    return low - _slack(low), high + _slack(high)


@step
def _slack(value: float) -> float:
    """1 and -1 are left exact, as 0 is: they are the edges of domains, as in sqrt(1 - x**2)."""
    return 0.0 if abs(value) == 1 else abs(value) * _SLACK


@step
def within_one(a: Interval) -> Interval:
    return max(a[0], -1.0), min(a[1], 1.0)


@step
def hull(p: float, q: float, r: float, s: float) -> Interval:
    return min(p, q, r, s), max(p, q, r, s)


@step
def times(a: Interval, b: Interval) -> Interval:
    return hull(a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])


@step
def over(a: Interval, b: Interval) -> Interval:
    if b[0] <= 0 <= b[1]:
        return UNDEFINED
    return hull(a[0] / b[0], a[0] / b[1], a[1] / b[0], a[1] / b[1])


@step
def magnitude(a: Interval) -> Interval:
    return max(a[0], -a[1], 0.0), max(-a[0], a[1])


@step
def power(a: Interval, b: Interval) -> Interval:
    whole = b[0] == b[1] == np.floor(b[0])
    if (a[0] < 0 and not whole) or (a[0] <= 0 <= a[1] and b[0] < 0):
        return UNDEFINED
    if whole and b[0] % 2 == 0:
        a = magnitude(a)
    low, high = hull(a[0] ** b[0], a[0] ** b[1], a[1] ** b[0], a[1] ** b[1])
    return between(low, high)


@step
def _meets(a: Interval, phase: float, period: float) -> bool:
    """Whether phase + k * period lies in the interval, or within rounding of it, for some k."""
    slack = 4 * _SLACK * max(abs(a[0]), abs(a[1]), 1.0)
    return bool(np.ceil((a[0] - slack - phase) / period) <= (a[1] + slack - phase) / period)


@step
def wave(a: Interval, p: float, q: float, crest: float) -> Interval:
    """The image under sin or cos, which is p and q at the two ends and 1 at the crest."""
    low, high = within_one(between(p, q))
    low = -1.0 if _meets(a, crest + math.pi, math.tau) else low
    return low, 1.0 if _meets(a, crest, math.tau) else high


@step
def tangent(a: Interval) -> Interval:
    if _meets(a, math.pi / 2, math.pi):
        return UNDEFINED
    return between(math.tan(a[0]), math.tan(a[1]))
