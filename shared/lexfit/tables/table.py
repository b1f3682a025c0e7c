"""A table as it was read, and its stored form."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from types import SimpleNamespace
from typing import Any, Literal, Self

import msgspec
import numpy as np
import zstandard

from lexfit.arrays import Bools, Floats, Ints

Kind = Literal["number", "text", "date", "empty"]

CHUNK_BYTES = 8 * 2**20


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


class _Head(msgspec.Struct):
    """All of a stored table but its numbers, which follow it column by column."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    row_steps: bytes
    has_numbers: list[bool]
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
        digest = hashlib.sha256(self._head())
        for numbers in self._numbers():
            digest.update(numbers.data)
        return digest.hexdigest()

    def to_chunks(self) -> list[bytes]:
        """The stored form: one compressed stream, made a column at a time and never joined."""
        chunker: Any = zstandard.ZstdCompressor(level=1).chunker(chunk_size=CHUNK_BYTES)
        parts = chain([self._head()], map(_to_planes, self._numbers()))
        return [*chain.from_iterable(map(chunker.compress, parts)), *chunker.finish()]

    @classmethod
    def from_chunks(cls, chunks: Iterable[bytes]) -> Self:
        """The table that `to_chunks` wrote. Each chunk is asked for only when it is needed."""
        unread = iter(chunks)
        source: Any = SimpleNamespace(read=lambda _: next(unread, b""))
        stream = zstandard.ZstdDecompressor().stream_reader(source)
        length = int.from_bytes(stream.read(8), "little")
        head = msgspec.msgpack.decode(stream.read(length), type=_Head)
        row_numbers = np.frombuffer(head.row_steps, "<i8").cumsum()
        cells = tuple(
            Cells(_from_planes(stream.read(8 * len(row_numbers))) if has_numbers else None, text)
            for has_numbers, text in zip(head.has_numbers, head.texts, strict=True)
        )
        return cls(head.columns, cells, row_numbers, head.notes)

    def _head(self) -> bytes:
        steps = np.diff(self.row_numbers, prepend=0).astype("<i8").tobytes()
        has_numbers, texts = (
            [c.numbers is not None for c in self.cells],
            [c.text for c in self.cells],
        )
        head = msgspec.msgpack.encode(_Head(self.columns, self.notes, steps, has_numbers, texts))
        return len(head).to_bytes(8, "little") + head

    def _numbers(self) -> Iterator[Floats]:
        return (np.ascontiguousarray(c.numbers, "<f8") for c in self.cells if c.numbers is not None)


def _to_planes(numbers: Floats) -> bytes:
    """Every number's first byte, then every second byte, and so on: exponents compress well."""
    return np.ascontiguousarray(numbers.view(np.uint8).reshape(-1, 8).T).tobytes()


def _from_planes(planes: bytes) -> Floats:
    return np.stack([*np.frombuffer(planes, np.uint8).reshape(8, -1)], axis=1).view("<f8").ravel()
