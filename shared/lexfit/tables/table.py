"""A table as it was read, and its stored form."""

import hashlib
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Literal, Self

import msgspec
import numpy as np

from lexfit.arrays import Bools, Floats, Ints

Kind = Literal["number", "text", "date", "empty"]


@dataclass(frozen=True)
class Column:
    """How one column was read."""

    name: str
    kind: Kind
    unit: str | None = None
    missing: int = 0  # cells with no value
    minimum: float | None = None
    maximum: float | None = None
    examples: tuple[str, ...] = ()  # the first few values of a text or date column
    fault: str | None = None  # why a column of numbers cannot be used, naming the row


@dataclass(frozen=True, eq=False)
class Cells:
    """One column's values. A column of numbers with a stray word has both forms."""

    numbers: Floats | None = None  # (rows,), finite or NaN
    text: str | None = None  # joined by NUL, as a million small strings are slow to make

    def words(self, rows: Bools | None = None) -> list[str]:
        """The text in these rows, or in all of them. It is empty where it is missing."""
        words = [] if self.text is None else self.text.split("\0")
        return words if rows is None else list(compress(words, rows.tolist()))


class _Stored(msgspec.Struct):
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    row_steps: bytes
    numbers: list[bytes | None]
    texts: list[str | None]


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length. `notes` says what reading skipped or converted."""

    columns: tuple[Column, ...]
    cells: tuple[Cells, ...] = field(repr=False)  # one for each column
    row_numbers: Ints = field(repr=False)  # (rows,): where each row stands in its file, from 1
    notes: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def by_name(self) -> dict[str, tuple[Column, Cells]]:
        return {c.name: (c, cells) for c, cells in zip(self.columns, self.cells, strict=True)}

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the values and of how they were read, in hexadecimal."""
        return hashlib.sha256(self._packed()).hexdigest()

    def to_bytes(self) -> bytes:
        """The whole table, compressed column by column."""
        return zlib.compress(self._packed(), level=1)

    @classmethod
    def from_bytes(cls, raw: bytes) -> Self:
        """The table that `to_bytes` wrote."""
        stored = msgspec.msgpack.decode(zlib.decompress(raw), type=_Stored)
        cells = tuple(
            Cells(None if planes is None else _from_planes(planes), text)
            for planes, text in zip(stored.numbers, stored.texts, strict=True)
        )
        row_numbers = np.frombuffer(stored.row_steps, "<i8").cumsum()
        return cls(stored.columns, cells, row_numbers, stored.notes)

    def _packed(self) -> bytes:
        steps = np.diff(self.row_numbers, prepend=0).astype("<i8").tobytes()
        numbers = [None if c.numbers is None else _to_planes(c.numbers) for c in self.cells]
        texts = [c.text for c in self.cells]
        return msgspec.msgpack.encode(_Stored(self.columns, self.notes, steps, numbers, texts))


def _to_planes(numbers: Floats) -> bytes:
    """Every number's first byte, then every second byte, and so on: exponents compress well."""
    return np.ascontiguousarray(numbers, "<f8").view(np.uint8).reshape(-1, 8).T.tobytes()


def _from_planes(planes: bytes) -> Floats:
    return np.frombuffer(planes, np.uint8).reshape(8, -1).T.copy().view("<f8").ravel()
