"""Column types and expressions that mean the same on PostgreSQL and SQLite."""

import secrets
import time
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from sqlalchemy import (
    ColumnElement,
    DateTime,
    Dialect,
    Double,
    Text,
    TypeDecorator,
    literal,
    literal_column,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from lexfit.schemas import finite


def new_id() -> UUID:
    """A version 7 UUID. These sort by time, so an id also serves as a cursor and a queue order."""
    milliseconds, rest = divmod(time.time_ns(), 10**6)
    when = milliseconds << 16 | 7 << 12 | rest * 4096 // 10**6
    return UUID(int=when << 64 | 2 << 62 | secrets.randbits(62))


def storable(text: str) -> str:
    """PostgreSQL rejects NUL and lone surrogates, so they are stored as escapes."""
    return text.replace("\0", r"\x00").encode(errors="backslashreplace").decode()


def written(state: StrEnum) -> ColumnElement[Any]:
    """A state in a statement's text. As a parameter it would have each run planned anew."""
    return literal_column(f"'{state.value}'")


class Number(TypeDecorator[float]):
    """A float, or NULL if it is not finite: SQL's aggregates and JSON both cope with that."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: float | None, dialect: Dialect) -> float | None:
        return finite(value)


class Words(TypeDecorator[str]):
    """Text to show, whatever characters it has."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and storable(value)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Clock(FunctionElement[datetime]):
    """The database's time, this many seconds from now. Workers' own clocks may disagree."""

    type = Moment()
    inherit_cache = True

    def __init__(self, seconds: float | ColumnElement[Any] = 0.0) -> None:
        if isinstance(seconds, ColumnElement):
            super().__init__(seconds)
        else:
            super().__init__(literal(float(seconds), Double) if seconds else literal_column("0"))


@compiles(Clock, "postgresql")
def _postgresql_clock(clock: Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"(statement_timestamp() + make_interval(secs => {seconds}))"


@compiles(Clock, "sqlite")
def _sqlite_clock(clock: Clock, compiler: SQLCompiler, **options: Any) -> str:
    seconds = compiler.process(clock.clauses, **options)
    return f"strftime('%Y-%m-%d %H:%M:%f000', 'now', ({seconds}) || ' seconds')"


class InLine(FunctionElement[Any]):
    """A condition that holds once the transactions ahead in the line for this id have ended.

    PostgreSQL wakes all who wait for a row at each commit, but only the next of those in a line.
    """

    inherit_cache = True


@compiles(InLine, "postgresql")
def _postgresql_line(line: InLine, compiler: SQLCompiler, **options: Any) -> str:
    key = f"uuid_hash_extended({compiler.process(line.clauses, **options)}, 0)"
    return f"(pg_advisory_xact_lock({key}) IS NOT NULL)"


@compiles(InLine, "sqlite")
def _sqlite_line(line: InLine, compiler: SQLCompiler, **options: Any) -> str:
    return "1"
