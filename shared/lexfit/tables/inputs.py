"""A formula's inputs, and their values in a table."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lexfit.arrays import Floats
from lexfit.errors import InputError
from lexfit.tables.names import match
from lexfit.tables.table import Cells, Table
from lexfit.wording import quoted


@dataclass(frozen=True)
class Input:
    """A column of numbers, or the indicator that is 1 where a text column equals `level`."""

    name: str
    column: str
    level: str | None = None
    levels: tuple[str, ...] = ()  # all that the column held in training; any other gives NaN


def input_columns(table: Table, inputs: Iterable[Input]) -> dict[str, Floats]:
    """Each input's value in every row, NaN where it is missing. Columns are matched by name.

    A column of numbers is the table's own array, and must not be changed.
    """
    inputs = tuple(inputs)
    wanted = {each.column for each in inputs}
    values = {}
    for each in inputs:
        # A table that lacks `t` must not lend it `T` when that is an input too.
        names = [name for name in table.by_name if name == each.column or name not in wanted]
        name = match(each.column, names, "inputs")
        if each.level is None:
            values[each.name] = numbers_of(table, name, "inputs")
        else:
            values[each.name] = _indicator(table.by_name[name][1], each.level, each.levels)
    return values


def numbers_of(table: Table, name: str, field: str, remedy: str = "") -> Floats:
    """A column that has to hold numbers."""
    column, cells = table.by_name[name]
    if column.fault:
        raise InputError(field, column.fault + remedy)
    if cells.numbers is None:
        row, word = next((row, word) for row, word in enumerate(cells.words()) if word)
        raise InputError(
            field,
            f"column {quoted(name)} holds {'dates' if column.kind == 'date' else 'text'}, "
            f"not numbers: row {table.row_numbers[row]} has {quoted(word)}",
        )
    return cells.numbers


def level_key(word: str) -> str:
    """What the spellings of one level share. Case tells short codes apart, as in Co and CO."""
    key = " ".join(unicodedata.normalize("NFKC", word).split())
    key = key.rstrip(".") or key
    return key.casefold() if len(key) > 2 or key.casefold() in ("no", "on") else key


def _indicator(cells: Cells, level: str, levels: Iterable[str]) -> Floats:
    outcomes = dict.fromkeys(map(level_key, levels), 0.0)
    otherwise = np.nan if outcomes else 0.0
    outcomes |= {level_key(level): 1.0, "": np.nan}
    if cells.text is None and cells.numbers is not None:  # Only levels such as "2" occur here.
        words = ["" if np.isnan(value) else f"{value:.15g}" for value in cells.numbers]
    else:
        words = cells.words()
    found = {word: outcomes.get(level_key(word), otherwise) for word in set(words)}
    return np.array([found[word] for word in words])
