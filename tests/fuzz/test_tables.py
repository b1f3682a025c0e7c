"""Any bytes give a table that can be stored and searched, or an InputError."""

import random
from contextlib import suppress

from lexfit.errors import InputError
from lexfit.tables import Table, delimited, read_table, select
from tests.fuzz.effort import EFFORT, SEED
from tests.tables.test_files import NAMES, ROWS, SAVED, workbook
from tests.tables.test_limits import FORMATS, rewritten

PIECES = [
    *(bytes([byte]) for byte in b',;\t \n\r"#.-e019[]{}:%\0\xff'),
    *(text.encode() for text in ["NA", "1e999", "Total", "−", "\\ud800", "null", "٣", "\x85"]),
]


def damaged(raw, rng):
    raw = bytearray(raw)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at = rng.randrange(len(raw) + 1)
        piece = rng.choice([*PIECES, b"", rng.randbytes(1), raw[rng.randrange(len(raw) + 1) : at]])
        raw[at : at + rng.choice([0, 1, len(piece), 8])] = piece
    return bytes(raw)


def noise(rng):
    kind = rng.random()
    if kind < 0.15:
        return b"".join(rng.choices(PIECES, k=rng.randrange(40)))
    if kind < 0.2:
        return rewritten(
            workbook([NAMES, *ROWS]), lambda xml: damaged(xml, rng) if b"<row" in xml else xml
        )
    sample = SAVED[rng.choice([*SAVED, *FORMATS])]
    return damaged(sample.encode() if isinstance(sample, str) else sample, rng)


def test_any_bytes_give_a_table_or_an_input_error():
    rng, tables, tries = random.Random(SEED), 0, 300 * EFFORT
    for _ in range(tries):
        with suppress(InputError):
            table = Table.from_chunks(read_table(noise(rng)).to_chunks())
            tables += 1
            assert all(name and "\0" not in name for name in table.by_name)
            assert len(table.by_name) == len(table.columns)
            assert all(len(cells.words()) in (0, table.rows) for cells in table.cells)
            assert select(table, table.columns[-1].name).data.rows <= table.rows
    assert 0 < tables < tries


def test_decimal_commas_read_in_bulk_as_they_do_cell_by_cell(monkeypatch):
    usual = ["1,5", "-0,25", "7", "2.5", "01.02.2024", "a.b", "", "1,234", "1.234"]
    rare = [*usual, "1.234,5", "1.234.567", "1.234 kg", "1e3", "1,5e3", "NA", "x", '"3.5"']
    rng, in_bulk, tries = random.Random(SEED), 0, 15 * EFFORT
    for _ in range(tries):
        row = ["1,5", *rng.choices(usual, k=2)]
        rows = [["a", "b", "c"], *[row] * 700, *([*row] for _ in range(2))]
        for _ in range(rng.randrange(3)):
            rows[-rng.randint(1, 2)][rng.randrange(3)] = rng.choice(rare)
        text = "\n".join(map(";".join, rows)).encode()
        quick = read_table(text)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_comma_columns", lambda _: {})
            careful = read_table(text)
        in_bulk += "Read decimal commas." in quick.notes
        assert quick.columns == careful.columns, rows[-3:]
    assert 0.2 * tries < in_bulk < tries
