"""A file as people save it reads as the clean one does, or says why it cannot."""

import gzip
import io
import json
import zipfile
from datetime import date

import numpy as np
import openpyxl
import polars as pl
import pytest

from lexfit.errors import InputError
from lexfit.tables import read_table, select

NAMES = ["T (°C)", "mass", "y"]
ROWS = [
    [20.5, 1250.75, 6.674e-11],
    [-3.25, 980.5, 3.5],
    [101.125, 12000.25, -7.25],
    [0.5, 15, 1e24],
]
HEADER = ",".join(NAMES) + "\n"
BODY = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = HEADER + BODY
LINES = CLEAN.splitlines()
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]
COLUMNS = {name: [record[name] for record in RECORDS] for name in NAMES}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def case_name(value):
    """Bytes have none: an archive holds the time, and every test process must agree on names."""
    return "" if isinstance(value, bytes) else ascii(value)[:40]


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Run {number}")
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def parquet(columns):
    buffer = io.BytesIO()
    pl.DataFrame(columns, strict=False).write_parquet(buffer, row_group_size=2)
    return buffer.getvalue()


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", content)
    return buffer.getvalue()


def each_line(template, separator):
    return "".join(template.format(line.replace(",", separator)) for line in LINES)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "".join("".join(f"{cell:>12}" for cell in row) + "\n" for row in [NAMES, *ROWS]),
    "commented header": "# made by a script\n# " + CLEAN.replace(",", " "),
    "commented csv header": "#" + CLEAN,
    "markdown": each_line("| {} |\n", " | ").replace("\n", "\n|---|---:|---|\n", 1),
    "padded": each_line(" {} \n", " , "),
    "quoted": each_line('"{}"\n', '","'),
    "quoted and padded": each_line('"{}"\n', '", "'),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", "  "),
    "decimal commas in quotes": each_line('"{}"\n', '","').replace(".", ","),
    "thousands commas": CLEAN.replace("1250.75", '"1,250.75"'),
    "thousands points": GERMAN.replace("1250,", "1.250,").replace("12000,", "12.000,"),
    "thousands spaces": GERMAN.replace("1250,", "1\xa0250,").replace("12000,", "12 000,"),
    "typeset numbers": CLEAN.replace("-3", "−3").replace("6.674e-11", "6.674 × 10^-11"),
    "fortran": CLEAN.replace("e-11", "D-11"),
    "a unit in each cell": HEADER + "".join(f"{a},{b} kg,{c}\n" for a, b, c in ROWS),
    "windows": CLEAN.replace("\n", "\r\n"),
    "windows with blank rows": CLEAN.replace("\n", "\r\n\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Cooling, run 3\n\n" + CLEAN,
    "title in a sheet": "Cooling,,\n,,\n" + CLEAN,
    "title of two lines": '"Cooling\nrun\n"\n' + CLEAN,
    "metadata": "Operator,Lab 2\nRate,100\nGain,2.5\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "comments": "# a, b, c, d\n" + CLEAN.replace("\n0.5", '\n# 1,2,3\n# 5" pipe, a, b, c\n0.5'),
    "many comments": "# gain = 1.5\n" * 500 + CLEAN,
    "units": HEADER + "°C,kg,m/s^2\n" + BODY,
    "rare units": HEADER + "°Ré,slug/ft,arb. units\n" + BODY,
    "sparse units": HEADER + ",[kg],-\n" + BODY,
    "group names": "Inputs,,Result\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "trailing separators": each_line("{},\n", ","),
    "trailing separators in the data": HEADER + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n0.5", f"\n{HEADER}0.5"),
    "total": CLEAN + "Total,14246.5,1e24\n",
    "footnote": CLEAN + "\nSource: our own measurements\n",
    "utf-8 with a mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "cp1252": GERMAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "xlsx": workbook([NAMES, *ROWS]),
    "xlsx with a title": workbook(
        [[], [None, "Cooling"], *([None, *row] for row in [NAMES, ["°C", "kg"], *ROWS])]
    ),
    "xlsx with a cover": workbook([["About"], ["The data follow."]], [NAMES, *ROWS]),
    "xlsx with numbers as text": workbook([line.split(";") for line in GERMAN.splitlines()]),
    "parquet": parquet(COLUMNS),
    "json records": json.dumps(RECORDS),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "json columns": json.dumps(COLUMNS),
    "json rows": json.dumps([NAMES, *ROWS]),
    "json split": json.dumps({"columns": NAMES, "index": [0, 1, 2, 3], "data": ROWS}),
    "json by row label": json.dumps({name: dict(enumerate(COLUMNS[name])) for name in NAMES}),
    "json in a wrapper": json.dumps({"title": "Cooling", "data": RECORDS}),
}


