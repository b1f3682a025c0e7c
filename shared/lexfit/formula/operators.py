"""The one table of operators. Evaluation, fitting, intervals, text and exports all read it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lexfit.compiled import inlined
from lexfit.formula import images
from lexfit.formula.elementary import cos, exp, log, power, sin, tanh
from lexfit.formula.images import Interval, between


@dataclass(frozen=True)
class Operator:
    """Rules take the arguments `a` and `b` (which a function ignores), slopes the value `v`."""

    name: str
    ufunc: np.ufunc  # what predictions use
    value: Callable[[float, float], float]  # what kernels use
    slopes: tuple[Callable[[float, float, float], float], ...]  # by each argument
    derivatives: tuple[str, ...]  # the slopes as formulas, which intervals can enclose
    image: Callable[[Interval, Interval], Interval]
    sign: str = ""  # in Python's notation; a function is written by its name instead
    parity: int = 0  # f(-x) = parity * f(x), if either holds. Algebra then moves a minus out.
    inverse: np.ufunc | None = None  # With one, a search can solve for what is inside.
    # A function's spellings, where they do not follow from its name.
    c: str = ""
    excel: str = ""  # otherwise the name in capitals
    sympy: str = ""
    typeset: str = ""  # otherwise the ufunc's name, such as arcsin

    @property
    def arity(self) -> int:
        return len(self.slopes)


@inlined
def _slope_by_exponent(a: float, v: float) -> float:
    return 0.0 if v == 0 else v * log(a)


_TABLE = (
    Operator(
        "add",
        np.add,
        value=lambda a, b: a + b,
        slopes=(lambda a, b, v: 1.0, lambda a, b, v: 1.0),
        derivatives=("1", "1"),
        image=lambda a, b: (a[0] + b[0], a[1] + b[1]),
        sign="+",
    ),
    Operator(
        "mul",
        np.multiply,
        value=lambda a, b: a * b,
        slopes=(lambda a, b, v: b, lambda a, b, v: a),
        derivatives=("b", "a"),
        image=lambda a, b: images.times(a, b),
        sign="*",
    ),
    Operator(
        "sub",
        np.subtract,
        value=lambda a, b: a - b,
        slopes=(lambda a, b, v: 1.0, lambda a, b, v: -1.0),
        derivatives=("1", "-1"),
        image=lambda a, b: (a[0] - b[1], a[1] - b[0]),
        sign="-",
    ),
    Operator(
        "div",
        np.divide,
        value=lambda a, b: a / b,
        slopes=(lambda a, b, v: 1 / b, lambda a, b, v: -v / b),
        derivatives=("1/b", "-v/b"),
        image=lambda a, b: images.over(a, b),
        sign="/",
    ),
    Operator(
        "pow",
        np.power,
        value=lambda a, b: power(a, b),
        slopes=(
            lambda a, b, v: (1.0 if b == 1 else 0.0) if a == 0 else b * v / a,
            lambda a, b, v: _slope_by_exponent(a, v),
        ),
        derivatives=("b*a**(b - 1)", "v*log(a)"),
        image=lambda a, b: images.power(a, b),
        sign="**",
    ),
    Operator(
        "neg",
        np.negative,
        value=lambda a, b: -a,
        slopes=(lambda a, b, v: -1.0,),
        derivatives=("-1",),
        image=lambda a, b: (-a[1], -a[0]),
        sign="-",
    ),
    Operator(
        "sqrt",
        np.sqrt,
        value=lambda a, b: math.sqrt(a),
        slopes=(lambda a, b, v: 0.5 / v,),
        derivatives=("0.5/v",),
        image=lambda a, b: (math.sqrt(a[0]), math.sqrt(a[1])),
        inverse=np.square,
    ),
    Operator(
        "exp",
        np.exp,
        value=lambda a, b: exp(a),
        slopes=(lambda a, b, v: v,),
        derivatives=("v",),
        image=lambda a, b: between(math.exp(a[0]), math.exp(a[1])),
        inverse=np.log,
    ),
    Operator(
        "log",
        np.log,
        value=lambda a, b: log(a),
        slopes=(lambda a, b, v: 1 / a,),
        derivatives=("1/a",),
        image=lambda a, b: between(math.log(a[0]), math.log(a[1])),
        inverse=np.exp,
        excel="LN",
        typeset="ln",
    ),
    Operator(
        "sin",
        np.sin,
        value=lambda a, b: sin(a),
        slopes=(lambda a, b, v: cos(a),),
        derivatives=("cos(a)",),
        image=lambda a, b: images.wave(a, math.sin(a[0]), math.sin(a[1]), math.pi / 2),
        parity=-1,
    ),
    Operator(
        "cos",
        np.cos,
        value=lambda a, b: cos(a),
        slopes=(lambda a, b, v: -sin(a),),
        derivatives=("-sin(a)",),
        image=lambda a, b: images.wave(a, math.cos(a[0]), math.cos(a[1]), 0.0),
        parity=1,
    ),
    Operator(
        "tan",
        np.tan,
        value=lambda a, b: sin(a) / cos(a),
        slopes=(lambda a, b, v: 1 + v * v,),
        derivatives=("1 + v**2",),
        image=lambda a, b: images.tangent(a),
        parity=-1,
        inverse=np.arctan,
    ),
    Operator(
        "tanh",
        np.tanh,
        value=lambda a, b: tanh(a),
        slopes=(lambda a, b, v: 1 - v * v,),
        derivatives=("1 - v**2",),
        image=lambda a, b: images.within_one(between(math.tanh(a[0]), math.tanh(a[1]))),
        parity=-1,
        inverse=np.arctanh,
    ),
    Operator(
        "asin",
        np.arcsin,
        value=lambda a, b: math.asin(a),
        slopes=(lambda a, b, v: 1 / math.sqrt(1 - a * a),),
        derivatives=("1/sqrt(1 - a**2)",),
        image=lambda a, b: between(math.asin(a[0]), math.asin(a[1])),
        parity=-1,
        inverse=np.sin,
    ),
    Operator(
        "acos",
        np.arccos,
        value=lambda a, b: math.acos(a),
        slopes=(lambda a, b, v: -1 / math.sqrt(1 - a * a),),
        derivatives=("-1/sqrt(1 - a**2)",),
        image=lambda a, b: between(math.acos(a[0]), math.acos(a[1])),
        inverse=np.cos,
    ),
    Operator(
        "atan",
        np.arctan,
        value=lambda a, b: math.atan(a),
        slopes=(lambda a, b, v: 1 / (1 + a * a),),
        derivatives=("1/(1 + a**2)",),
        image=lambda a, b: between(math.atan(a[0]), math.atan(a[1])),
        parity=-1,
        inverse=np.tan,
    ),
    Operator(
        "abs",
        np.abs,
        value=lambda a, b: abs(a),
        slopes=(lambda a, b, v: -1.0 if a < 0 else 1.0,),
        derivatives=("a/v",),
        image=lambda a, b: images.magnitude(a),
        parity=1,
        c="fabs",
        sympy="Abs",
    ),
)

OPERATORS = {operator.name: operator for operator in _TABLE}
FUNCTIONS = tuple(operator.name for operator in _TABLE if not operator.sign)
