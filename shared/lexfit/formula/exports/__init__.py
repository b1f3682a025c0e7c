"""A formula in other languages. Each export is written straight from the tree."""

from collections.abc import Callable, Sequence

from lexfit.errors import InputError
from lexfit.formats import EXPORT_FORMATS
from lexfit.formula.exports.c import c_of
from lexfit.formula.exports.excel import excel_of
from lexfit.formula.exports.latex import latex_of
from lexfit.formula.exports.python import python_of
from lexfit.formula.exports.sympy_source import sympy_source_of
from lexfit.formula.text import quoted, text_of
from lexfit.formula.tree import Node

_WRITERS: dict[str, Callable[[Node, Sequence[str], str], str]] = {
    "text": lambda tree, names, target: f"{quoted(target)} = {text_of(tree, names)}",
    "sympy": sympy_source_of,
    "latex": latex_of,
    "python": python_of,
    "c": c_of,
    "excel": excel_of,
}


def exported(to: str, tree: Node, names: Sequence[str], target: str) -> str:
    if to not in _WRITERS:
        raise InputError("to", f"{to!r:.40} is not one of {', '.join(EXPORT_FORMATS)}")
    return _WRITERS[to](tree, names, target)