def read(content, **options):
    return read_table(content.encode() if isinstance(content, str) else content, **options)


def numbers(table):
    return {name: cells.numbers.tolist() for name, (_, cells) in table.by_name.items()}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_equals_the_clean_one(form):
    data = select(read(SAVED[form]), "y").data
    assert data.names == ("T (°C)", "mass")
    assert np.vstack([data.columns, data.y]).T.tolist() == ROWS


@pytest.mark.parametrize("form", ["total", "comments", "decimal commas", "thousands points"])
def test_what_happens_far_below_the_top_is_read_alike(form):
    header, _, rest = SAVED[form].partition("y\n")
    filler = "1;2;3\n" if ";" in header else "1,2,3\n"
    table = read(header + "y\n" + filler * 3000 + rest)
    assert table.rows == 3004
    assert {name: values[-4:] for name, values in numbers(table).items()} == COLUMNS


def test_units_and_skipped_rows_are_reported():
    table = read("Cooling\n" + HEADER + "°C,(kg),\n" + BODY + "# checked\nTotal,1,2\n")
    assert [column.unit for column in table.columns] == ["°C", "kg", None]
    assert table.notes == (
        "Skipped 1 row above the table.",
        "Read row 3 as units.",
        "Skipped 1 comment row, from row 8.",
        "Skipped row 9, 'Total', below the table.",
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1.5 2\n3 4\n", {"x0": [1.5, 3], "x1": [2, 4]}),
        ("0,1\n1.5,2\n", {"0": [1.5], "1": [2]}),
        ("0,1\n1,2\n", {"x0": [0, 1], "x1": [1, 2]}),
        ("x,2020,2021\n1,2,3\n", {"x": [1], "2020": [2], "2021": [3]}),
        ("m,g,F\n1,2,3\n", {"m": [1], "g": [2], "F": [3]}),
        ("m,g,F\nkg,1,N\n1,2,3\n", {"m": [1], "g": [2], "F": [3]}),
        ("x,Na\n1,2\n", {"x": [1], "Na": [2]}),
        ("NA,y\n1,2\n", {"NA": [1], "y": [2]}),
        ("x^2,y\n1,2\n", {"x^2": [1], "y": [2]}),
        ("x,x,x_2\n1,2,3\n", {"x": [1], "x_3": [2], "x_2": [3]}),
        ("#,y\n1,2\n", {"#": [1], "y": [2]}),
        ("# of cells,y\n1,2\n", {"# of cells": [1], "y": [2]}),
        ("[S],v\n1,2\n", {"[S]": [1], "v": [2]}),
        ("σ²,Δx ±,½°\n1,2,3\n", {"σ²": [1], "Δx ±": [2], "½°": [3]}),
        ("€,½°±\n1,2\n".encode("cp1252"), {"€": [1], "½°±": [2]}),
        ('"a\nb",c\0\n1,2\n', {"a b": [1], "c": [2]}),
        ("T, K;p, Pa\n1,5;2,5\n", {"T, K": [1.5], "p, Pa": [2.5]}),
        ("flow rate   y\n1.5   2\n", {"flow rate": [1.5], "y": [2]}),
        ("x y\n1\t2\n", {"x": [1], "y": [2]}),
        ("x y\n1 5 5\n2 6 6\n3 8 8\n", {"column 1": [1, 2, 3], "x": [5, 6, 8], "y": [5, 6, 8]}),
        (
            workbook([["x", "y", "z"], ["1.200", "1.000,5", 1.234]]),
            {"x": [1200], "y": [1000.5], "z": [1.234]},
        ),
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("on,y\nTRUE,1\nfalse,2\n", {"on": [1, 0], "y": [1, 2]}),
        ("p,cost\n50%,$3.50\n12.5%,-$4\n", {"p": [0.5, 0.125], "cost": [3.5, -4]}),
        ("x;y\n1.234;2.500\n", {"x": [1.234], "y": [2.5]}),
        ("x;y\n1,234;2,5\n", {"x": [1.234], "y": [2.5]}),
        ("x;y\n1.200;1.000,5\n", {"x": [1200], "y": [1000.5]}),
    ],
    ids=case_name,
)
def test_headers_and_cells_that_could_be_mistaken(content, expected):
    assert numbers(read(content)) == expected


