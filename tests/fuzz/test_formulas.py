"""Any text gives a formula that prints and reads back the same, or an InputError."""

import random
from contextlib import suppress

import numpy as np
import pytest

from lexfit import Formula, InputError
from lexfit.evidence.typed import typed_tree
from lexfit.formats import EXPORT_FORMATS
from lexfit.formula.operators import FUNCTIONS
from lexfit.formula.parsing import DEEPEST, LONGEST_TEXT
from tests.fuzz.effort import EFFORT, SEED

NAMES = ("x", "µ", "T (°C)", "lambda")
ROWS = np.random.default_rng(0).normal(size=(8, len(NAMES)))
LEAVES = ["x", "µ", '"T (°C)"', "'lambda'", "pi", "0", "2", ".5", "1e308", "1e-320", "0x1f", "1_0"]
NOISE = [
    *"()[]{}+-*/^%@=,.:;#\\'\"\n\r\t\f \0\x1a\x85\u2028\ufeff\ud800µμｘ²−",
    *("**", "//", ":=", "1e999", "9" * 5000, "0x" + "f" * 400, "1j", "True", "None", "...", "a"),
    *("lambda:", " if ", " for ", "f'{x}'", "b'x'", "'''", "\\\n", "'\\N{", "__import__('os')"),
    *("# coding: utf-16\n", "*x", "x=1", "sin", "await ", "yield"),
]


def expression(rng, depth):
    kind = rng.random() if depth else 1
    if kind < 0.5:
        sign = rng.choice(["+", "-", "*", "/", "**", " - -", " *\n"])
        return f"({expression(rng, depth - 1)}{sign}{expression(rng, depth - 1)})"
    if kind < 0.7:
        return f"{rng.choice([*FUNCTIONS, '-', '+'])}({expression(rng, depth - 1)})"
    return rng.choice(LEAVES)


def typed(rng):
    text = expression(rng, 4)
    for _ in range(rng.choice([0, 1, 1, 2, 6])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*NOISE, "", ""]) + text[at + rng.choice([0, 0, 1, 3]) :]
    return text


def test_any_text_gives_a_formula_or_an_input_error():
    rng, read, tries = random.Random(SEED), 0, 2000 * EFFORT
    for _ in range(tries):
        text = typed(rng)
        with suppress(InputError):
            typed_tree(text, NAMES)
        try:
            formula = Formula.parse(text, NAMES)
        except InputError:
            continue
        read += 1
        again = Formula.parse(str(formula), NAMES)
        np.testing.assert_array_equal(again.predict(ROWS), formula.predict(ROWS), err_msg=text)
        assert Formula.from_tokens(formula.to_tokens(), NAMES) == formula
        with suppress(InputError):
            assert formula.export(rng.choice(EXPORT_FORMATS))
    assert 0.1 * tries < read < 0.9 * tries


@pytest.mark.parametrize("link", ["x+", "x**", "-", "+", "x*-", "sin(", "(", "x if x else ", "x."])
def test_nesting_of_any_kind_and_depth_is_refused_past_the_limit(link):
    for depth in (DEEPEST + 1, 990, 3000, LONGEST_TEXT // (len(link) + 1) - 1, LONGEST_TEXT):
        with pytest.raises(InputError):
            Formula.parse(link * depth + "x" + ")" * depth * link.count("("), NAMES)


def test_a_formula_at_the_limit_of_depth_can_be_used():
    formula = Formula.parse("x+" * DEEPEST + "x", NAMES)
    np.testing.assert_allclose(formula.predict(ROWS), (DEEPEST + 1) * ROWS[:, 0])
    with pytest.raises(InputError, match=f"more than {DEEPEST} levels"):
        Formula.parse("x+" + str(formula), NAMES)
