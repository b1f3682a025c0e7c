"""Text to tree. The text is parsed and checked against an allow-list, and never evaluated."""

import ast
import math
import sys
import warnings
from collections.abc import Sequence

from lexfit.errors import InputError
from lexfit.formula.operators import FUNCTIONS
from lexfit.formula.tree import CONSTANT, Node, call, constant, parameter, variable

LONGEST_TEXT = 100_000
DEEPEST = 500  # operators above any one leaf. Python's parser allows 200 brackets within brackets.
_BINARY = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_TOO_DEEP = f"it is nested too deeply: more than {DEEPEST} levels"


def parse(text: str, names: Sequence[str], *, constants: bool = False) -> Node:
    """Read a formula in Python's notation. A column whose name is no identifier is in quotes.

    With `constants`, any other bare name is a parameter, whose value is 1.
    """
    if len(text) > LONGEST_TEXT:
        raise InputError("formula", f"it is longer than {LONGEST_TEXT:,} characters")
    text = text.strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            return _Reader(text, names, constants).tree(ast.parse(text, mode="eval").body)
    except SyntaxError as error:
        hint = "; give the right-hand side alone" if "=" in text else ""
        raise InputError("formula", f"it cannot be read: {error.msg}{hint}") from None
    except (RecursionError, MemoryError):
        raise InputError("formula", _TOO_DEEP) from None
    except UnicodeError:
        raise InputError("formula", "it is not valid Unicode") from None


class _Reader:
    def __init__(self, text: str, names: Sequence[str], constants: bool) -> None:
        self.constants = constants
        self.lines = text.encode().splitlines()
        self.columns = {name: column for column, name in enumerate(names)}

    def tree(self, node: ast.expr, depth: int = 0) -> Node:
        if depth > DEEPEST:
            raise InputError("formula", _TOO_DEEP)
        below = depth + 1
        match node:
            case ast.BinOp(left, op, right) if type(op) in _BINARY:
                return call(_BINARY[type(op)], self.tree(left, below), self.tree(right, below))
            case ast.BinOp(op=ast.BitXor()):
                raise InputError("formula", "write a power as x**2, not x^2")
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.tree(operand, below)
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.tree(operand, below)
                return Node(inner.op, (), -inner.value) if inner.op == CONSTANT else -inner
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                return call(name, self.tree(argument, below))
            case ast.Call():
                known = ", ".join(FUNCTIONS)
                raise InputError("formula", f"the functions are {known}, each of one argument")
            case ast.Name():
                return self.named(self.source(node))  # The parser rewrites names such as µ.
            case ast.Constant(str(name)):
                return self.column(name)
            case ast.Constant(int(value) | float(value)) if not isinstance(value, bool):
                if not abs(value) <= sys.float_info.max:
                    raise InputError("formula", "a number in it is too large")
                return constant(value)
        raise InputError("formula", f"{self.source(node)[:40]!r} is not arithmetic")

    def named(self, name: str) -> Node:
        if name == "pi" and name not in self.columns:
            return constant(math.pi)
        if self.constants and name not in self.columns:
            return parameter(1, name)
        return self.column(name)

    def column(self, name: str) -> Node:
        if name not in self.columns:
            raise InputError("formula", f"there is no input named {name!r}")
        return variable(self.columns[name])

    def source(self, node: ast.expr) -> str:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return self.lines[node.lineno - 1][node.col_offset : end].decode()
