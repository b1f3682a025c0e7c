"""Refitting a formula's constants, which are already close, on more rows."""

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula import program as programs
from lexfit.formula.fitting import fit_constants, target_of
from lexfit.formula.intervals import bounds
from lexfit.formula.marquardt import minimise
from lexfit.formula.tree import PARAMETER, Node, fold, parameter, parameters_of, with_parameters

SAMPLE_ROWS = 10_000  # A larger table is left until a sample has brought the parameters close.
_ROW_STEPS = 1_000_000  # rows times steps, for a refit on such a table. It always gets 5 steps.


def refitted(tree: Node, data: Data, box: Floats, *, precisely: bool = True) -> Node:
    """The same structure with other parameters, unless they would bring a pole into the box.

    A refit that is not precise, or is on a large table, stops well within the parameters' errors.
    """
    if not parameters_of(tree):
        return tree
    if data.rows > 2 * SAMPLE_ROWS:
        close = _minimised(tree, data.sample(SAMPLE_ROWS, 0), 20, 1e-6)
        # A step of one standard error lowers the squared error by a share of 1 / rows.
        after = _minimised(close, data, max(5, _ROW_STEPS // data.rows), 0.01 / data.rows)
    else:
        after = fit_constants(tree, data, 30) if precisely else _minimised(tree, data, 5, 1e-6)
    return fold(after, _with_sign_outside) if bounds(after, box) or not bounds(tree, box) else tree


def _minimised(tree: Node, data: Data, iterations: int, tolerance: float) -> Node:
    program = programs.program_of(tree)
    if minimise(program, target_of(data), iterations, tolerance).error == np.inf:
        return tree
    return with_parameters(tree, program.values[program.codes == programs.PARAMETER])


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