@pytest.mark.parametrize(
    "gap", ["", "NA", "n/a", "NaN", "null", "-", "?", "#N/A", "#DIV/0!", "inf", "-Infinity"]
)
@pytest.mark.parametrize("row", [0, 2])
def test_a_gap_is_missing_however_it_is_written(gap, row):
    cells = ["1", "2", "3"]
    cells[row] = gap
    table = read("x,y\n" + "".join(f"{cell},{i}\n" for i, cell in enumerate(cells)))
    assert (table.rows, table.columns[0].missing, table.columns[0].fault) == (3, 1, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (" \r\n", "it is empty"),
        ("x,y\n", "no rows of data"),
        ("%PDF-1.7\n1 0 obj", "not a table in a known format"),
        ('x,y\n"1,234",1\n"2,345",2\n', "row 2, column 'x' has '1,234', which is ambiguous"),
        ('x,y\n1.5,1\n"1,234",2\n', "row 3, column 'x' has '1,234', which is ambiguous"),
        ("x;y\n1.234;1,5\n2;2,5\n", "row 2, column 'x' has '1.234', which is ambiguous"),
        ("x;y\n1,200;1,5\n15;2,5\n", "row 2, column 'x' has '1,200', which is ambiguous"),
        ("x;y\n1.5;1\n2,5;2\n3.5;3\n", "row 3, column 'x' has '2,5', whose decimal mark"),
        ("x,y\n1,1\n1,234,2\n3,3\n", "row 3 has 3 cells, but the table has 2 columns"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "row 2 has 4 cells, but the table has 2 columns"),
        ("x z y\n1 2 3\n4 5\n6 7 8\n", "row 3 has 2 cells, but the table has 3 columns"),
        ("Run\n\nx,y\n1,1\n\nabc,2\n3,3\n", "row 6, column 'x' has 'abc', which is not a number"),
        ("x,y\nabc,1\n2,2\n3,3\n", "row 2, column 'x' has 'abc'"),
        ("x,y\nfailed,failed\n2,2\n3,3\n", "row 2, column 'y' has 'failed'"),
        ("x,y\n1,1\n2,2\nabc,3\n", "row 4, column 'x' has 'abc'"),
        ("x\ty\n1\tabout 2\n2\t3\n3\t4\n", "row 2, column 'y' has 'about 2'"),
        ("x,y\n1,1\n10³,2\n3,3\n", "row 3, column 'x' has '10³'"),
        ("x,y\n<0.1,1\n<0.1,2\n3,3\n", "row 2, column 'x' has '<0.1'"),
        ("x,y\n1 kg,1\n2 kg,2\n300 g,3\n", "row 2, column 'x' has '1 kg'"),
        ("x,y\n1,a\n2,b\n", "column 'y' holds text, not numbers: row 2 has 'a'"),
        ('x,y,note\n1,1,ok\n2,2,"\n3,3,"\n4,4,ok\n', "row 3 opens a quote"),
        ('x,y,note\n1,1,ok\n2,2,"so\n3,3,ok\n4,4,ok\n', "row 3 opens a quote"),
        (workbook([[], ["x", "y"], [1, 1], ["abc", 2], [3, 3]]), "row 4, column 'x' has 'abc'"),
        ('x,y\n1,1\n2,"', "at least 2 complete rows"),
        ('[{"x": 1, "y": 2},]', "not valid JSON"),
        ('// saved\n[{"x": 1, "y": 2}]', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"x": [1, 2], "y": [1]}', "column 'y' has 1 value, but 'x' has 2"),
        *((SAVED[form][:-20], "damaged") for form in ["gzip", "xlsx", "parquet"]),
    ],
    ids=case_name,
)
def test_what_cannot_be_read_surely_names_its_cause(content, cause):
    with pytest.raises(InputError) as caught:
        select(read(content), "y")
    assert cause in caught.value.cause


