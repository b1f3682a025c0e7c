"""Refitting a formula's constants, which are already close, on more rows."""

from lexfit.data import Data
from lexfit.formula import program as programs
from lexfit.formula.fitting import fit_constants, target_of
from lexfit.formula.marquardt import minimise
from lexfit.formula.tree import PARAMETER, Node, fold, parameter, parameters_of, with_parameters


def refitted(tree: Node, data: Data, *, precisely: bool) -> Node:
    """The same structure, with other parameters. A quick refit stops far within their errors."""
    if not parameters_of(tree):
        return tree
    if precisely:
        return fold(fit_constants(tree, data, 30), _with_sign_outside)
    program = programs.program_of(tree)
    minimise(program, target_of(data), 5, 1e-7)
    values = program.values[program.codes == programs.PARAMETER]
    return fold(with_parameters(tree, values), _with_sign_outside)


def _with_sign_outside(node: Node, args: list[Node]) -> Node:
    """A coefficient that a refit made negative reads better as a - 2*x than as a + (-2*x)."""
    if node.op in ("add", "sub") and (term := _negated(args[1])):
        return args[0] - term if node.op == "add" else args[0] + term
    return Node(node.op, tuple(args)) if args else node


def _negated(term: Node) -> Node | None:
    if term.op in ("mul", "div"):
        first = _negated(term.args[0])
        return first and Node(term.op, (first, term.args[1]))
    is_negative = term.op == PARAMETER and term.value < 0 and not term.name
    return parameter(-term.value) if is_negative else None
