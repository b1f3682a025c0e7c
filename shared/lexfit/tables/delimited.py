"""Text whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from operator import length_hint

import numpy as np
import polars as pl

from lexfit.errors import InputError
from lexfit.tables.body import table_under
from lexfit.tables.layout import TOP_ROWS, Layout, Row, extent, find_layout, is_comment, is_number
from lexfit.tables.limits import LONGEST_LINE, Limits
from lexfit.tables.spelling import MISSING_WORDS, NUMBER, Mark
from lexfit.tables.table import Table

_TOP_BYTES = 1 << 20
_TOP_NUMBERS = 600  # enough to know the table's shape

# Aligned text is split at any space, or only at wider gaps. `T (K)` is one name either way.
_ALIGNED = {
    " ": re.compile(r'"[^"]*"|[^\s(\[]\S*(?<![#%]) [(\[][^\s\d][^()\[\]]{0,20}[)\]]|\S+'),
    "  ": re.compile(r"\S+(?: \S+)*"),
}
_GROUPED = r"(?:^|[^\d.])\d{1,3}\.\d{3}(?:$|[^\d.])"
_SEPARATORS = ["\t", ";", ",", "|", *_ALIGNED]

_Numeric = dict[int, pl.DataType]  # the columns that Polars may read straight to numbers, and how


@dataclass(frozen=True)
class _Top:
    """The top of the text, as one separator splits it."""

    separator: str
    rows: list[Row]
    layout: Layout
    skipped: int  # the lines above the data; a row with a quoted line break has several

    @cached_property
    def data(self) -> list[Row]:
        return [row for row in self.rows[self.layout.start :] if any(row) and not is_comment(row)]

    @property
    def merit(self) -> tuple[float, ...]:
        """The right separator gives numbers, a header as wide as the data, and little else."""
        cells = [cell for row in self.data for cell in row if cell]
        share = sum(map(is_number, cells)) / max(len(cells), 1)
        width, names = self.layout.width, len(self.layout.names)
        aligned = self.separator in _ALIGNED
        fits = width > 1 and (names == width if aligned else names >= width)
        return share > 0, fits, fits and not aligned, share, width > 1


def read_delimited(text: bytes, decimal: Mark | None, limits: Limits) -> Table:
    """Read UTF-8 text whose lines end in a line feed."""
    start = text[:_TOP_BYTES].decode(errors="ignore")
    lines = io.StringIO(start).readlines()
    if len(text) > _TOP_BYTES and len(lines) > 1:
        lines.pop()
    seen = [each for each in _SEPARATORS if each == "," or each in start]
    tops = [top for separator in seen if (top := _top(lines, separator))]
    if not tops:
        raise InputError("file", "it holds no table")
    top = _with_row_names(max(tops, key=lambda top: top.merit))
    body, notes = _body(text, top, decimal, limits)
    table = table_under(top.rows, top.layout, body, decimal, limits)
    return replace(table, notes=(*table.notes, *notes))


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if pattern := _ALIGNED.get(separator):
        return ([cell.strip('"') for cell in pattern.findall(line)] for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ([cell.strip() for cell in row] for row in rows)


def _top(lines: list[str], separator: str) -> _Top | None:
    rows, unread, numbers = [], iter(lines), 0
    lines_above = [0]
    with suppress(csv.Error):  # An open quote ends the top early, and `_body` names its row.
        for row in islice(_split(unread, separator), TOP_ROWS):
            rows.append(row)
            lines_above.append(len(lines) - length_hint(unread))
            numbers += 0 if is_comment(row) else min(sum(map(is_number, row)), _TOP_NUMBERS // 20)
            if numbers > _TOP_NUMBERS:
                break
    layout = find_layout(rows)
    return None if layout is None else _Top(separator, rows, layout, lines_above[layout.start])


def _with_row_names(top: _Top) -> _Top:
    """R writes no name above its first column, which counts the rows."""
    layout, firsts = top.layout, [row[0] for row in top.data]
    counts = firsts == [str(i + 1) for i in range(len(firsts))] and len(firsts) > 2
    if counts and top.separator != "," and 0 < len(layout.names) == layout.width - 1:
        return replace(top, layout=replace(layout, names=("", *layout.names)))
    return top


def _body(
    text: bytes, top: _Top, decimal: Mark | None, limits: Limits
) -> tuple[pl.DataFrame, list[str]]:
    """The rows from the first of the data on, and notes. Polars parses them, tidied if need be."""
    width = len(top.layout.names) or max([top.layout.width, *map(len, top.data)])
    lines = _count(text, b"\n") + (not text.endswith(b"\n")) - top.skipped
    limits.check_shape(lines, max(extent(top.layout.names), width - 1))
    if lines * width > 10 * len(text) + 10**6:  # Absent cells would still take memory.
        raise InputError("file", f"most of its rows have far fewer than {width:,} cells")

    plain = top.separator not in _ALIGNED and f'{top.separator} "'.encode() not in text[:_TOP_BYTES]
    if plain:
        parse = partial(_parse, text, top.separator, top.skipped, width)
        with suppress(pl.exceptions.PolarsError):
            gaps = [word for word in MISSING_WORDS if word and any(word in row for row in top.data)]
            commas = _comma_columns(top) if decimal != "." else {}
            body = parse(commas or _plain_columns(top, decimal), gaps, decimal_comma=bool(commas))
            # A row of nothing but NA is not a blank row, and only its text can tell them apart.
            has_blank = gaps and body.select(pl.all_horizontal(pl.all().is_null()).any()).item()
            if not (has_blank or (commas and _has_doubtful_points(text, top, body))):
                return _without_open_quotes(body, top), ["Read decimal commas."] * bool(commas)
        with suppress(pl.exceptions.PolarsError):
            return _without_open_quotes(parse({}), top), []
    body = _parse(_tidied(text, top, width), ",", 0, width, {})
    return _without_open_quotes(body, top), []


def _count(text: bytes, byte: bytes, start: int = 0) -> int:
    """In blocks that stay in the cache, several times as fast as `bytes.count`."""
    blocks = np.array_split(np.frombuffer(text, np.uint8)[start:], len(text) // 2**18 + 1)
    return sum(int(np.count_nonzero(block == ord(byte))) for block in blocks)


def _plain_columns(top: _Top, decimal: Mark | None) -> _Numeric:
    """The columns of plain numbers, if no comma is in play."""
    data = top.data
    if decimal == "," or any("," in cell and is_number(cell) for row in data for cell in row):
        return {}
    plain = re.compile("|".join(["[-+0-9.eE]+", *map(re.escape, MISSING_WORDS)]))
    return {
        i: pl.Float64()
        for i in top.layout.numeric
        if all(plain.fullmatch(row[i]) for row in data if i < len(row))
    }


def _comma_columns(top: _Top) -> _Numeric:
    """The same for decimal commas, or nothing if a cell may be ambiguous.

    Each column of numbers must prove its mark, as 1,5 does, or be read as whole numbers, so that
    a comma further down fails the parse. One that proves the point is left as text.
    """
    if top.separator == ",":
        return {}
    types: _Numeric = {}
    for i in top.layout.numeric:
        cells = _cells(top, i)
        if _prove(cells, ",") and not any("." in cell for cell in cells):
            types[i] = pl.Float64()
        elif all(re.fullmatch("-?[0-9]+", cell) for cell in cells):
            types[i] = pl.Int64()
        elif not _prove(cells, "."):
            return {}
    return types if pl.Float64() in types.values() else {}


def _cells(top: _Top, column: int) -> list[str]:
    cells = (row[column] for row in top.data if column < len(row))
    return [cell for cell in cells if cell not in MISSING_WORDS]


def _prove(cells: list[str], mark: Mark) -> bool:
    """Whether one of them is a number with this decimal mark and no other."""
    return any([m for m in NUMBER if re.match(NUMBER[m], cell)] == [mark] for cell in cells)


def _has_doubtful_points(text: bytes, top: _Top, body: pl.DataFrame) -> bool:
    """Among decimal commas: whether a point went into a number, or may set thousands apart."""
    above = sum(map(len, islice(io.BytesIO(text), top.skipped)))
    if text.find(b".", above) < 0:
        return False
    words = body.select(pl.col(pl.String))
    kept = sum(int(column.str.count_matches(".", literal=True).sum()) for column in words)
    unproven = (column for column in words if not _prove(_cells(top, int(column.name)), "."))
    is_grouped = any(column.str.contains(_GROUPED).any() for column in unproven)
    return is_grouped or kept < _count(text, b".", above)


def _parse(
    text: bytes,
    separator: str,
    skipped: int,
    width: int,
    numeric: _Numeric,
    gaps: Sequence[str] = (),
    *,
    decimal_comma: bool = False,
) -> pl.DataFrame:
    if text.startswith((b"x^", b"x\xda")):
        text, skipped = b"\n" + text, skipped + 1  # Polars takes `x^2` for the start of zlib data.
    schema = {str(i): numeric.get(i, pl.String()) for i in range(width)}
    if text.endswith(b'"'):
        text += b"\n"  # Polars panics at a lone quote in the last byte.
    return pl.read_csv(
        text,
        has_header=False,
        separator=separator,
        skip_lines=skipped,
        schema=schema,
        null_values=list(gaps) or None,
        missing_columns="insert",
        raise_if_empty=False,
        decimal_comma=decimal_comma,
    ).cast({pl.Int64: pl.Float64})


def _tidied(text: bytes, top: _Top, width: int) -> bytes:
    """The rows of data as strict CSV, for those that are aligned, ragged or loosely quoted."""
    tidy = io.StringIO()
    writer = csv.writer(tidy, lineterminator="\n")
    rows = _split(_lines(text), top.separator)
    number = top.layout.start
    try:
        for row in islice(rows, top.layout.start, None):
            number += 1
            writer.writerow(row if len(row) == width else _fitted(row, number, top, width))
    except csv.Error as error:
        raise _open_quote(number + 1) from error
    return tidy.getvalue().encode()


def _lines(text: bytes) -> Iterator[str]:
    for number, line in enumerate(io.BytesIO(text), 1):
        if len(line) > LONGEST_LINE:
            raise InputError("file", f"line {number} is longer than {LONGEST_LINE:,} bytes")
        yield line.decode()


def _fitted(row: Row, number: int, top: _Top, width: int) -> Row:
    aligned = top.separator in _ALIGNED
    if extent(row) <= width and not aligned:
        return row[:width]
    if is_comment(row) or not any(map(is_number, row[:2] if aligned else row)):
        return [" ".join(row)]  # a remark, or no cell at all
    cause = f"row {number} has {extent(row)} cells, but the table has {width} columns"
    if aligned:
        cause += "; where spaces set cells apart, quote a name with a space and write NA in a gap"
    elif top.separator == ",":
        cause += "; a cell with a comma in it, such as 1,5 or 1,234, must be in quotes"
    raise InputError("file", cause)


def _without_open_quotes(body: pl.DataFrame, top: _Top) -> pl.DataFrame:
    """Refuse a cell that has swallowed the rows below it."""
    gap = re.escape(top.separator)
    swallowed = rf"\n[^\n]*(?:\d{gap}|{gap}[-+]?\d)|^{gap}[^\n]*\d[^\n]*\n"
    for column in body.select(pl.col(pl.String)):
        if column.str.contains("\n", literal=True).any():
            found = np.flatnonzero(column.str.contains(swallowed).fill_null(False))
            if len(found):
                raise _open_quote(top.layout.start + 1 + int(found[0]))
    return body


def _open_quote(row: int) -> InputError:
    return InputError("file", f'row {row} opens a quote (") and does not close it')
