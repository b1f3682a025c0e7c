"""The operator table, compiled: kernels apply an operator by its code."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba.types import CPointer, float64, int64, void

from lexfit.arrays import Floats
from lexfit.compiled import inlined, linked
from lexfit.formula.images import UNDEFINED, Interval
from lexfit.formula.operators import OPERATORS

CODES = {name: code for code, name in enumerate(OPERATORS)}
ARITIES = tuple(operator.arity for operator in OPERATORS.values())

_Rule = Callable[..., Any]
_pasted = numba.njit(inline="always")  # copied into the caller before it is compiled
_ROWS = CPointer(float64)


def _switch(cases: Sequence[_Rule]) -> _Rule:
    """Compose `if code == 0: cases[0](...) elif code == 1: ...` by bisection."""

    def branch(first: int, stop: int) -> _Rule:
        if stop - first == 1:
            return cases[first]
        middle = (first + stop) // 2
        lower, upper = branch(first, middle), branch(middle, stop)

        def choose(code: int, n: int, a: Any, b: Any, v: Any, scale: Any, out: Any) -> None:
            if code < middle:
                lower(code, n, a, b, v, scale, out)
            else:
                upper(code, n, a, b, v, scale, out)

        return _pasted(choose)  # type: ignore[no-any-return]

    return branch(0, len(cases))


def _value_case(rule: _Rule) -> _Rule:
    value = _pasted(rule)

    def case(code: int, n: int, a: Any, b: Any, v: Any, scale: Any, out: Any) -> None:
        for row in range(n):
            out[row] = value(a[row], b[row])

    return _pasted(case)  # type: ignore[no-any-return]


def _slope_case(rule: _Rule) -> _Rule:
    slope = _pasted(rule)

    def case(code: int, n: int, a: Any, b: Any, v: Any, scale: Any, out: Any) -> None:
        for row in range(n):
            out[row] = scale[row] * slope(a[row], b[row], v[row])

    return _pasted(case)  # type: ignore[no-any-return]


def _image_case(rule: _Rule) -> _Rule:
    image = _pasted(rule)

    def case(code: int, n: int, a: Any, b: Any, v: Any, scale: Any, out: Any) -> None:
        out[0], out[1] = image(a, b)

    return _pasted(case)  # type: ignore[no-any-return]


_values = _switch([_value_case(op.value) for op in OPERATORS.values()])
_slopes = _switch([_slope_case(rule) for op in OPERATORS.values() for rule in op.slopes])
_images = _switch([_image_case(op.image) for op in OPERATORS.values()])
_FIRST_SLOPE = tuple(sum(ARITIES[:code]) for code in CODES.values())


@linked(void(int64, int64, _ROWS, _ROWS, _ROWS))
def _apply(code: int, n: int, a: Any, b: Any, out: Any) -> None:
    _values(code, n, a, b, out, out, out)


@linked(void(int64, int64, _ROWS, _ROWS, _ROWS, _ROWS, _ROWS))
def _pull(case: int, n: int, a: Any, b: Any, v: Any, scale: Any, out: Any) -> None:
    _slopes(case, n, a, b, v, scale, out)


@linked(void(int64, float64, float64, float64, float64, _ROWS))
def _image(code: int, a_low: float, a_high: float, b_low: float, b_high: float, out: Any) -> None:
    _images(code, 0, (a_low, a_high), (b_low, b_high), out, out, out)


@inlined
def apply(code: int, a: Floats, b: Floats, out: Floats) -> None:
    """out = operator(a, b), on contiguous rows. A function ignores b.

    `out` should overlap neither argument, or the loop cannot use vector instructions.
    """
    _apply(code, len(out), a.ctypes, b.ctypes, out.ctypes)


@inlined
def pull(code: int, side: int, a: Floats, b: Floats, v: Floats, scale: Floats, out: Floats) -> None:
    """The chain rule: out = scale * the slope of v = operator(a, b) by argument number `side`."""
    case = _FIRST_SLOPE[code] + side
    _pull(case, len(out), a.ctypes, b.ctypes, v.ctypes, scale.ctypes, out.ctypes)


@inlined
def image(code: int, a: Interval, b: Interval, scratch: Floats) -> Interval:
    """Bounds on operator(a, b), or UNDEFINED. `scratch` has room for two numbers."""
    if np.isnan(a[0]) or np.isnan(b[0]):
        return UNDEFINED
    _image(code, a[0], a[1], b[0], b[1], scratch.ctypes)
    finite = np.isfinite(scratch[0]) and np.isfinite(scratch[1])
    return (scratch[0], scratch[1]) if finite else UNDEFINED
