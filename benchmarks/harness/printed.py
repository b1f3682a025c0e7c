"""A formula as a tool printed it, read and evaluated without any of Lexfit's code."""

import ast
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Operation(NamedTuple):
    value: Callable[..., Any]
    slopes: tuple[Callable[..., Any], ...]  # One for each operand, given (result, *operands).


FUNCTIONS = {
    "sqrt": Operation(np.sqrt, (lambda r, a: 0.5 / r,)),
    "exp": Operation(np.exp, (lambda r, a: r,)),
    "log": Operation(np.log, (lambda r, a: 1 / a,)),
    "sin": Operation(np.sin, (lambda r, a: np.cos(a),)),
    "cos": Operation(np.cos, (lambda r, a: -np.sin(a),)),
    "tan": Operation(np.tan, (lambda r, a: 1 + r * r,)),
    "tanh": Operation(np.tanh, (lambda r, a: 1 - r * r,)),
    "asin": Operation(np.arcsin, (lambda r, a: 1 / np.sqrt(1 - a * a),)),
    "acos": Operation(np.arccos, (lambda r, a: -1 / np.sqrt(1 - a * a),)),
    "atan": Operation(np.arctan, (lambda r, a: 1 / (1 + a * a),)),
    "sinh": Operation(np.sinh, (lambda r, a: np.cosh(a),)),
    "cosh": Operation(np.cosh, (lambda r, a: np.sinh(a),)),
    "abs": Operation(np.abs, (lambda r, a: np.sign(a),)),
}
OPERATIONS = FUNCTIONS | {
    "neg": Operation(np.negative, (lambda r, a: -1.0,)),
    "add": Operation(np.add, (lambda r, a, b: 1.0, lambda r, a, b: 1.0)),
    "sub": Operation(np.subtract, (lambda r, a, b: 1.0, lambda r, a, b: -1.0)),
    "mul": Operation(np.multiply, (lambda r, a, b: b, lambda r, a, b: a)),
    "truediv": Operation(np.divide, (lambda r, a, b: 1 / b, lambda r, a, b: -r / b)),
    "pow": Operation(np.power, (lambda r, a, b: b * a ** (b - 1), lambda r, a, b: r * np.log(a))),
}
_SIGNS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}


class Step(NamedTuple):
    """A node: an operation on earlier steps, or a leaf (`input`, `integer`, `decimal`, `pi`)."""

    kind: str
    operands: tuple[int, ...] = ()
    number: float = 0  # A constant's value, or an input's column.


class Printed:
    """Python notation over x0, x1, ..., with `pi` and FUNCTIONS. Anything else is a ValueError."""

    def __init__(self, text: str) -> None:
        self.steps: list[Step] = []  # In postfix order.
        try:
            self._read(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, RecursionError) as error:
            raise ValueError(f"not a formula: {text[:80]}") from error
        self._decimal_steps = [i for i, step in enumerate(self.steps) if step.kind == "decimal"]
        self.decimals = np.array([self.steps[i].number for i in self._decimal_steps], dtype=float)
        self.inputs = {int(step.number) for step in self.steps if step.kind == "input"}

    def __call__(self, X: Array, decimals: Array | None = None) -> Array:
        """The value on each row, with nothing protected: NaN outside the formula's domain."""
        return self.values(X, decimals)[-1] + np.zeros(len(X))

    @np.errstate(all="ignore")
    def values(self, X: Array, decimals: Array | None = None) -> list[Array]:
        """The value of every step. Those that hold no input are scalars."""
        constants = iter(self.decimals if decimals is None else decimals)
        values: list[Any] = []
        for kind, operands, number in self.steps:
            if operands:
                values.append(OPERATIONS[kind].value(*(values[i] for i in operands)))
            elif kind == "input":
                values.append(X[:, int(number)])
            else:
                values.append(next(constants) if kind == "decimal" else np.float64(number))
        return values

    @np.errstate(all="ignore")
    def slopes(self, values: list[Array]) -> dict[int, Array]:
        """The formula's slope by every step, by the chain rule from the root."""
        slopes = {len(values) - 1: np.ones_like(values[-1])}
        for i, (kind, operands, _) in reversed(list(enumerate(self.steps))):
            for place, operand in enumerate(operands):
                slope = OPERATIONS[kind].slopes[place](values[i], *(values[j] for j in operands))
                slopes[operand] = slopes[i] * slope
        return slopes

    def jacobian(self, X: Array, decimals: Array) -> Array:
        """The slope by each decimal constant: (rows, decimals)."""
        slopes = self.slopes(self.values(X, decimals))
        return np.column_stack([slopes[i] + np.zeros(len(X)) for i in self._decimal_steps])

    def _read(self, node: ast.expr) -> int:
        match node:
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                step = Step(_SIGNS[type(sign)], (self._read(left), self._read(right)))
            case ast.UnaryOp(ast.USub(), operand):
                step = Step("neg", (self._read(operand),))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._read(operand)
            case ast.Call(ast.Name(name), [operand], []) if name in FUNCTIONS:
                step = Step(name, (self._read(operand),))
            case ast.Name("pi"):
                step = Step("pi", number=math.pi)
            case ast.Name(name) if re.fullmatch("x[0-9]+", name):
                step = Step("input", number=int(name[1:]))
            case ast.Constant(float(value)):
                step = Step("decimal", number=value)
            case ast.Constant(int(value)) if not isinstance(value, bool):
                step = Step("integer", number=value)
            case _:
                raise ValueError(f"not allowed in a formula: {ast.unparse(node)[:80]}")
        self.steps.append(step)
        return len(self.steps) - 1
