"""A formula as MathML Core, which browsers draw by themselves."""

import html
from collections.abc import Sequence

from lexfit.formula.exports.typesetting import Markup, Typesetter
from lexfit.formula.tree import Node


def _words(text: str) -> str:
    # A browser would collapse ordinary spaces, and two names could then look alike.
    return "<mtext>" + html.escape(text).replace(" ", "&#160;") + "</mtext>"


def _brackets(inside: str) -> str:
    # Chromium pads a bracket that may stretch, whether or not it does.
    opening = "<mo>" if "<mfrac>" in inside else '<mo stretchy="false">'
    return f"<mrow>{opening}(</mo>{inside}{opening})</mo></mrow>"


_MATHML = Markup(
    number="<mn>{}</mn>",
    letter="<mi>{}</mi>".format,
    words=_words,
    function="<mrow><mi>{}</mi><mo>&#8289;</mo>{}</mrow>".format,
    subscript="<msub>{}{}</msub>",
    power="<msup><mrow>{}</mrow><mrow>{}</mrow></msup>",
    fraction="<mfrac><mrow>{}</mrow><mrow>{}</mrow></mfrac>",
    brackets=_brackets,
    shapes={
        "add": "{}<mo>+</mo>{}",
        "sub": "{}<mo>−</mo>{}",
        "neg": '<mo form="prefix">−</mo>{}',
        "times": "{}<mo>⋅</mo>{}",
        "beside": '{}<mo lspace="0" rspace="0.17em">&#8290;</mo>{}',
        "scientific": "{}<mo>×</mo>{}",
        "sqrt": "<msqrt>{}</msqrt>",
        "abs": "<mrow><mo>|</mo>{}<mo>|</mo></mrow>",
    },
)


def mathml_of(tree: Node, names: Sequence[str], digits: int | None, target: str | None) -> str:
    typesetter = Typesetter(_MATHML, names if target is None else [*names, target], digits)
    if typesetter.rounds(tree):
        relation = f'<mo title="Rounded to {digits} significant digits">≈</mo>'
    else:
        relation = "" if target is None else "<mo>=</mo>"
    left = "" if target is None else typesetter.name(target)
    opening = '<math xmlns="http://www.w3.org/1998/Math/MathML" displaystyle="true">'
    return f"{opening}<mrow>{left}{relation}{typesetter.formula(tree)}</mrow></math>"
