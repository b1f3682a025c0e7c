"""A formula for LaTeX's mathematics mode, with the amsmath package."""

from collections.abc import Sequence

from lexfit.formula.exports.typesetting import GREEK, Markup, Typesetter
from lexfit.formula.tree import Node

_LETTERS = {letter: f"\\{name}" for name, letter in {**GREEK, "pi": "π"}.items()}
_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "#$%&_{} "},
        **{letter: f"\\ensuremath{{{command}}}" for letter, command in _LETTERS.items()},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r'\texttt{"}',  # The roman font has a closing quote in its place.
        "-": "{-}",  # Two would make a dash.
        "“": "``",
        "”": "''",
    }
)

_LATEX = Markup(
    number="{}",
    letter=lambda letter: _LETTERS.get(letter, letter),
    words=lambda text: f"\\text{{{text.translate(_ESCAPES)}}}",
    function=r"\operatorname{{{}}}{}".format,
    subscript="{}_{{{}}}",
    power="{}^{{{}}}",
    fraction=r"\frac{{{}}}{{{}}}",
    brackets=r"\left({}\right)".format,
    shapes={
        "add": "{} + {}",
        "sub": "{} - {}",
        "neg": "-{}",
        "times": r"{} \cdot {}",
        "beside": r"{} \, {}",
        "scientific": r"{} \times {}",
        "sqrt": r"\sqrt{{{}}}",
        "abs": r"\left|{}\right|",
    },
)


def latex_of(tree: Node, names: Sequence[str], target: str) -> str:
    typesetter = Typesetter(_LATEX, [*names, target])
    return f"{typesetter.name(target)} = {typesetter.formula(tree)}"
