"""Files in, numeric columns out.

`read_table` and `table_of` give a `Table`; `select` picks from it the `Data` that a search sees.
Only parsing text or a file runs Polars, whose threads do not survive a fork.
"""

from lexfit.tables.frames import table_of
from lexfit.tables.inputs import Input, input_columns
from lexfit.tables.limits import Limits
from lexfit.tables.reading import read_table
from lexfit.tables.selection import Selection, select
from lexfit.tables.table import Column, Table

__all__ = [
    "Column",
    "Input",
    "Limits",
    "Selection",
    "Table",
    "input_columns",
    "read_table",
    "select",
    "table_of",
]
