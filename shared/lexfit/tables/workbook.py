"""Excel workbooks."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import fastexcel
import polars as pl

from lexfit.errors import InputError
from lexfit.tables.body import table_under
from lexfit.tables.layout import TOP_ROWS, find_layout
from lexfit.tables.limits import Limits
from lexfit.tables.names import match, text_of
from lexfit.tables.spelling import Mark
from lexfit.tables.table import Table
from lexfit.wording import listed, quoted

_COVER_ROWS = 4
_PLACE = re.compile(
    rb"""<(?:\w++:)?(?:c|row)(?=(?:[^<>"']++|"[^"]*+"|'[^']*+')*+(?<!/)>)"""  # if not empty
    rb"""[^<]*?\sr\s*+=\s*+["']([A-Za-z]{0,9})0*+(\d{1,12})"""
)
_UNPLACED = re.compile(  # or the end of a row
    rb"<(?:\w++:)?(?:(?P<cell>c)|(?P<row>row))(?=[\s/>])(?![^<>]*?\sr\s*+=)|</(?:\w++:)?row>"
)
_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<[\w:]*v>(\d{1,12})""")


def check_workbook(archive: zipfile.ZipFile, limits: Limits) -> None:
    """A small sheet can still be vast in memory: by one far cell, or one long text used often."""
    parts = archive.namelist()
    shared = b"".join(archive.read(part) for part in parts if "sharedstrings" in part.lower())
    limits.check_values(shared.count(b"si><"))
    lengths = [*map(len, shared.split(b"si><"))]
    for part in parts:
        if b"sheetData" in (sheet := archive.read(part)):
            rows, columns = _extent(sheet)
            limits.check_shape(rows - TOP_ROWS, columns)
            used = (int(use[1]) for use in _SHARED.finditer(sheet))
            limits.check_unpacked(sum(lengths[text] for text in used if text < len(lengths)))


def _extent(sheet: bytes) -> tuple[int, int]:
    """At most how many rows and columns. A row or cell that states no place follows the last."""
    rows, letters = 0, b""
    for place in _PLACE.finditer(sheet):
        rows = max(rows, int(place[2]))
        if (len(place[1]), place[1]) > (len(letters), letters):
            letters = place[1]
    columns = sum((c - ord("@")) * 26**i for i, c in enumerate(reversed(letters.upper())))
    widest = width = 0
    for unplaced in _UNPLACED.finditer(sheet):
        width = width + 1 if unplaced["cell"] else 0
        rows, widest = rows + bool(unplaced["row"]), max(widest, width)
    return rows, columns + widest


def read_workbook(raw: bytes, sheet: str | None, decimal: Mark | None, limits: Limits) -> Table:
    """Read the named sheet, or else the first visible one with more than a cover's few numbers."""
    small = []
    for table in _tables(raw, sheet, decimal, limits):
        if table.rows > _COVER_ROWS:
            return table
        small.append(table)
    if not small:
        raise InputError("file", "no sheet holds a table of numbers")
    return small[0]


def _tables(raw: bytes, sheet: str | None, decimal: Mark | None, limits: Limits) -> Iterator[Table]:
    book = fastexcel.read_excel(raw)
    names = book.sheet_names
    for name in names if sheet is None else [match(sheet, names, "sheet")]:
        loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if not loaded.width or (sheet is None and loaded.visible != "visible"):
            continue
        numbers = _numbers(book, name)
        cells = pl.DataFrame(map(_merged, loaded.to_polars(), numbers))
        top = [[cell or "" for cell in row] for row in cells.head(_top_rows(cells)).rows()]
        layout = find_layout(top)
        if layout and (sheet or len(names) == 1 or (layout.width > 1 and layout.numeric)):
            body = map(_typed, cells.slice(layout.start), numbers.slice(layout.start))
            table = table_under(top, layout, pl.DataFrame(body), decimal, limits)
            note = f"Read sheet {quoted(name)}, of {listed([text_of(each) for each in names])}."
            yield replace(table, notes=(note, *table.notes)) if len(names) > 1 else table


def _numbers(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The cells that the sheet stores as numbers. Loaded as text, 6.674e-11 would come out as 0."""
    floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    # Text such as "1.200" loads as a float too, but only a true number loads as a boolean.
    truths = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    return pl.DataFrame(a.set(b.is_null(), None) for a, b in zip(floats, truths, strict=True))


def _top_rows(cells: pl.DataFrame) -> int:
    return min(TOP_ROWS, 100_000 // cells.width + 20)


def _merged(text: pl.Series, numbers: pl.Series) -> pl.Series:
    exact = numbers.cast(pl.String).str.strip_suffix(".0")
    text = text.str.replace_all("\0", "", literal=True).str.strip_chars()
    return exact.zip_with(numbers.is_finite().fill_null(False), text)


def _typed(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    if numbers.null_count() == cells.null_count():
        return numbers
    # Among text, the number 1.234 is written 1.2340, which no one takes for a thousand.
    return cells.str.replace(r"^(-?[1-9]\d*\.\d{3})$", "${1}0").zip_with(
        numbers.is_not_null(), cells
    )
