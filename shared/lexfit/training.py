"""From the arguments of an estimator's `fit` to the numbers that a search sees."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.evidence.typed import typed_tree
from lexfit.tables import Input, Selection, select
from lexfit.tables.frames import table_of_pairs
from lexfit.tables.limits import Limits

_UNLIMITED = Limits(rows=2**62, columns=2**62, cells=2**62)  # The frame is in memory already.


def is_frame(X: object) -> bool:
    return hasattr(X, "columns")


def selection_of(
    X: Any,
    y: Any,
    weights: ArrayLike | None,
    error_bars: ArrayLike | None,
    formulas: Sequence[str],
) -> tuple[Selection, tuple[str, ...]]:
    """The selection, and a frame's names for its columns. A matrix must be finite float64."""
    if weights is not None and error_bars is not None:
        raise InputError("sample_weight", "give weights or error bars, not both")
    field, given = ("sample_weight", weights) if error_bars is None else ("error_bars", error_bars)
    values = None if given is None else _one_for_each_row(given, len(y), field)
    if not is_frame(X):
        return _of_matrix(X, y, values, field), ()

    pairs = list(X.items()) if hasattr(X, "items") else [(each.name, each) for each in X]
    label = getattr(y, "name", None)
    extra = [(label if isinstance(label, str) and label else "y", y)]
    extra += [] if values is None else [(field, values)]
    table = table_of_pairs(pairs + extra, "X", None, _UNLIMITED)
    names = [column.name for column in table.columns]
    selection = select(
        table,
        names[len(pairs)],
        weights=None if weights is None else names[-1],
        error_bars=None if error_bars is None else names[-1],
    )
    for text in formulas:
        typed_tree(text, selection.data.names, names)
    return replace(selection, notes=table.notes + selection.notes), tuple(names[: len(pairs)])


def _one_for_each_row(given: ArrayLike, rows: int, field: str) -> Floats:
    values = np.asarray(given, dtype=np.float64)
    if values.shape not in ((), (rows,)):
        raise InputError(field, f"its shape is {values.shape}, not ({rows},)")
    return np.broadcast_to(values, rows)


def _of_matrix(X: Floats, y: Floats, given: Floats | None, field: str) -> Selection:
    """Every column stays an input, so that the formula takes the same matrix."""
    data = Data.of(X, y)
    if given is not None and field == "error_bars":
        if not ((given >= 1e-150) & (given <= 1e150)).all():
            raise InputError(field, "an error bar must be positive, from 1e-150 to 1e150")
        data = replace(data, weights=(1 / given) ** 2, has_error_bars=True)
    elif given is not None:
        if not ((given >= 0) & (given < np.inf)).all():
            raise InputError(field, "a weight must be finite, and cannot be negative")
        if np.count_nonzero(given) < 2:
            raise InputError(field, "a fit needs at least 2 rows whose weight is not zero")
        data = replace(data, weights=given).take(np.flatnonzero(given))
    return Selection(data, "y", tuple(Input(name, name) for name in data.names), ())
