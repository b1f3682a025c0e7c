"""A tree as text in Python's notation. `parsing.parse` reads it back to the same values."""

import json
import keyword
import math
import unicodedata
from collections.abc import Callable, Sequence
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

    def leaf(node: Node) -> str:
        if node.op == VARIABLE:
            return quoted(names[node.column])
        if abs(node.value) == math.pi and "pi" not in names:
            return "pi" if node.value > 0 else "-pi"
        return number_text(node.value) if digits is None else f"{node.value:.{digits}g}"

    return infix(tree, leaf)


def infix(tree: Node, leaf: Callable[[Node], str]) -> str:
    """Write a tree with the brackets that keep its order of evaluation, and no others."""

    def write(node: Node, args: list[Piece]) -> Piece:
        if not args:
            text = leaf(node)
            return text, Binding.SIGN if text.startswith("-") else Binding.ATOM
        sign = OPERATORS[node.op].sign
        if not sign:
            return f"{node.op}({args[0][0]})", Binding.ATOM
        if node.op == "neg":
            return f"-{_held(args[0], Binding.POWER)}", Binding.SIGN
        if node.op == "pow":
            return "**".join(_held(arg, Binding.ATOM) for arg in args), Binding.POWER
        binding = _BINDING[sign]
        left, right = _held(args[0], binding), _held(args[1], Binding(binding + 1))
        right = f"({right})" if right.startswith("-") else right
        return (f" {sign} " if binding == Binding.SUM else sign).join([left, right]), binding

    return fold(tree, write)[0]


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float."""
    return repr(value).removesuffix(".0")


def quoted(name: str) -> str:
    """A column's name, in double quotes unless Python would read it as this very variable."""
    plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    if plain and not keyword.iskeyword(name) and name not in FUNCTIONS:
        return name
    return json.dumps(name, ensure_ascii=False)


def _held(piece: Piece, least: Binding) -> str:
    text, binding = piece
    return text if binding >= least else f"({text})"
