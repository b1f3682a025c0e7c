"""A formula as a C99 function, which is also valid C++."""

import re
from collections.abc import Sequence

from lexfit.formula.exports.source import Scope, ascii_words
from lexfit.formula.operators import OPERATORS
from lexfit.formula.text import Piece, applied, called, leaf, literal
from lexfit.formula.tree import Node

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
    char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr
    constinit continue decltype default delete do double dynamic_cast else enum explicit export
    extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq
    nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
    return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using
    virtual void volatile wchar_t while xor xor_eq
"""
_LOWER_CASE_MACROS = """
    complex errno i386 imaginary linux math_errhandling noreturn stderr stdin stdout unix
"""
_CALLED = ["isfinite", *(op.c or op.name for op in OPERATORS.values() if not op.sign), "pow"]
_RESERVED = {*_KEYWORDS.split(), *_LOWER_CASE_MACROS.split(), *_CALLED}
# Headers define macros in capitals (I, NAN, M_PI, FP_ZERO), but none that ends in an underscore.
_LIKE_A_MACRO = re.compile(r"(I|[A-Z]{3}\w*|[A-Z]{1,2}_\w{2,}|M_E|E2BIG)(?<!_)")


def c_of(tree: Node, names: Sequence[str], target: str) -> str:
    scope = Scope(tree, names, _is_free)
    result = scope.fresh("value")
    # No library function starts with predict_, whereas y0, gamma and time are all taken.
    function = f"predict_{ascii_words(target) or 'y'}"
    arguments = ", ".join(f"double {argument}" for argument in scope.inputs.values())
    steps = scope.assignments(tree, result, _write)
    # A literal is one line and ends in a quote, so it can neither end a comment nor extend one.
    lines = [
        "#include <math.h>",
        "",
        f"// Predicts {literal(target)}. The result is NaN where it is undefined or overflows.",
        "// Compile it without -ffast-math, and with -ffp-contract=off to keep the last digits.",
        *(f"//   {name}: {literal(names[column])}" for column, name in scope.inputs.items()),
        f"double {function}({arguments or 'void'})",
        "{",
        *(f"    const double {name} = {text};" for name, text in steps),
        f"    return isfinite({result}) ? {result} : NAN;",
        "}",
    ]
    return "\n".join(lines) + "\n"


def _is_free(name: str) -> bool:
    plain = name.isascii() and name.isidentifier() and not name.startswith("_")
    return plain and name not in _RESERVED and not _LIKE_A_MACRO.fullmatch(name)


def _write(node: Node, args: list[Piece]) -> Piece:
    if node.is_number:
        return leaf(repr(node.value))  # never an integer, for which 1/2 is 0
    if node.op == "pow":
        return called("pow", args)
    return applied(node.op, args, OPERATORS[node.op].c)
