"""Runs as one flat table: CSV for spreadsheets, or a data frame."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, get_args

from lexfit.experiments.schemas import Run

if TYPE_CHECKING:
    import polars

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def csv_of(pages: Iterable[Sequence[Run]]) -> Iterator[bytes]:
    """The file, a page at a time. Its byte order mark tells Excel that it is UTF-8."""
    yield _line(Run.model_fields).encode("utf-8-sig")
    for runs in pages:
        yield "".join(_line(_row(run).values()) for run in runs).encode()


def frame_of(runs: Iterable[Run]) -> polars.DataFrame:
    import polars

    # Stated, so that a column has its type even when it has no values.
    schema: dict[str, Any] = {}
    for name, field in Run.model_fields.items():
        kind = (get_args(field.annotation) or [field.annotation])[0]
        schema[name] = kind if kind in (int, float, bool) else str
    frame = polars.DataFrame([_row(run) for run in runs], schema)
    return frame.with_columns(polars.col("finished_at").str.to_datetime("%+", time_zone="UTC"))


def _row(run: Run) -> dict[str, Any]:
    settings = None if run.settings is None else json.dumps(run.settings)
    return run.model_dump(mode="json") | {"settings": settings}


def _line(values: Iterable[object]) -> str:
    return ",".join(map(_field, values)) + "\r\n"


def _field(value: object) -> str:
    """All text is quoted, or a spreadsheet that splits at semicolons would find cells inside it.

    Python 3.11's `csv` would then quote None too, which makes Polars read its column as text.
    """
    if not isinstance(value, str):
        return "" if value is None else str(value)
    inert = f"'{value}" if value.lstrip().startswith(_STARTS_A_FORMULA) else value
    return '"{}"'.format(inert.replace('"', '""'))
