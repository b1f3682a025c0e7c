"""A formula as Python source that builds its SymPy expression. Writing it runs no SymPy."""

from collections.abc import Sequence

from lexfit.formula.exports.exact import fraction_of, name_of, settled
from lexfit.formula.exports.source import Scope
from lexfit.formula.operators import OPERATORS
from lexfit.formula.text import Piece, applied, called, is_identifier, leaf, literal
from lexfit.formula.tree import Node


def sympy_source_of(tree: Node, names: Sequence[str], target: str) -> str:
    reserved = ("sympy", "expression", "__debug__", "__builtins__")
    scope = Scope(tree, names, lambda name: is_identifier(name) and name not in reserved)
    symbols = [f"{name} = sympy.Symbol({literal(names[i])})" for i, name in scope.inputs.items()]
    tree = settled(tree)
    write = _write if tree.args else lambda node, _: _as_sympy(node)
    steps = [f"{name} = {text}" for name, text in scope.assignments(tree, "expression", write)]
    # Names stay out of the first two lines, where a comment can declare the file's encoding.
    return "\n".join(["import sympy", "", *symbols, f"# Predicts {literal(target)}.", *steps, ""])


def _write(node: Node, args: list[Piece]) -> Piece:
    if node.is_number:
        return _number(node)
    operator = OPERATORS[node.op]
    if operator.sign and all(arg.is_number for arg in node.args):
        args = [_as_sympy(node.args[0]), *args[1:]]  # Python would make 1/3 a float.
    return applied(node.op, args, f"sympy.{operator.sympy or node.op}")


def _number(node: Node) -> Piece:
    if name := name_of(node):
        return leaf(f"{'-' if node.value < 0 else ''}sympy.{name}")
    if (fraction := fraction_of(node)) is None:
        return leaf(f'sympy.Float("{node.value!r}", 17)')
    if fraction.denominator == 1:
        return leaf(str(fraction))
    return leaf(f"sympy.Rational({fraction.numerator}, {fraction.denominator})")


def _as_sympy(number: Node) -> Piece:
    piece = _number(number)
    return piece if "sympy" in piece[0] else called("sympy.Integer", [piece])
