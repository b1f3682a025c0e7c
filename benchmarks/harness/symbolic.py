"""What is asked of a formula's SymPy tree: its size, and SRBench's verdict."""

import operator
from typing import Any

import sympy

from benchmarks.harness.printed import FUNCTIONS, Printed


def tree(formula: Printed) -> Any:
    nodes: list[Any] = []
    for kind, operands, number in formula.steps:
        if operands:
            nodes.append(_apply(kind, [nodes[i] for i in operands]))
        elif kind == "input":
            nodes.append(sympy.Symbol(f"x{number}"))
        else:
            nodes.append(sympy.pi if kind == "pi" else sympy.Number(number))
    return nodes[-1]


def _apply(kind: str, operands: list[Any]) -> Any:
    if kind == "abs":  # Left to itself, SymPy would split the operand into complex parts.
        return sympy.Abs(*operands, evaluate=False)
    return getattr(sympy if kind in FUNCTIONS else operator, kind)(*operands)


def size(formula: Printed) -> int:
    return sum(1 for _ in sympy.preorder_traversal(tree(formula)))


def srbench_accepts(formula: str, truth: str) -> bool:
    """Whether, with constants rounded, the difference from the truth or the ratio is constant.

    The rule is that of La Cava et al. (2021). SymPy may never return, so call this in a worker.
    """
    model, law = (
        _rounded(tree(Printed(text)).xreplace({sympy.pi: sympy.Float(sympy.pi)}))
        for text in (formula, truth)
    )
    # Simplifying can regroup constants so that even the truth no longer rounds to itself.
    return _matches(model, law) or _matches(_rounded(sympy.simplify(model, ratio=1)), law)


def _matches(model: Any, law: Any) -> bool:
    if not model.free_symbols:
        return False
    difference, ratio = _rounded(law - model), _rounded(model / law)
    return bool(
        (ratio != 0 and ratio.is_constant())
        or difference.is_constant()
        or _rounded(sympy.simplify(difference, ratio=1)).is_constant()
    )


def _rounded(expression: Any) -> Any:
    """To 3 decimals, which also zeroes what is below 1e-4. SymPy tells 1.0 from 1; we must not."""
    rounded = {number: round(float(number), 3) for number in expression.atoms(sympy.Float)}
    return expression.xreplace(
        {
            number: sympy.Integer(value) if value.is_integer() else sympy.Float(value, 3)
            for number, value in rounded.items()
        }
    )
