"""A formula as a Python function that needs only NumPy."""

from collections.abc import Sequence

from lexfit.formula.exports.source import Scope, ascii_words
from lexfit.formula.operators import OPERATORS
from lexfit.formula.text import Piece, applied, called, is_identifier, leaf, literal
from lexfit.formula.tree import Node


def python_of(tree: Node, names: Sequence[str], target: str) -> str:
    scope = Scope(tree, names, lambda name: is_identifier(name) and name not in ("np", "__debug__"))
    result = scope.fresh("value")
    # Names stay out of the first two lines, where a comment can declare the file's encoding.
    body = [f"# Predicts {literal(target)}. The result is NaN where it is undefined or overflows."]
    body += [
        f"{argument} = np.asarray({argument}, dtype=np.float64)  # {literal(names[column])}"
        for column, argument in scope.inputs.items()
    ]
    body.append('with np.errstate(all="ignore"):')
    body += [f"    {name} = {text}" for name, text in scope.assignments(tree, result, _write)]
    if not scope.inputs:
        body.append("# The formula is constant: any columns that are passed give only its shape.")
        body.append(f"{result} = np.full(np.broadcast_shapes(*map(np.shape, columns)), {result})")
    body.append(f"return np.where(np.isfinite({result}), {result}, np.nan)")
    function = f"predict_{ascii_words(target) or 'y'}"
    head = f"def {function}({', '.join(scope.inputs.values()) or '*columns'}):"
    return "import numpy as np\n\n\n" + "\n    ".join([head, *body]) + "\n"


def _write(node: Node, args: list[Piece]) -> Piece:
    if node.is_number:
        return leaf(repr(node.value))
    operator = OPERATORS[node.op]
    if operator.sign and all(arg.is_number for arg in node.args):
        # Python's own floats raise, or turn complex, where NumPy's give NaN.
        args = [called("np.float64", args[:1]), *args[1:]]
    return applied(node.op, args, f"np.{operator.ufunc.__name__}")
