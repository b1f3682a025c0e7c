import ast
import inspect
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from lexfit import Formula, InputError
from lexfit.formats import EXPORT_FORMATS
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import call, variable
from tests.exports.cases import HOSTILE, NAMES, ROWS, arguments, formulas, nested, weighted_sum

pytestmark = pytest.mark.filterwarnings("error")


def function_of(formula, target="y"):
    module = {}
    exec(formula.export("python", target).encode(), module)
    (function,) = filter(inspect.isfunction, module.values())
    return function


def test_the_function_equals_predict_to_the_last_bit():
    for formula in [*formulas(500), nested(2000)]:
        values = function_of(formula)(*(arguments(formula, ROWS) or ROWS.T))
        np.testing.assert_array_equal(values, formula.predict(ROWS), str(formula), strict=True)


def test_it_takes_lists_integers_and_single_numbers():
    function = function_of(Formula.parse("a**-1 + c", NAMES))
    np.testing.assert_array_equal(function([2, 0], c=1), [1.5, np.nan])
    assert function(4, 1) == 1.25
    assert function_of(Formula.parse("2", NAMES))() == 2


def test_hostile_names_stay_distinct_and_each_argument_shows_its_column():
    formula, row = weighted_sum(HOSTILE)
    function = function_of(formula)
    assert function(*row.T) == formula.predict(row)
    lines = [line for line in formula.export("python").splitlines() if "asarray" in line]
    shown = {line.split()[0]: ast.literal_eval(line.split("  # ", 1)[1]) for line in lines}
    assert shown == dict(zip(inspect.signature(function).parameters, HOSTILE, strict=True))
    assert shown["flow_rate"] == "flow_rate"


def test_any_target_name_works():
    for target in HOSTILE:
        assert function_of(Formula.parse("2*a", NAMES), target)(3) == 6


def test_the_text_is_one_line_that_reads_back():
    formula, row = weighted_sum(HOSTILE)
    text = formula.export("text", "T\n(°C)")
    assert text.isprintable()
    parsed = Formula.parse(text.removeprefix('"T\\n(°C)" = '), HOSTILE)
    assert parsed.predict(row) == formula.predict(row)


def test_every_listed_format_is_written_in_full_and_no_other():
    formula = Formula.parse("1.23456789012345*a", NAMES)
    assert all("1.23456789012345" in formula.export(to) for to in EXPORT_FORMATS)
    with pytest.raises(InputError, match="'java' is not one of text, sympy, latex"):
        formula.export("java")


def test_a_new_function_needs_only_its_row_in_the_table(monkeypatch):
    monkeypatch.setitem(OPERATORS, "asinh", replace(OPERATORS["sin"], name="asinh", ufunc=np.asinh))
    formula = Formula(call("asinh", variable(0)), NAMES)
    spellings = {
        "text": "= asinh(a)",
        "sympy": "sympy.asinh(a)",
        "latex": r"\operatorname{arcsinh}",
        "python": "np.arcsinh(a)",
        "c": "= asinh(a)",
        "excel": "ASINH(A2)",
    }
    assert all(spellings[to] in formula.export(to) for to in EXPORT_FORMATS)


def test_the_formats_are_listed_without_numpy():
    script = "import sys, lexfit.formats; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
