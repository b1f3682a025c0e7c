import ast
import ctypes
import re
import subprocess

import pytest

from lexfit import Formula
from tests.exports import cases
from tests.exports.cases import HOSTILE, NAMES, ROWS, assert_close
from tests.service.servers import program

STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-ffp-contract=off"]
HEADERS = "".join(f"#include <{name}.h>\n" for name in ["complex", "errno", "stdio", "stdlib"])


def gcc(source, *options):
    command = [program("gcc", "apt-get install gcc"), *STRICT, "-x", "c", "-", *options]
    done = subprocess.run(command, input=source, encoding="utf-8", capture_output=True)
    assert done.returncode == 0, done.stderr


def compiled(source, folder, standard):
    gcc(source, f"-std={standard}", "-O1", "-shared", "-fPIC", "-o", folder / "model.so", "-lm")
    return ctypes.CDLL(str(folder / "model.so"))


def predictions(function, formula, rows):
    function.restype = ctypes.c_double
    columns = cases.arguments(formula, rows)
    return [function(*(ctypes.c_double(c[row]) for c in columns)) for row in range(len(rows))]


def test_compiled_c_equals_predict(tmp_path):
    formulas = [*cases.formulas(300), cases.nested(300)]
    source = "".join(formula.export("c", f"y{i}") for i, formula in enumerate(formulas))
    library = compiled(source, tmp_path, "c99")
    for i, formula in enumerate(formulas):
        assert_close(predictions(library[f"predict_y{i}"], formula, ROWS), formula, ROWS)


@pytest.mark.parametrize("standard", ["c99", "gnu2x"])
def test_hostile_names_stay_distinct_and_each_argument_shows_its_column(tmp_path, standard):
    formula, row = cases.weighted_sum(HOSTILE)
    source = formula.export("c")
    library = compiled("#define _GNU_SOURCE\n" + HEADERS + source, tmp_path, standard)
    assert_close(predictions(library.predict_y, formula, row), formula, row)
    shown = [(a, ast.literal_eval(name)) for a, name in re.findall(r"//   (\w+): (.*)", source)]
    assert shown == list(zip(re.findall(r"double (\w+)[,)]", source), HOSTILE, strict=True))


def test_any_target_name_compiles():
    sources = []
    for i, target in enumerate(HOSTILE):
        source = Formula.parse("2*a", NAMES).export("c", target)
        (function,) = re.findall(r"^double (\w+)\(double a\)$", source, re.MULTILINE)
        sources.append(f"#define {function} f{i}\n{source}#undef {function}\n")
        assert function.startswith("predict_")
    gcc("".join(sources), "-std=c99", "-fsyntax-only")
