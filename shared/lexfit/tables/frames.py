"""Tables from columns that are already in memory."""

import io
import numbers
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from lexfit.errors import InputError
from lexfit.tables.columns import Values, assemble
from lexfit.tables.limits import DEFAULT_LIMITS, Limits
from lexfit.tables.names import distinct, text_of, unnamed
from lexfit.tables.spelling import Mark
from lexfit.tables.table import Table
from lexfit.wording import counted, quoted

_NUMERIC = (numbers.Real, Decimal, np.bool_, type(None))


def table_of(
    columns: Any, *, decimal: Mark | None = None, limits: Limits = DEFAULT_LIMITS
) -> Table:
    """The table in a mapping of names to values, or in a pandas or Polars frame."""
    return table_of_pairs(_pairs(columns), "columns", decimal, limits)


def parquet_of(columns: Any) -> bytes:
    """A file that reads as the same table."""
    named = _named(_pairs(columns))
    _common_length(named, "columns")
    file = io.BytesIO()
    names, values = distinct([name for name, _ in named]), (_values(each) for _, each in named)
    pl.DataFrame(dict(zip(names, values, strict=True))).write_parquet(file)
    return file.getvalue()


def table_of_pairs(
    pairs: Iterable[tuple[Any, Any]], field: str, decimal: Mark | None, limits: Limits
) -> Table:
    """The table with these labels and values. Its errors are those of `field`."""
    named = _named(pairs)
    rows = _common_length(named, field)
    limits.check_shape(rows, len(named), field)
    values = [_values(each) for _, each in named]
    return assemble([name for name, _ in named], values, np.arange(1, rows + 1), decimal)


def _pairs(columns: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(columns, pl.DataFrame):
        columns = columns.to_dict()
    if not hasattr(columns, "items"):
        raise InputError("columns", "give a data frame, or a mapping of names to lists of values")
    return list(columns.items())


def _named(pairs: Iterable[tuple[Any, Any]]) -> list[tuple[str, Any]]:
    return [(text_of(label) or unnamed(i), values) for i, (label, values) in enumerate(pairs)]


def _common_length(named: list[tuple[str, Any]], field: str) -> int:
    for name, values in named:
        is_list = isinstance(values, Collection) and not isinstance(values, str | bytes | Mapping)
        if not is_list or getattr(values, "ndim", 1) != 1:
            raise InputError(field, f"column {quoted(name)} is not a list of values")
        if len(values) != len(named[0][1]):
            raise InputError(
                field,
                f"column {quoted(name)} has {counted(len(values), 'value')}, "
                f"but {quoted(named[0][0])} has {len(named[0][1]):,}",
            )
    if not named or not len(named[0][1]):
        raise InputError(field, "there are no rows of data")
    return len(named[0][1])


def _values(values: Any) -> Values:
    if isinstance(values, pl.Series):
        if values.dtype.is_numeric() or values.dtype == pl.Boolean:
            return values.cast(pl.Float64).to_numpy(writable=True).copy()
        if values.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Date, pl.Datetime):
            return values.cast(pl.String).str.replace_all("\0", "", literal=True)
    elif isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    elif hasattr(values, "dtype") and (array := np.asarray(values)).dtype.kind in "biuf":
        return array.astype(np.float64)
    cells = list(values)
    kinds = set(map(type, cells))
    if np.timedelta64 not in kinds and all(issubclass(kind, _NUMERIC) for kind in kinds):
        return np.array([_number(cell) for cell in cells])
    return pl.Series([None if cell is None else text_of(cell) for cell in cells], dtype=pl.String)


def _number(cell: Any) -> float:
    try:
        return np.nan if cell is None else float(cell)
    except OverflowError:  # An integer past float64's range counts as infinite.
        return np.nan
