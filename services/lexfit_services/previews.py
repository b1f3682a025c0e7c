"""A few of a large table's rows, stored beside it, so that no page has to read all of it."""

import numpy as np

from lexfit.tables import Table
from lexfit.tables.table import Cells

PREVIEW_ROWS = 1000


def preview_of(table: Table) -> bytes | None:
    """Random rows, in the table's order and its stored form. A small table needs no preview."""
    if table.rows <= PREVIEW_ROWS:
        return None
    kept = np.zeros(table.rows, bool)
    kept[np.random.default_rng(0).choice(table.rows, PREVIEW_ROWS, replace=False)] = True
    cells = tuple(
        Cells(
            None if column.numbers is None else column.numbers[kept],
            None if column.text is None else "\0".join(column.words(kept)),
        )
        for column in table.cells
    )
    return b"".join(Table(table.columns, cells, table.row_numbers[kept]).to_chunks())
