"""States and results as bytes: typed MessagePack, which can hold no code."""

import io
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
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _to_array(_: type, raw: bytes) -> object:
    return np.load(io.BytesIO(raw), allow_pickle=False)
