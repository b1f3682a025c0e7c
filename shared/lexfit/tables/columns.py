"""Deciding what each column holds: numbers, text or dates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lexfit.arrays import Floats, Ints
from lexfit.errors import InputError
from lexfit.tables.limits import LONGEST_NAME
from lexfit.tables.names import distinct
from lexfit.tables.numerals import Numerals
from lexfit.tables.spelling import DATE, MISSING, MISSING_WORDS, NUMBER_LIKE, Mark
from lexfit.tables.table import Cells, Column, Table
from lexfit.wording import counted, listed, quoted

Values = Floats | pl.Series  # numbers that the source already knew for numbers, or text

_TRUTHS = {"true": "1", "false": "0"}
_SAMPLE = 2_000  # cells, spread over the column, that decide its kind


def assemble(
    names: Sequence[str],
    values: Sequence[Values],
    row_numbers: Ints,
    decimal: Mark | None,
    *,
    units: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Table:
    """The table with these columns. Numbers alone never reach Polars."""
    if len(longest := max(names, key=len, default="")) > LONGEST_NAME:
        cause = f"the name {quoted(longest)} is longer than {LONGEST_NAME:,} characters"
        raise InputError("columns", cause)
    unique = distinct(names)
    notes = list(notes)
    if renamed := [new for new, old in zip(unique, names, strict=True) if new != old]:
        notes.append(f"Renamed {counted(len(renamed), 'repeated column')}: {listed(renamed)}.")
    given = {name: _trimmed(each) for name, each in zip(unique, values, strict=True)}
    numerals = {
        name: Numerals(each)
        for name, each in given.items()
        if isinstance(each, pl.Series) and _is_numeric(each)
    }
    if decimal is None and all(each.is_plain for each in numerals.values()):
        given |= {name: each.plain.to_numpy() for name, each in numerals.items()}

    columns, cells = [], []
    for (name, each), unit in zip(given.items(), units or [""] * len(given), strict=True):
        if isinstance(each, np.ndarray):
            column, held = _numbers(name, each)
        elif name in numerals:
            column, held = _spelled(name, each, numerals, decimal, row_numbers, notes)
        else:
            column, held = _text(name, each)
        columns.append(replace(column, unit=column.unit or unit or None))
        cells.append(held)
    return Table(tuple(columns), tuple(cells), row_numbers, tuple(notes))


def _trimmed(values: Values) -> Values:
    """Text without padding and with null for nothing. True and false are 1 and 0."""
    if isinstance(values, np.ndarray):
        return values
    words = values.str.strip_chars().replace("", None)
    if (sample := _sample(words)).len() and sample.str.to_lowercase().is_in([*_TRUTHS]).all():
        return words.str.to_lowercase().replace(_TRUTHS)
    return words


def _sample(words: pl.Series) -> pl.Series:
    """Some of the values, without gaps. A sparse column is searched whole."""
    for some in (words.gather_every(len(words) // _SAMPLE + 1), words):
        if len(values := some.filter(~some.str.contains(MISSING))):
            break
    return values


def _is_numeric(words: pl.Series) -> bool:
    """Whether numbers fill half of the column, or outnumber its different words."""
    sample = _sample(words)
    if (numerals := Numerals(sample)).is_plain:  # Alone, "None" and "Na" are words.
        return len(sample) > 0 or words.is_in(MISSING_WORDS).all()
    like = numerals.text.str.contains(NUMBER_LIKE).fill_null(False)
    numbers, others = sample.filter(like), sample.filter(~like)
    return len(numbers) >= len(others) or numbers.n_unique() > others.n_unique()


def _numbers(name: str, values: Floats) -> tuple[Column, Cells]:
    finite = np.isfinite(values)
    missing = len(values) - int(np.count_nonzero(finite))
    if missing:
        values = np.where(finite, values, np.nan)
    if missing == len(values):
        return Column(name, "empty", missing=missing), Cells(values)
    least, greatest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return Column(name, "number", None, missing, least, greatest), Cells(values)


def _spelled(
    name: str,
    words: pl.Series,
    file: dict[str, Numerals],
    decimal: Mark | None,
    row_numbers: Ints,
    notes: list[str],
) -> tuple[Column, Cells]:
    """A column of numbers written as text. A cell that cannot be read becomes its fault."""
    numerals = file[name]
    numbers, ambiguous = numerals.read(decimal, file.values())
    column, cells = _numbers(name, numbers.to_numpy())
    unread = numbers.is_null() & numerals.text.is_not_null()
    if not unread.any():
        if column.kind == "number" and (how := _conversion(numerals, numbers)):
            notes.append(f"Read column {quoted(name)} {how}.")
        return replace(column, unit=None if numerals.unit == "%" else numerals.unit), cells
    row, count = int(unread.arg_true()[0]), int(unread.sum())
    cause = "which is not a number"
    if ambiguous[row]:
        cause = (
            "which is ambiguous: it may have a decimal mark or a thousands separator "
            "(save it without thousands separators, or say which the decimal mark is)"
        )
    elif pl.Series([words[row]]).str.contains(r"^[+-]?\d*[.,]\d+$").item():
        cause = "whose decimal mark is not that of the other numbers"
    others = f", and {counted(count - 1, 'more cell')} cannot be read" if count > 1 else ""
    fault = (
        f"row {row_numbers[row]}, column {quoted(name)} has {quoted(words[row])}, {cause}{others}."
    )
    column = replace(column, kind="number", missing=column.missing - count, fault=fault)
    return column, Cells(cells.numbers, _joined(words))


def _conversion(numerals: Numerals, numbers: pl.Series) -> str | None:
    if numerals.unit == "%":
        return "as fractions: 50% is 0.5"
    if numerals.unit:
        return f"without the unit {quoted(numerals.unit)}"
    changed = numbers.is_not_null() & numbers.ne_missing(numerals.plain)
    if changed.any():
        row = int(changed.arg_true()[0])
        return f"with {quoted(numerals.text[row])} as {numbers[row]:.15g}, and so on"
    return None


def _text(name: str, words: pl.Series) -> tuple[Column, Cells]:
    words = words.set(words.is_in(MISSING_WORDS).fill_null(False), None)
    sample = _sample(words)
    is_date = 2 * sample.str.contains(DATE).sum() > len(sample)
    examples = tuple(sample.unique(maintain_order=True).head(5).str.slice(0, 60))
    column = Column(
        name, "date" if is_date else "text", None, words.null_count(), examples=examples
    )
    return column, Cells(text=_joined(words))


def _joined(words: pl.Series) -> str:
    return str(words.fill_null("").str.join("\0").item())
