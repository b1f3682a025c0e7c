"""A formula for one cell of a spreadsheet, whose row 2 holds the inputs from column A on."""

import math
import re
from collections.abc import Sequence

from lexfit.errors import InputError
from lexfit.formula.evaluation import evaluate_columns
from lexfit.formula.operators import OPERATORS
from lexfit.formula.text import Binding, Piece, applied, held, leaf, number_text, visible
from lexfit.formula.tree import VARIABLE, Node, columns_of, fold

# Excel's limits
_LONGEST_FORMULA = 8192
_DEEPEST_CALLS = 64
_MOST_ARGUMENTS = 255
_MOST_COLUMNS = 16384
_DIGITS = 15  # It drops any further digits of a number that is typed or pasted.
_LONGEST_STRING = 120  # of 255 UTF-16 units, of which a character may take two
_LARGEST_EXPONENT = 709.782712893384  # for EXP


def excel_of(tree: Node, names: Sequence[str], target: str) -> str:
    """The names go inside N("..."), which is 0, so that the whole export is one formula."""
    cells = {column: _cell(column) for column in columns_of(tree)}
    (expression, _), _ = fold(tree, _write_past_infinity)
    if cells:  # Arithmetic would take an empty cell for 0.
        expression = f"IF({_count(list(cells.values()))}<{len(cells)},NA(),{expression})"
    _check_depth(expression)
    legend = [f"{cell} is '{visible(names[column])}'" for column, cell in cells.items()]
    note = "; ".join([f"Predicts '{visible(target)}'", *legend])
    return _within_length(f"={expression} + N({_string(note)})")


def _write_past_infinity(node: Node, args: list[tuple[Piece, str]]) -> tuple[Piece, str]:
    """A part, and a condition under which it is infinite if one is known.

    A spreadsheet has no infinity, so the flat end of 1/(1 + exp(x)) would be an error, not 0.
    """
    pieces, conditions = [piece for piece, _ in args], [condition for _, condition in args]
    piece = _write(node, pieces)
    if node.op == "div" and conditions[1]:
        zero = "0" if node.args[0].is_number else f"0*{held(pieces[0], Binding.ATOM)}"
        return leaf(f"IF({conditions[1]},{zero},{piece[0]})"), ""
    return piece, _infinite_when(node, pieces, conditions)


def _infinite_when(node: Node, args: list[Piece], conditions: list[str]) -> str:
    numbers = [arg.value if arg.is_number else 0 for arg in node.args]
    match node.op:
        case "exp":
            return f"{args[0][0]}>{_LARGEST_EXPONENT}"
        case "pow" if numbers[1] < 0:
            return f"{args[0][0]}=0"
        case "div" if numbers[0]:
            return f"{args[1][0]}=0"
        case "pow" if numbers[1] >= 1:
            return conditions[0]
        case "add" | "sub" | "mul" | "div" if any(numbers):
            return conditions[0] or conditions[1]
    return ""


def _write(node: Node, args: list[Piece]) -> Piece:
    if node.op == VARIABLE:
        return leaf(_cell(node.column))
    if node.is_number:
        return _number(node.value)
    if node.op == "neg":  # Excel reads -x^2 as (-x)^2.
        return f"-{held(args[0], Binding.ATOM)}", Binding.SIGN
    if node.op == "pow":
        text, binding = _power(node, args)
    else:
        text, binding = applied(node.op, args, OPERATORS[node.op].excel or node.op.upper())
    return _within_length(text), binding


def _power(node: Node, args: list[Piece]) -> Piece:
    """Spreadsheets take odd roots of negative numbers, and Excel refuses 0^0."""
    a, b = (held(arg, Binding.ATOM) for arg in args)  # Excel reads a^b^c from the left.
    base, exponent = map(_fixed_value, node.args)
    if base > 0 or not (math.isnan(exponent) or exponent == 0 or _is_odd_root(exponent)):
        return f"{a}^{b}", Binding.POWER
    if _is_odd_root(exponent):
        return f"IF({a}<0,NA(),{a}^{b})", Binding.ATOM
    return f"IF({b}=0,1,IF(AND({a}<0,{b}<>INT({b})),NA(),{a}^{b}))", Binding.ATOM


def _fixed_value(tree: Node) -> float:
    """NaN if it depends on an input."""
    return math.nan if columns_of(tree) else float(evaluate_columns(tree, {}, 1)[0])


def _is_odd_root(exponent: float) -> bool:
    return 0 < abs(exponent) < 1 and abs(1 / abs(exponent) % 2 - 1) * abs(exponent) < 1e-9


def _number(value: float) -> Piece:
    """Exactly this float, from numbers of at most 15 digits."""
    if abs(value) == math.pi:
        return leaf("PI()" if value > 0 else "-PI()")
    if value and not 1e-280 < abs(value) < 1e300:  # Its parts would be beyond what can be typed.
        shift = 200 if abs(value) > 1 else -200
        scaled = held(_number(math.ldexp(value, -shift)), Binding.PRODUCT)
        return f"({scaled}*2^{shift})", Binding.ATOM
    head = float(f"{value:.{_DIGITS}g}")
    if head == value:
        return leaf(_typed(head))
    tails = (float(f"{value - head:.{digits}g}") for digits in range(1, _DIGITS))
    tail = next(tail for tail in tails if head + tail == value)
    return f"({_typed(head)}{'+' if tail > 0 else ''}{_typed(tail)})", Binding.ATOM


def _typed(value: float) -> str:
    return number_text(value).upper()


def _cell(column: int) -> str:
    if column >= _MOST_COLUMNS:
        raise _too_large(f"{_MOST_COLUMNS:,} columns")
    letters = ""
    while column >= 0:
        letters = chr(ord("A") + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}2"


def _count(cells: list[str]) -> str:
    starts = range(0, len(cells), _MOST_ARGUMENTS)
    return "+".join(f"COUNT({','.join(cells[i : i + _MOST_ARGUMENTS])})" for i in starts)


def _string(text: str) -> str:
    parts = (text[i : i + _LONGEST_STRING] for i in range(0, len(text), _LONGEST_STRING))
    return "&".join('"' + part.replace('"', '""') + '"' for part in parts)


def _within_length(text: str) -> str:
    if len(text.encode("utf-16-le")) // 2 > _LONGEST_FORMULA:
        raise _too_large(f"{_LONGEST_FORMULA:,} characters")
    return text


def _check_depth(expression: str) -> None:
    is_call: list[bool] = []  # for each bracket that is open
    for bracket in re.findall(r"\w?\(|\)", expression):
        if bracket == ")":
            is_call.pop()
        else:
            is_call.append(bracket != "(")
        if sum(is_call) > _DEEPEST_CALLS:
            raise _too_large(f"{_DEEPEST_CALLS} levels of nested functions")


def _too_large(limit: str) -> InputError:
    advice = "choose a smaller formula, or export it to Python or C"
    return InputError("formula", f"it exceeds Excel's limit of {limit}; {advice}")
