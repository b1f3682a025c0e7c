"""Input that is too large, damaged or hostile is refused, and forking stays safe."""

import gzip
import io
import json
import re
import struct
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from lexfit.errors import InputError
from lexfit.tables import Limits, read_table, select
from lexfit.tables.workbook import check_workbook
from tests.tables.test_files import SAVED, parquet, read, workbook, zipped

FORMATS = ["clean", "aligned", "gzip", "xlsx", "parquet", "json records", "json columns"]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("limit", "fits"), [("rows", 4), ("columns", 3), ("cells", 12)])
def test_each_limit_holds_in_each_format(form, limit, fits):
    assert read(SAVED[form], limits=Limits(**{limit: fits})).rows == 4
    with pytest.raises(InputError, match=f"has {fits} {limit}, and the limit is {fits - 1}"):
        read(SAVED[form], limits=Limits(**{limit: fits - 1}))


def test_a_large_file_is_refused_and_a_wide_one_is_read():
    with pytest.raises(InputError, match="bytes, and the limit is 10"):
        read(SAVED["clean"], limits=Limits(size=10))
    header = ",".join(f"c{i}" for i in range(1000))
    assert len(read(header + ("\n" + ",".join(["1.5"] * 1000)) * 3).columns) == 1000


def understated(raw):
    """The zip, claiming that its one file has 10 bytes."""
    at = raw.rindex(b"PK\x01\x02") + 24
    return raw[:at] + struct.pack("<I", 10) + raw[at + 4 :]


def rewritten(raw, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "bomb",
    [
        lambda: gzip.compress(b"1,2\n" * 10**6),
        lambda: gzip.compress(b"1,2\n" * 10**4) * 100,
        lambda: zipped(b"1,2\n" * 10**6),
        lambda: understated(zipped(b"1,2\n" * 10**6)),
        lambda: workbook([["a" * 30_000, 1]] * 100),
        lambda: parquet({"a": ["a" * 2 * 10**6]}),
    ],
    ids=["gzip", "gzip members", "zip", "lying zip", "xlsx strings", "parquet page"],
)
def test_a_bomb_is_refused(bomb):
    with pytest.raises(InputError, match="unpacks to more than the limit of 1,000,000 bytes"):
        read_table(bomb(), limits=Limits(unpacked_size=10**6))


def test_a_small_file_cannot_ask_for_a_vast_grid():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ALL1000000"] = 1, 2
    book.save(buffer)
    with pytest.raises(InputError, match="cells, and the limit"):
        read_table(buffer.getvalue())
    with pytest.raises(InputError, match="far fewer than 1,000 cells"):
        read("a," * 999 + "a\n" + "1," * 999 + "1\n" + "\n" * 200_000 + "1\n")
    with pytest.raises(InputError, match="columns, and the limit"):
        read(json.dumps([{str(i): 1} for i in range(50_000)]))
    with pytest.raises(InputError, match="columns, and the limit"):
        read("1," * 200_000)


def test_cells_that_state_no_place_count_too():
    plain = workbook([[1, 2]] * 1200 + [[1] * 50])
    unplaced = rewritten(plain, lambda xml: re.sub(rb' r="\w+"|<dimension[^>]*>', b"", xml))
    with zipfile.ZipFile(io.BytesIO(unplaced)) as archive:
        check_workbook(archive, Limits(rows=201, columns=50))
        with pytest.raises(InputError, match="has 10,050 cells"):
            check_workbook(archive, Limits(cells=10_000))


def test_what_becomes_python_objects_is_counted_first():
    for form in ("json records", "json columns"):
        with pytest.raises(InputError, match="values, and the limit is 10;"):
            read(SAVED[form], limits=Limits(values=10))
    with pytest.raises(InputError, match="has 100 rows"):
        read('{"x": 1}\n' * 100, limits=Limits(rows=99))
    with pytest.raises(InputError, match="longer than 2,000 characters"):
        read("x," + "y" * 2001 + "\n1,2\n3,4\n")
    with pytest.raises(InputError, match="line 2002 is longer"):
        read("x y\n" + "1 2\n" * 2000 + "1 " * 6 * 10**6)
    with pytest.raises(InputError, match="more than 10,000 files"):
        read(b"PK\x03\x04" + b"PK\x01\x02" * 10_001)


def test_indicators_count_as_cells():
    table = read("kind,y\n" + "a,1\nb,2\nc,3\nd,4\n" * 5)
    assert select(table, "y", most_cells=80).data.inputs == 4
    with pytest.raises(InputError, match="have 80 cells, and the limit is 79"):
        select(table, "y", most_cells=79)


def test_a_process_that_only_uses_tables_can_fork_and_then_read():
    script = """
import os, signal, sys
from lexfit.tables import Table, read_table, select, table_of
select(Table.from_chunks([sys.stdin.buffer.read()]), "y")
select(table_of({"x": [1, 2], "y": [3, 5]}), "y")
assert "pandas" not in sys.modules
if os.fork() == 0:
    signal.alarm(30)
    os._exit(read_table(b"x,y\\n" + b"1,2\\n" * 100_000).rows != 100_000)
sys.exit(os.wait()[1] != 0)
"""
    (stored,) = read("kind,y\na,1\nb,2\na,3\nb,4\n").to_chunks()
    subprocess.run([sys.executable, "-c", script], input=stored, check=True)
