"""From a file's bytes to a table."""

import polars as pl

from lexfit.errors import InputError
from lexfit.tables.frames import table_of
from lexfit.tables.table import Table


def read_table(raw: bytes) -> Table:
    """Read a file, whose format is known from its content."""
    if not raw.strip():
        raise InputError("file", "it is empty")
    try:
        return table_of(pl.read_csv(raw, infer_schema_length=None))
    except pl.exceptions.PolarsError as error:
        raise InputError("file", f"it is not a table: {str(error).splitlines()[0]}") from error