def test_a_row_of_gaps_is_a_row_but_a_blank_line_is_not():
    assert read("x,y\n1,2\nNA,NA\n\n3,4\n").row_numbers.tolist() == [2, 3, 5]


def test_the_decimal_mark_can_be_given():
    content = "x;y\n1,234;2.500\n"
    assert numbers(read(content, decimal=".")) == {"x": [1234], "y": [2.5]}
    assert numbers(read(content, decimal=",")) == {"x": [1.234], "y": [2500]}


def test_labels_that_look_like_comments_or_totals_stay():
    table = read('kind,y,note\ntotal,1,5" pipe\n#2,2,"two\nlines"\n%,3,\ntotal,4,\n')
    assert table.cells[0].words() == ["total", "#2", "%", "total"]
    assert table.cells[2].words() == ['5" pipe', "two\nlines", "", ""]


def test_a_sheet_can_be_chosen_and_its_dates_are_dates():
    raw = workbook([NAMES, *ROWS], [["day", "z"], [date(2024, 1, 5), 1], [date(2024, 1, 6), 2]])
    assert read(raw).notes == ("Read sheet 'Run 1', of 'Run 1', 'Run 2'.",)
    assert [column.kind for column in read(raw, sheet="run 2").columns] == ["date", "number"]


def test_a_cover_sheet_gives_way_to_the_data():
    raw = workbook([["pH", 7.4], ["T", 25]], [["s", "v"], *([i, i * i] for i in range(9))])
    assert [column.name for column in read(raw).columns] == ["s", "v"]


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
def test_every_float_survives_at_any_scale(separator):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300) * 10.0 ** rng.integers(-300, 300, 300)
    y = 1e9 + 1e-4 * rng.normal(size=300)
    text = f"x{separator}y\n" + "".join(f"{a}{separator}{b}\n" for a, b in zip(x, y, strict=True))
    text = text.replace(".", ",") if separator == ";" else text
    assert numbers(read(text)) == {"x": x.tolist(), "y": y.tolist()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_made_of_symbols_survive_each_encoding(encoding):
    for name in [f"{sign}² (°)" for sign in "$+^~€±µéŽ"]:
        assert read(f"{name},y\n1,2\n".encode(encoding)).columns[0].name == name


@pytest.mark.parametrize(
    ("last", "expected"),
    [("7;2,25", 2.25), ("7;1.234,5", 1234.5), ("7;1.234", None), ("1,200;2,5", None)],
)
def test_decimal_commas_far_down_a_file_are_read_as_carefully_as_at_its_top(last, expected):
    rows = "".join(f"{i % 9};{i},5\n" for i in range(2000))
    table = read_table(f"x;y\n{rows}{last}\n".encode())
    if expected is None:
        with pytest.raises(InputError, match="row 2002"):
            select(table, "y")
    else:
        assert select(table, "y").data.y[[0, -1]].tolist() == [0.5, expected]
