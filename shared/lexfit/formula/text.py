"""A tree as text in Python's notation. `parsing.parse` reads it back to the same values."""

import keyword
import math
import unicodedata
from collections.abc import Sequence
from enum import IntEnum

from lexfit.formula.operators import FUNCTIONS, OPERATORS
from lexfit.formula.tree import VARIABLE, Node, fold


class Binding(IntEnum):
    """How tightly a piece of text holds together."""

    SUM = 1
    PRODUCT = 2
    SIGN = 3
    POWER = 4
    ATOM = 5


_BINDING = {"+": Binding.SUM, "-": Binding.SUM, "*": Binding.PRODUCT, "/": Binding.PRODUCT}
Piece = tuple[str, Binding]


def text_of(tree: Node, names: Sequence[str], digits: int | None = None) -> str:
    """Write a tree, with its numbers in full or rounded to some significant digits."""

    def write(node: Node, args: list[Piece]) -> Piece:
        if args:
            return applied(node.op, args)
        if node.op == VARIABLE:
            return leaf(quoted(names[node.column]))
        if abs(node.value) == math.pi and "pi" not in names:
            return leaf("pi" if node.value > 0 else "-pi")
        return leaf(number_text(node.value) if digits is None else f"{node.value:.{digits}g}")

    return fold(tree, write)[0]


def leaf(text: str) -> Piece:
    return text, Binding.SIGN if text.startswith("-") else Binding.ATOM


def applied(op: str, args: Sequence[Piece], spelling: str = "") -> Piece:
    """Apply an operator with the brackets that keep the order of evaluation, and no others."""
    sign = OPERATORS[op].sign
    if not sign:
        return called(spelling or op, args)
    if op == "neg":
        return f"-{held(args[0], Binding.POWER)}", Binding.SIGN
    if op == "pow":
        return "**".join(held(arg, Binding.ATOM) for arg in args), Binding.POWER
    binding = _BINDING[sign]
    left, right = held(args[0], binding), held(args[1], Binding(binding + 1))
    right = f"({right})" if right.startswith("-") else right
    return (f" {sign} " if binding == Binding.SUM else sign).join([left, right]), binding


def called(function: str, args: Sequence[Piece]) -> Piece:
    return f"{function}({', '.join(text for text, _ in args)})", Binding.ATOM


def held(piece: Piece, least: Binding) -> str:
    """The text, in brackets unless it binds at least this tightly."""
    text, binding = piece
    return text if binding >= least else f"({text})"


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(value).removesuffix(".0")


def quoted(name: str) -> str:
    """A column's name, in double quotes unless Python would read it as this very variable."""
    return name if is_identifier(name) and name not in FUNCTIONS else literal(name)


def is_identifier(name: str) -> bool:
    """Whether Python takes a name as it stands. It rewrites some, such as the micro sign."""
    unchanged = name.isprintable() and unicodedata.is_normalized("NFKC", name)
    return name.isidentifier() and unchanged and not keyword.iskeyword(name)


def literal(name: str) -> str:
    """A name as a Python string in double quotes."""
    return '"' + visible(name).replace('"', '\\"') + '"'


def visible(name: str) -> str:
    """A name on one line, with Python's escapes for backslashes and for what cannot be seen."""
    return repr(name)[1:-1] if "'" not in name else "'".join(map(visible, name.split("'")))
