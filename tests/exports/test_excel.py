import re
import subprocess

import numpy as np
import openpyxl
import pytest

from lexfit import Formula, InputError
from lexfit.formula.tree import parameter, variable
from tests.exports import cases
from tests.exports.cases import HOSTILE, NAMES, ROWS, all_steps_in_range, assert_close
from tests.service.servers import program

FORMULAS = cases.formulas(300)
NAMED, NAMED_ROW = cases.weighted_sum(HOSTILE)
WIDE, WIDE_ROW = cases.weighted_sum([str(i) for i in range(260)])
DOUBLE = Formula.parse("2*a", NAMES)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """LibreOffice's values by case, as (formulas, rows), with NaN for an error."""
    soffice = program("soffice", "apt-get install libreoffice-calc-nogui")
    exports = [formula.export("excel") for formula in FORMULAS]
    sheets = {f"row{i}": (list(row), exports) for i, row in enumerate(ROWS)} | {
        "names": (list(NAMED_ROW[0]), [NAMED.export("excel")]),
        "wide": (list(WIDE_ROW[0]), [WIDE.export("excel")]),
        "targets": ([3], [DOUBLE.export("excel", target) for target in HOSTILE]),
        "empty": ([None, 1], [DOUBLE.export("excel")]),
        "text": (["n/a", 1], [DOUBLE.export("excel")]),
    }
    folder = tmp_path_factory.mktemp("excel")
    workbook_of(sheets).save(folder / "book.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", "out", "book.xlsx"]
    subprocess.run([soffice, profile, *convert], cwd=folder, check=True, timeout=300)
    book = openpyxl.load_workbook(folder / "out" / "book.xlsx", data_only=True)
    return {name: np.array([number(c) for c in book[name]["A"][2:]]) for name in sheets}


def workbook_of(sheets):
    book = openpyxl.Workbook()
    for name, (inputs, exports) in sheets.items():
        sheet = book.create_sheet(name)
        for row in [["inputs"], inputs, *([export] for export in exports)]:
            sheet.append(row)
        for cell in sheet[2]:
            if isinstance(cell.value, float):  # openpyxl would write only 16 digits.
                cell.value = repr(float(cell.value))
                cell.data_type = "n"
    return book


def number(cell):
    return np.nan if cell.data_type == "e" else float(cell.value)


def test_the_recalculated_formula_equals_predict(recalculated):
    table = np.array([recalculated[f"row{i}"] for i in range(len(ROWS))]).T
    for formula, values in zip(FORMULAS, table, strict=True):
        # Beyond the range of floats a spreadsheet may give an error, but never another number.
        compared = all_steps_in_range(formula, ROWS) | ~np.isnan(values)
        assert_close(values[compared], formula, ROWS[compared])
    assert np.isfinite(table).mean() > 0.5


def test_a_saturating_curve_has_its_flat_end(recalculated):
    for text in cases.SATURATING:
        formula = Formula.parse(text, NAMES)
        values = [recalculated[f"row{i}"][FORMULAS.index(formula)] for i in range(len(ROWS))]
        assert_close(values, formula, ROWS)


def test_hostile_names_stay_text(recalculated):
    assert_close(recalculated["names"], NAMED, NAMED_ROW)
    assert list(recalculated["targets"]) == [6] * len(HOSTILE)


def test_more_inputs_than_a_function_takes_arguments(recalculated):
    assert_close(recalculated["wide"], WIDE, WIDE_ROW)


def test_a_missing_input_is_an_error_and_not_zero(recalculated):
    assert np.isnan([recalculated["empty"], recalculated["text"]]).all()


def test_the_formula_says_which_cell_is_which_column():
    export = Formula(variable(0) * variable(27), ("mass", *"x" * 26, "=1+1")).export("excel", "F")
    assert export.endswith("""A2*AB2) + N("Predicts 'F'; A2 is 'mass'; AB2 is '=1+1'")""")


def test_it_is_one_line_whose_strings_excel_accepts():
    export = NAMED.export("excel", "😀" * 300)
    strings = [text.replace('""', '"') for text in re.findall(r'"((?:[^"]|"")*)"', export)]
    assert export.isprintable()
    assert max(len(text.encode("utf-16-le")) // 2 for text in strings) <= 255


def test_every_constant_is_exact_in_numbers_that_excel_reads_whole():
    bits = np.random.default_rng(0).integers(0, 2**64, 3000, dtype=np.uint64).view(np.float64)
    for value in [*bits[np.isfinite(bits)], np.finfo(float).max, 0.1 + 0.2, 1 - 2**-53, 2.0**53]:
        text = Formula(parameter(value), ()).export("excel")[1:].partition(" + N(")[0]
        assert eval(text.replace("^", "**")) == value
        for typed in re.findall(r"[\d.]+(?:E[-+]\d+)?", text):
            assert len(typed.partition("E")[0].replace(".", "").strip("0")) <= 15
            assert 1e-307 < float(typed) < 1e307


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        (cases.weighted_sum([str(i) for i in range(400)])[0], "8,192 characters"),
        (Formula.parse("**".join("a" * 100), NAMES), "8,192 characters"),
        (cases.nested(64), "64 levels"),
        (Formula(variable(16384), ("x",) * 16385), "16,384 columns"),
    ],
    ids=["long", "tower", "deep", "wide"],
)
def test_a_formula_past_excels_limits_is_refused(formula, limit):
    with pytest.raises(InputError, match=f"Excel's limit of {limit}"):
        formula.export("excel")


def test_a_formula_at_the_limit_of_nesting_is_written():
    assert cases.nested(63).export("excel").count("SIN(") == 63
