"""Parquet files."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from lexfit.tables.frames import table_of_pairs
from lexfit.tables.limits import Limits
from lexfit.tables.spelling import Mark
from lexfit.tables.table import Table
from lexfit.tables.thrift import read_struct
from lexfit.wording import counted, listed

# Field numbers in parquet.thrift, by the structure that has them.
_FILE_ROWS, _FILE_GROUPS = 3, 4
_GROUP_CHUNKS, _GROUP_ROWS = 1, 3
_CHUNK_METADATA = 3
_CHUNK_SIZE, _CHUNK_DATA, _CHUNK_DICTIONARY = 7, 9, 11
_PAGE_UNPACKED, _PAGE_SIZE, _PAGE_VALUES = 2, 3, (5, 7, 8)


def read_parquet(raw: bytes, decimal: Mark | None, limits: Limits) -> Table:
    try:
        _check_sizes(raw, limits)
    except (LookupError, TypeError, OverflowError) as error:
        raise ValueError("its metadata are malformed") from error
    schema = pl.read_parquet_schema(raw)
    unread = [name for name, kind in schema.items() if kind.is_nested() or kind == pl.Binary]
    frame = pl.read_parquet(raw, columns=[name for name in schema if name not in unread])
    words = frame.select(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    limits.check_unpacked(sum(int(each.str.len_bytes().cast(pl.Int64).sum()) for each in words))
    # pandas stores a frame's row labels under this name.
    pairs = [(each.name, each) for each in frame if not each.name.startswith("__index_level_")]
    table = table_of_pairs(pairs, "file", decimal, limits)
    note = f"Skipped {counted(len(unread), 'column')} of lists or bytes: {listed(unread)}."
    return replace(table, notes=(*table.notes, note)) if unread else table


def _check_sizes(raw: bytes, limits: Limits) -> None:
    """Add up the pages' own sizes, which are what decompression allocates."""
    stream = io.BytesIO(raw)
    stream.seek(len(raw) - 8 - int.from_bytes(raw[-8:-4], "little"))
    footer = read_struct(stream)
    groups = footer[_FILE_GROUPS]
    rows = max(footer[_FILE_ROWS], sum(abs(group[_GROUP_ROWS]) for group in groups))
    limits.check_shape(rows, max((len(group[_GROUP_CHUNKS]) for group in groups), default=0))
    chunks = [chunk[_CHUNK_METADATA] for group in groups for chunk in group[_GROUP_CHUNKS]]
    if sum(abs(chunk[_CHUNK_SIZE]) for chunk in chunks) > len(raw):
        raise ValueError("its columns overlap")
    size = values = 0
    for page in (page for chunk in chunks for page in _pages(stream, chunk)):
        size += abs(page[_PAGE_UNPACKED])
        values += sum(abs(page[kind][1]) for kind in _PAGE_VALUES if kind in page)
        limits.check_unpacked(size)
        if values > 2 * limits.cells:  # A value may stand in a dictionary too.
            limits.check_shape(rows, values // max(rows, 1))
            raise ValueError("its pages hold more values than its rows")


def _pages(stream: io.BytesIO, chunk: dict[int, Any]) -> Iterator[dict[int, Any]]:
    end = stream.seek(chunk.get(_CHUNK_DICTIONARY) or chunk[_CHUNK_DATA]) + chunk[_CHUNK_SIZE]
    while stream.tell() < end:
        yield (page := read_struct(stream))
        stream.seek(abs(page[_PAGE_SIZE]), io.SEEK_CUR)
