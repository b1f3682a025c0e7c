"""Tables from columns that are already in memory."""

from typing import Any

import numpy as np

from lexfit.errors import InputError
from lexfit.tables.names import distinct, text_of
from lexfit.tables.table import Cells, Column, Table


def table_of(columns: Any) -> Table:
    """The table in a mapping of names to values, or in a pandas or Polars frame."""
    pairs = list((columns if hasattr(columns, "items") else columns.to_dict()).items())
    lengths = {len(values) for _, values in pairs}
    if len(lengths) != 1 or lengths == {0}:
        raise InputError("columns", "the columns must have the same number of rows, at least 1")
    names = distinct([text_of(label) for label, _ in pairs])
    read = [_column(name, values) for name, (_, values) in zip(names, pairs, strict=True)]
    described, cells = zip(*read, strict=True)
    return Table(described, cells, np.arange(1, lengths.pop() + 1))


def _column(name: str, values: Any) -> tuple[Column, Cells]:
    try:
        numbers = np.array(values, np.float64)
    except (TypeError, ValueError):
        words = ["" if value is None else text_of(value) for value in values]
        return Column(name, "text", missing=words.count("")), Cells(text="\0".join(words))
    numbers[np.isinf(numbers)] = np.nan
    return Column(name, "number", missing=int(np.isnan(numbers).sum())), Cells(numbers)
