"""States and results as bytes: typed MessagePack, which can hold no code."""

from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_from_numpy)


def decode(raw: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(raw, type=kind, dec_hook=_to_array)


def _from_numpy(value: np.generic | np.ndarray[Any, Any]) -> object:
    if isinstance(value, np.generic):
        return value.item()
    return value.dtype.str, value.shape, value.tobytes()


def _to_array(_: type, parts: tuple[str, list[int], bytes]) -> object:
    """`frombuffer` makes no array of Python objects. The copy can be written, as kernels need."""
    kind, shape, content = parts
    return np.frombuffer(content, kind).reshape(shape).copy()
