"""How large a table may be."""

from dataclasses import dataclass
from gzip import GzipFile
from typing import IO

from lexfit.errors import InputError

LONGEST_NAME = 2_000  # characters, of a column
LONGEST_LINE = 10_000_000  # bytes, where Python splits it
MOST_PARTS = 10_000  # files in a zip or an xlsx


@dataclass(frozen=True)
class Limits:
    """Each is checked before the memory that it guards is taken."""

    size: int = 600_000_000  # bytes of the file
    unpacked_size: int = 1_000_000_000  # bytes after decompression
    rows: int = 10_000_000
    columns: int = 2_000
    cells: int = 250_000_000  # rows times columns
    values: int = 50_000_000  # in JSON, or texts in a workbook: each becomes a Python object

    def check_size(self, size: int) -> None:
        if size > self.size:
            raise InputError("file", f"it has {size:,} bytes, and the limit is {self.size:,}")

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_size:
            cause = f"it unpacks to more than the limit of {self.unpacked_size:,} bytes"
            raise InputError("file", cause)

    def check_shape(self, rows: int, columns: int, field: str = "file") -> None:
        for count, most, noun in [
            (rows, self.rows, "rows"),
            (columns, self.columns, "columns"),
            (rows * columns, self.cells, "cells"),
        ]:
            if count > most:
                raise InputError(field, f"it has {count:,} {noun}, and the limit is {most:,}")

    def check_values(self, count: int, field: str = "file") -> None:
        if count > self.values:
            cause = f"it has about {count:,} values, and the limit is {self.values:,}"
            raise InputError(field, f"{cause}; a table in CSV or Parquet may have more")

    def check_json(self, text: bytes, field: str = "file") -> None:
        """Before it is parsed. A list or an object takes the memory of several numbers."""
        self.check_values(text.count(b",") + 4 * (text.count(b"[") + text.count(b"{")), field)

    def drain(self, stream: IO[bytes] | GzipFile, size: int = 0) -> int:
        """Add what a stream unpacks to onto `size`, keeping none of it: declared sizes may lie."""
        while chunk := stream.read(1 << 20):
            size += len(chunk)
            self.check_unpacked(size)
        return size


DEFAULT_LIMITS = Limits()
