import re
from xml.etree import ElementTree

import numpy as np
import pytest

from lexfit import Formula
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import variable
from tests.exports import cases
from tests.exports.cases import HOSTILE, NAMES, ROWS, all_steps_in_range

TAGS = {"math", "mrow", "mi", "mn", "mo", "mtext", "msub", "msup", "mfrac", "msqrt"}
READINGS = {"−": "-", "⋅": "*", "×": "*", "\u2062": "*", "\u2061": "", "π": "pi"} | {
    op.typeset or op.ufunc.__name__: op.name for op in OPERATORS.values()
}


def tag(element):
    return element.tag.rpartition("}")[2]


def as_read(element):
    """What a reader sees, as text. A row groups nothing, since it is invisible."""
    parts = [as_read(child) for child in element]
    match tag(element):
        case "mfrac":
            return "(({})/({}))".format(*parts)
        case "msup":
            return "{}**({})".format(*parts)
        case "msqrt":
            return f"sqrt({''.join(parts)})"
        case "mrow" if parts[0] == "|":
            return f"abs({''.join(parts[1:-1])})"
    return "".join(parts) or READINGS.get(element.text, element.text)


def shown(mathml):
    return "".join(ElementTree.fromstring(mathml).itertext())


def test_the_typeset_formula_reads_as_the_predictor():
    rows = ROWS[:12]
    for formula in cases.formulas(400):
        read = Formula.parse(as_read(ElementTree.fromstring(formula.mathml(None))), NAMES)
        defined = rows[all_steps_in_range(formula, rows)]
        np.testing.assert_allclose(
            read.predict(defined), formula.predict(defined), rtol=1e-9, err_msg=str(formula)
        )


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("-a**2 + (-a)**2", r"-a^{2} + \left(-a\right)^{2}"),
        ("(a**b)**c - a**b**c", r"\left(a^{b}\right)^{c} - a^{b^{c}}"),
        ("2*3*a*(b + c)", r"2 \cdot 3 \, a \, \left(b + c\right)"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("a**0.3333333333333333", r"a^{\frac{1}{3}}"),
        ("6.674e-11**a", r"\left(6.674 \times 10^{-11}\right)^{a}"),
        ("0.30000000000000004*pi", r"0.30000000000000004 \, \pi"),
        ("sqrt(abs(a))/log(b)", r"\frac{\sqrt{\left|a\right|}}{\operatorname{ln}\left(b\right)}"),
    ],
)
def test_latex_is_what_one_would_write(text, latex):
    assert Formula.parse(text, NAMES).export("latex", "theta") == rf"\theta = {latex}"


def test_a_rounded_form_is_marked_and_an_exact_one_is_not():
    rounded, exact = (Formula.parse(text, NAMES) for text in ["1.23456 + a", "2.5 + pi"])
    assert shown(rounded.mathml()) == "≈1.235+a"
    assert shown(rounded.mathml(2, "y")) == "y≈1.2+a"
    assert shown(rounded.mathml(6, "y")) == "y=1.23456+a"
    assert shown(exact.mathml()) == "2.5+π"


def test_a_notebook_shows_the_typeset_formula():
    assert shown(Formula.parse("1.23456 + a", NAMES)._repr_html_()) == "≈1.235+a"


def test_no_name_becomes_markup_in_a_page():
    formula, _ = cases.weighted_sum(HOSTILE)
    for target in HOSTILE:
        elements = list(ElementTree.fromstring(formula.mathml(target=target)).iter())
        assert {tag(element) for element in elements} <= TAGS
    assert {"“<b>”", "“&lt;”"} <= {element.text for element in elements}


def test_no_name_becomes_a_command_in_latex():
    escapes = r"\\(text(backslash|asciicircum|asciitilde|less|greater|bar)\{\}|[#$%&_{} ])"
    wrapped = r'\{-\}|\\texttt\{"\}|\\ensuremath\{\\(pi|mu)\}'
    for name in HOSTILE:
        latex = Formula(variable(0), (name,)).export("latex").removeprefix("y = ")
        if latex.startswith(r"\text{"):
            assert not re.search(
                r"[\\#$%&_{}^~\n]", re.sub(f"{escapes}|{wrapped}", "", latex[6:-1])
            )
        else:
            assert re.fullmatch(r"([A-Za-z]|\\gamma|\\mu|\\lambda)(_\{\\text\{\w+\}\})?", latex)


@pytest.mark.parametrize("write", [Formula.mathml, lambda formula: formula.export("latex")])
def test_names_look_distinct_from_each_other_and_from_numbers(write):
    formulas = [Formula(variable(column), HOSTILE) for column in range(len(HOSTILE))]
    formulas += [Formula.parse(text, ()) for text in ["pi", "2"]]
    assert len(set(map(write, formulas))) == len(formulas)
