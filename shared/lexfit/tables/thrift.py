"""Thrift's compact protocol, in which Parquet states the sizes that Polars does not tell."""

from typing import IO, Any

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def read_struct(stream: IO[bytes]) -> dict[int, Any]:
    """A structure's fields by their number. Raises ValueError where it is malformed."""
    fields, number = {}, 0
    while head := _byte(stream):
        step, kind = divmod(head, 16)
        number = number + step if step else _signed(stream)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _value(stream: IO[bytes], kind: int) -> Any:
    if kind in (_TRUE, _FALSE, _BYTE):
        return _byte(stream)
    if kind in (_I16, _I32, _I64):
        return _signed(stream)
    if kind in (_DOUBLE, _BINARY):
        size = 8 if kind == _DOUBLE else _unsigned(stream)
        if len(data := stream.read(size)) == size:
            return data
    if kind in (_LIST, _SET):
        size, each = divmod(_byte(stream), 16)
        return [_value(stream, each) for _ in range(_unsigned(stream) if size == 15 else size)]
    if kind == _STRUCT:
        return read_struct(stream)
    raise ValueError("its metadata are malformed")


def _signed(stream: IO[bytes]) -> int:
    zigzag = _unsigned(stream)
    return (zigzag >> 1) ^ -(zigzag & 1)


def _unsigned(stream: IO[bytes]) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = _byte(stream)
        value |= (byte & 127) << shift
        if byte < 128:
            return value
    raise ValueError("its metadata are malformed")


def _byte(stream: IO[bytes]) -> int:
    if byte := stream.read(1):
        return byte[0]
    raise ValueError("its metadata end early")
