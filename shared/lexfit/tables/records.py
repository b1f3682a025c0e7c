"""JSON: a list of records, one record a line, a list of rows, or an object of columns."""

import json
from typing import Any

from lexfit.errors import InputError
from lexfit.tables.frames import table_of_pairs
from lexfit.tables.limits import Limits
from lexfit.tables.spelling import Mark
from lexfit.tables.table import Table

Pairs = list[tuple[Any, Any]]  # each column's label and values


def read_json(text: bytes, decimal: Mark | None, limits: Limits) -> Table:
    limits.check_json(text)
    return table_of_pairs(_columns(_load(text, limits), limits), "file", decimal, limits)


def _load(text: bytes, limits: Limits) -> Any:
    try:
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
        limits.check_shape(text.count(b"\n"), 0)
        lines = (line for line in text.split(b"\n") if line.strip())
        return json.loads(b"[" + b",\n".join(lines) + b"]")
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError("file", f"it is not valid JSON: {error}") from error


def _columns(value: Any, limits: Limits) -> Pairs:
    match value:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return _of_rows(names, rows)
        case [dict(), *_]:
            return _of_records(value, limits)
        case [list(names), *rows] if all(isinstance(name, str) for name in names):
            return _of_rows(names, rows)
        case [list(first), *_]:
            return _of_rows([f"x{i}" for i in range(len(first))], value)
        case dict():
            return _of_object(value, limits)
    raise InputError("file", "its JSON holds no list of records and no object of columns")


def _of_object(value: dict[str, Any], limits: Limits) -> Pairs:
    """Columns, as lists or keyed by row; or a wrapper such as {"title": ..., "data": [...]}."""
    tables = [each for each in value.values() if _is_table(each)]
    if len(tables) == 1:
        return _columns(tables[0], limits)
    if all(isinstance(each, dict) for each in value.values()):
        by_row = _of_records(list(value.values()), limits, transposed=True)
        return _of_rows(list(value), [row for _, row in by_row])
    if not any(isinstance(each, list) for each in value.values()):
        return _of_records([value], limits)
    return list(value.items())


def _is_table(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value) and all(isinstance(each, list) for each in value.values())
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def _of_records(records: list[Any], limits: Limits, *, transposed: bool = False) -> Pairs:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError("file", f"row {number} is not a JSON object, as the first row is")
    keys = dict.fromkeys(key for record in records for key in record)
    limits.check_shape(*((len(keys), len(records)) if transposed else (len(records), len(keys))))
    return [(key, [record.get(key) for record in records]) for key in keys]


def _of_rows(names: list[Any], rows: list[Any]) -> Pairs:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(names):
            raise InputError("file", f"row {number} is not a list of {len(names)} values")
    return [(name, [row[i] for row in rows]) for i, name in enumerate(names)]
