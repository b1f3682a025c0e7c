"""How a formula is laid out as mathematics. MathML and LaTeX differ only in their markup."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexfit.formula.exports.exact import fraction_of
from lexfit.formula.operators import OPERATORS
from lexfit.formula.text import Binding, number_text, visible
from lexfit.formula.tree import VARIABLE, Node, constant, fold, postfix

_GREEK_NAMES = """
    alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon
    phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega
"""
# Without pi, which is the number.
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True))
_LETTER = "|".join(["[A-Za-z]", *GREEK, *GREEK.values()])
_SYMBOL = re.compile(f"({_LETTER})(?:_([A-Za-z0-9]+)|([0-9]+))?")
_WORDS = re.compile(r"[^\W\d]\w*( \w+)*")


@dataclass(frozen=True)
class Markup:
    """Functions, and templates for `str.format`, that each make markup from its parts."""

    number: str
    letter: Callable[[str], str]
    words: Callable[[str], str]  # The only place that a name's own characters reach; it escapes.
    function: Callable[[str, str], str]
    subscript: str
    power: str
    fraction: str
    brackets: Callable[[str], str]
    shapes: dict[str, str]  # by operator, and for `times`, `beside` and `scientific`


class _Box(NamedTuple):
    markup: str
    binding: Binding = Binding.ATOM
    signed: bool = False  # It opens with a minus.
    numeric: bool = False  # It opens with a number or a fraction, so a factor needs a dot.
    wordy: bool = False  # It has a name of several letters, so a factor needs a dot.


class Typesetter:
    """Writes numbers in full, or rounded to some significant digits."""

    def __init__(self, markup: Markup, names: Sequence[str], digits: int | None = None) -> None:
        self._markup = markup
        self._names = names
        self._digits = digits
        self._looks = Counter(map(_symbol, set(names)))

    def formula(self, tree: Node) -> str:
        return fold(_with_fractions(tree), self._box).markup

    def name(self, name: str) -> str:
        return self._name(name).markup

    def rounds(self, tree: Node) -> bool:
        """Whether any number is shown as other than it is."""
        values = (abs(node.value) for node in postfix(_with_fractions(tree)) if node.is_number)
        return any(value != math.pi and float(self._digits_of(value)) != value for value in values)

    def _box(self, node: Node, args: list[_Box]) -> _Box:
        markup = self._markup
        match node.op, args:
            case _, [] if node.op == VARIABLE:
                return self._name(self._names[node.column])
            case _, []:
                magnitude = self._number(abs(node.value))
                return self._negated(magnitude) if node.value < 0 else magnitude
            case "neg", [a]:
                return self._negated(a)
            case (("add" | "sub"), [a, b]):
                right = self._held(b, Binding.SUM if node.op == "add" else Binding.PRODUCT)
                both = markup.shapes[node.op].format(a.markup, right.markup)
                return _Box(both, Binding.SUM, a.signed)
            case "mul", [a, b]:
                return self._product(a, b)
            case "div", [a, b]:
                return _Box(markup.fraction.format(a.markup, b.markup), Binding.POWER, numeric=True)
            case "pow", [a, b]:
                base = self._held(a, Binding.ATOM)
                raised = markup.power.format(base.markup, b.markup)
                return base._replace(markup=raised, binding=Binding.POWER)
            case op, [a] if op in markup.shapes:  # a root or a magnitude
                return _Box(markup.shapes[op].format(a.markup), Binding.POWER)
        operator = OPERATORS[node.op]
        argument = markup.brackets(args[0].markup)
        call = markup.function(operator.typeset or operator.ufunc.__name__, argument)
        return _Box(call, Binding.POWER)

    def _product(self, a: _Box, b: _Box) -> _Box:
        a = a if a.binding >= Binding.PRODUCT else self._held(a, Binding.PRODUCT)
        b = self._held(b, Binding.PRODUCT)
        shape = "times" if b.numeric or a.wordy or b.wordy else "beside"
        both = self._markup.shapes[shape].format(a.markup, b.markup)
        return _Box(both, Binding.PRODUCT, a.signed, a.numeric, a.wordy or b.wordy)

    def _negated(self, box: _Box) -> _Box:
        box = self._held(box, Binding.PRODUCT)
        negated = self._markup.shapes["neg"].format(box.markup)
        return box._replace(markup=negated, binding=Binding.PRODUCT, signed=True)

    def _held(self, box: _Box, least: Binding) -> _Box:
        if box.binding >= least and not box.signed:
            return box
        return _Box(self._markup.brackets(box.markup))

    def _number(self, magnitude: float) -> _Box:
        markup = self._markup
        if magnitude == math.pi:
            return _Box(markup.letter("π"))
        mantissa, _, exponent = self._digits_of(magnitude).partition("e")
        if not exponent:
            return _Box(markup.number.format(mantissa), numeric=True)
        order = self._number(abs(int(exponent)))
        order = self._negated(order) if int(exponent) < 0 else order
        scale = markup.power.format(markup.number.format(10), order.markup)
        scaled = markup.shapes["scientific"].format(markup.number.format(mantissa), scale)
        return _Box(scaled, Binding.PRODUCT, numeric=True)

    def _digits_of(self, value: float) -> str:
        short = f"{value:.{self._digits or 17}g}"
        if self._digits is None or math.isinf(float(short)):
            return number_text(value)
        return number_text(float(short)) if 1 <= value < 1e6 else short

    def _name(self, name: str) -> _Box:
        """A symbol, unless two names would then look alike. Otherwise the name as it is."""
        markup, symbol = self._markup, _symbol(name)
        if symbol and (self._looks[symbol] == 1 or name == symbol[0]):
            letter, index = markup.letter(symbol[0]), symbol[1]
            return _Box(markup.subscript.format(letter, markup.words(index)) if index else letter)
        # Quotes keep a name such as 2 or a+b from being read as mathematics.
        plain = _WORDS.fullmatch(name) and name != "π"
        return _Box(markup.words(visible(name) if plain else f"“{visible(name)}”"), wordy=True)


def _with_fractions(tree: Node) -> Node:
    """The tree with 1/3 for 0.3333333333333333, which is the same float."""

    def visit(node: Node, args: list[Node]) -> Node:
        fraction = fraction_of(node) if node.is_number else None
        if fraction and 100 % fraction.denominator:
            return constant(fraction.numerator) / fraction.denominator
        return Node(node.op, tuple(args)) if args else node

    return fold(tree, visit)


def _symbol(name: str) -> tuple[str, str] | None:
    """The letter and subscript of a name such as x0, T_max or theta."""
    if not (match := _SYMBOL.fullmatch(name.replace("\N{MICRO SIGN}", GREEK["mu"]))):
        return None
    return GREEK.get(match[1], match[1]), match[2] or match[3] or ""
