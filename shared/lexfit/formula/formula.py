"""The formula that every method returns."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lexfit.arrays import Floats
from lexfit.errors import InputError
from lexfit.formula.evaluation import defined_values
from lexfit.formula.exports import exported
from lexfit.formula.exports.mathml import mathml_of
from lexfit.formula.operators import OPERATORS
from lexfit.formula.parsing import parse
from lexfit.formula.text import text_of
from lexfit.formula.tree import CONSTANT, PARAMETER, VARIABLE, Node, columns_of, parameter, postfix

Token = str | Sequence[str | float]  # an operator's name, or a leaf's kind, value and name


@dataclass(frozen=True, repr=False)
class Formula:
    """A tree and its inputs' names. What `str` shows is the predictor, at full precision."""

    tree: Node
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, names: Sequence[str]) -> Self:
        return cls(parse(text, names), tuple(names))

    @classmethod
    def from_tokens(cls, tokens: Sequence[Token], names: Sequence[str]) -> Self:
        """The inverse of `to_tokens`."""
        stack: list[Node] = []
        for token in tokens:
            match token:
                case str(op) if op in OPERATORS and len(stack) >= (arity := OPERATORS[op].arity):
                    stack[-arity:] = [Node(op, tuple(stack[-arity:]))]
                case [str(kind), int(value) | float(value)] if _is_leaf(kind, value, len(names)):
                    stack.append(Node(kind, (), float(value)))
                case ["parameter", int(value) | float(value), str(name)] if _is_finite(value):
                    stack.append(parameter(value, name))
                case _:
                    raise InputError("formula", f"{token!r:.40} is out of place")
        if len(stack) != 1:
            raise InputError("formula", "its tokens are not one expression")
        return cls(stack[0], tuple(names))

    def to_tokens(self) -> list[Token]:
        """The tree in postfix order, as JSON can hold it."""
        return [_token(node) for node in postfix(self.tree)]

    @property
    def size(self) -> int:
        """The number of operators, inputs and numbers written."""
        return self.tree.size

    @property
    def used_names(self) -> tuple[str, ...]:
        return tuple(self.names[column] for column in columns_of(self.tree))

    def predict(self, X: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        """The value at each row of a (rows, inputs) matrix, or of columns by name.

        It is NaN where the formula is undefined or overflows, or an input is not finite.
        """
        if isinstance(X, Mapping):
            return self._predict_by_name(X)
        if hasattr(X, "columns"):  # a data frame
            frame: Any = X
            return self._predict_by_name({str(name): frame[name] for name in frame.columns})
        matrix = np.asarray(X, dtype=np.float64)
        if matrix.ndim != 2 or matrix.shape[1] != len(self.names):
            raise InputError("X", f"its shape is {matrix.shape}, not (rows, {len(self.names)})")
        columns = {column: matrix[:, column] for column in columns_of(self.tree)}
        return defined_values(self.tree, columns, len(matrix))

    def rounded(self, digits: int = 4) -> str:
        """Text for reading only: with its numbers rounded, it is no longer the predictor."""
        return text_of(self.tree, self.names, digits)

    def export(self, to: str, target: str = "y") -> str:
        """The formula at full precision, in one of `lexfit.formats.EXPORT_FORMATS`."""
        return exported(to, self.tree, self.names, target)

    def mathml(self, digits: int | None = 4, target: str | None = None) -> str:
        """A `<math>` element for reading, which a page can hold unescaped whatever the names.

        If rounding changed a number it opens with ≈, which follows the target if one is given.
        """
        return mathml_of(self.tree, self.names, digits, target)

    def sympy(self) -> Any:
        from lexfit.formula.symbolic import sympy_of  # SymPy takes half a second to import.

        return sympy_of(self.tree, self.names)

    def __str__(self) -> str:
        return text_of(self.tree, self.names)

    def __repr__(self) -> str:
        return f"Formula({str(self)!r})"

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        return self.mathml()

    def _predict_by_name(self, given: Mapping[str, ArrayLike]) -> Floats:
        for name in self.used_names:
            if name not in given:
                raise InputError("X", f"it has no column {name!r}")
        used = columns_of(self.tree)
        columns = {i: np.asarray(given[self.names[i]], dtype=np.float64).ravel() for i in used}
        lengths = {np.size(column) for column in (columns or given).values()}
        if len(lengths) != 1:
            raise InputError("X", "it must have columns, all of one length")
        return defined_values(self.tree, columns, lengths.pop())


def _is_leaf(kind: str, value: float, inputs: int) -> bool:
    if kind == VARIABLE:
        return 0 <= value < inputs and value == int(value)
    return kind in (CONSTANT, PARAMETER) and _is_finite(value)


def _is_finite(value: float) -> bool:
    return abs(value) <= sys.float_info.max  # math.isfinite raises on a huge integer.


def _token(node: Node) -> Token:
    if node.args:
        return node.op
    return [node.op, node.value, node.name] if node.name else [node.op, node.value]
