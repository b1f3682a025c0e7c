"""How large a table may be."""

from dataclasses import dataclass
from gzip import GzipFile
from typing import IO

from lexfit.errors import InputError


@dataclass(frozen=True)
class Limits:
    """Each is checked before the memory that it guards is taken."""

    size: int = 600_000_000  # bytes of the file
    unpacked_size: int = 1_000_000_000  # bytes after decompression
    rows: int = 10_000_000
    columns: int = 2_000
    cells: int = 250_000_000  # rows times columns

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

    def drain(self, stream: IO[bytes] | GzipFile, size: int = 0) -> int:
        """Add what a stream unpacks to onto `size`, keeping none of it: declared sizes may lie."""
        while chunk := stream.read(1 << 20):
            size += len(chunk)
            self.check_unpacked(size)
        return size


DEFAULT_LIMITS = Limits()
