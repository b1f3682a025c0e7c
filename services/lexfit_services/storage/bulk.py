"""Adding many rows at once. Row by row, a report would cost PostgreSQL more than a short search."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
from sqlalchemy import JSON, Connection, Select, Text, bindparam, cast, column, func, insert, select

from lexfit_services.storage.columns import Words, storable
from lexfit_services.storage.rows import Row

Values = dict[str, Any]

# It writes a number that is not finite as null, as a column of type Number does.
_ENCODER = msgspec.json.Encoder(enc_hook=lambda scalar: scalar.item())


def insert_all(connection: Connection, rows: Mapping[type[Row], Sequence[Values]]) -> None:
    """Add rows to several tables. Each row gives every column, as no default is filled in."""
    tables = tuple(table for table in rows if rows[table])
    if connection.dialect.name == "sqlite":
        for table in tables:
            connection.execute(insert(table), rows[table])
    elif tables:
        documents = {table.__tablename__: _document(table, rows[table]) for table in tables}
        connection.execute(_from_documents(tables), documents)


def _document(table: type[Row], rows: Sequence[Values]) -> str:
    texts = _text_columns(table)
    stored = [
        row | {k: as_text(row[k]) for k, as_text in texts if row.get(k) is not None} for row in rows
    ]
    return _ENCODER.encode(stored).decode()


@cache
def _text_columns(table: type[Row]) -> list[tuple[str, Callable[[Any], str]]]:
    """JSON travels as text, since PostgreSQL would refuse some of its escapes on the way."""
    return [
        (one.name, storable if isinstance(one.type, Words) else json.dumps)
        for one in table.__table__.columns
        if isinstance(one.type, Words | JSON)
    ]


@cache
def _from_documents(tables: tuple[type[Row], ...]) -> Select[Any]:
    """One statement, whose parameters are a JSON array of rows for each table."""
    inserts = []
    for table in tables:
        columns = list(table.__table__.columns)
        fields = [column(c.name, Text if isinstance(c.type, JSON) else c.type) for c in columns]
        document = cast(bindparam(table.__tablename__, type_=Text), JSON)
        records = func.json_to_recordset(document).table_valued(*fields)
        records = records.render_derived(with_types=True)
        values = select(*(cast(records.c[one.name], one.type) for one in columns))
        inserts.append(insert(table).from_select(columns, values).cte())
    return select(1).add_cte(*inserts)
