"""From the rows under a header to a table: without blank rows, comments, totals and footnotes."""

import numpy as np
import polars as pl

from lexfit.arrays import Bools
from lexfit.errors import InputError
from lexfit.tables.columns import Values, assemble
from lexfit.tables.layout import Layout, Row, is_number
from lexfit.tables.limits import Limits
from lexfit.tables.names import unnamed
from lexfit.tables.spelling import COMMENT, MISSING, SUMMARY, Mark
from lexfit.tables.table import Table
from lexfit.wording import counted, quoted

_FOOT_ROWS = 30


def table_under(
    top: list[Row], layout: Layout, body: pl.DataFrame, decimal: Mark | None, limits: Limits
) -> Table:
    """`body` holds the rows from `layout.start` on, as text or as numbers."""
    notes = _notes_on_top(top, layout)
    body = body.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    kept = ~_where(body, pl.all_horizontal(pl.all().is_null()))
    for noun, find in [("comment", _comments), ("repeated header", _headers)]:
        if (found := kept & find(body, layout)).any():
            first = layout.start + 1 + int(found.argmax())
            notes.append(f"Skipped {counted(int(found.sum()), noun + ' row')}, from row {first}.")
            kept &= ~found
    kept &= ~_foot(body, layout, kept, notes)
    if not kept.any():
        raise InputError("file", "it has a header but no rows of data")
    if not kept.all():
        body = body.filter(kept)

    names = [*layout.names, *[""] * body.width]
    units = [*layout.units, *[""] * body.width]
    used = [i for i, each in enumerate(body) if names[i] or each.null_count() < body.height]
    limits.check_shape(body.height, len(used))
    if layout.header is None:
        labels = [f"x{i}" for i in range(len(used))]
    else:
        labels = [" ".join(names[i].split()) or unnamed(place) for place, i in enumerate(used)]
    values = [_values(body.to_series(i)) for i in used]
    row_numbers = np.flatnonzero(kept) + layout.start + 1
    return assemble(
        labels, values, row_numbers, decimal, units=[units[i] for i in used], notes=notes
    )


def _values(column: pl.Series) -> Values:
    return column if column.dtype == pl.String else column.to_numpy()


def _notes_on_top(top: list[Row], layout: Layout) -> list[str]:
    notes = []
    above = top[: layout.start if layout.header is None else layout.header]
    if skipped := sum(map(any, above)):
        notes.append(f"Skipped {counted(skipped, 'row')} above the table.")
    if layout.header is None:
        notes.append("Found no header, so the columns are named x0, x1 and so on.")
    elif layout.units:
        notes.append(f"Read row {layout.header + 2} as units.")
    return notes


def _where(body: pl.DataFrame, condition: pl.Expr) -> Bools:
    return body.select(condition.fill_null(False)).to_series().to_numpy()


def _comments(body: pl.DataFrame, layout: Layout) -> Bools:
    """Rows that start with a comment sign, unless that begins a label, as in `#4,1.5,2.5`."""
    if body.dtypes[0] != pl.String:
        return np.zeros(body.height, bool)
    marked = pl.nth(0).str.contains(COMMENT) & ~pl.nth(0).str.contains(MISSING)
    numeric = [i for i in layout.numeric if i < body.width]
    if numeric and numeric[0] > 0 and _where(body, marked).any():
        cells = pl.nth(numeric).cast(pl.String)
        marked &= ~pl.any_horizontal(cells.str.contains(r"^[-+.,]*\d").fill_null(False))
    return _where(body, marked)


def _headers(body: pl.DataFrame, layout: Layout) -> Bools:
    """The header again, as where files were joined."""
    named = [(i, name) for i, name in enumerate(layout.names[: body.width]) if name]
    if not named or not layout.numeric or any(body.dtypes[i] != pl.String for i, _ in named):
        return np.zeros(body.height, bool)
    if all(is_number(name) for _, name in named):
        return np.zeros(body.height, bool)
    return _where(body, pl.all_horizontal(pl.nth(i) == name for i, name in named))


def _foot(body: pl.DataFrame, layout: Layout, kept: Bools, notes: list[str]) -> Bools:
    """The totals and footnotes that end the table."""
    foot = np.zeros(body.height, bool)
    for index in np.flatnonzero(kept)[:0:-1][:_FOOT_ROWS].tolist():
        cells = {i: str(cell) for i, cell in enumerate(body.row(index)) if cell is not None}
        if not (_is_footnote(cells, layout) or _is_summary(body, index, cells)):
            break
        foot[index] = True
        text = quoted(next(iter(cells.values())))
        notes.append(f"Skipped row {layout.start + 1 + index}, {text}, below the table.")
    return foot


def _is_footnote(cells: dict[int, str], layout: Layout) -> bool:
    """Words at the left edge, which stop short of the last column of numbers."""
    texts = pl.Series(list(cells.values()))
    if not layout.numeric or max(cells) >= layout.numeric[-1]:
        return False
    return not any(map(is_number, texts)) and not texts.str.contains(MISSING).all()


def _is_summary(body: pl.DataFrame, index: int, cells: dict[int, str]) -> bool:
    """A row labelled Total or Mean, in a column where that is not one level among others."""
    for i, cell in cells.items():
        if body.dtypes[i] == pl.String and not is_number(cell):
            is_label = pl.Series([cell]).str.contains(SUMMARY).item()
            return bool(is_label and not (body.to_series(i).head(index) == cell).any())
    return False
