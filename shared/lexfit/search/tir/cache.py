"""Terms' columns and their inner products, kept between individuals.

Entries are keyed by a 64-bit hash of what they hold, and computed by one fixed sequence of
operations, so a result is the same whatever the cache has kept.
"""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import inlined, step

CACHE_BYTES = 2**25  # of columns, unless one individual alone needs more
_MOST_SLOTS = 4096
_DIRECTORY_BITS, _PRODUCT_BITS = 15, 17

MEAN, SCALE, LOW, HIGH = range(4)  # of a slot's facts; the last two bound the term over the box
HAND, TICK = range(2)  # of the clock


class Cache(NamedTuple):
    values: Floats  # (slots, rows): weights * (column - mean) / scale
    facts: Floats  # (slots, 4)
    keys: Ints  # by slot
    used: Ints  # by slot: the tick of its last use, or 0
    clock: Ints  # The tick counts individuals.
    directory: Ints  # by a key's leading bits: the slot that last held such a key
    product_keys: Ints
    products: Floats
    scratch: Floats  # (3, rows)


def new_cache(rows: int, most_terms: int, most_bytes: int = CACHE_BYTES) -> Cache:
    slots = max(2 * most_terms + 1, min(_MOST_SLOTS, most_bytes // (8 * rows)))
    return Cache(
        values=np.empty((slots, rows)),
        facts=np.empty((slots, 4)),
        keys=np.zeros(slots, np.int64),
        used=np.zeros(slots, np.int64),
        clock=np.zeros(2, np.int64),
        directory=np.zeros(2**_DIRECTORY_BITS, np.int64),
        product_keys=np.zeros(2**_PRODUCT_BITS, np.int64),
        products=np.empty(2**_PRODUCT_BITS),
        scratch=np.empty((3, max(rows, 2))),
    )


@inlined
def hashed(key: int, value: int) -> int:
    """A key that also stands for this value. It is odd, so never that of an empty entry."""
    bits = np.uint64(key + 2 * value) * np.uint64(0xD6E8FEB86659FD93)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return np.int64(bits ^ (bits >> np.uint64(32))) | 1  # type: ignore[return-value]


@inlined
def _leading(key: int, bits: int) -> int:
    return (key >> (64 - bits)) & ((1 << bits) - 1)


@inlined
def product_place(a: int, b: int) -> tuple[int, int]:
    """The key of the inner product of two columns, in either order, and where it is kept."""
    key = hashed(min(a, b), max(a, b))
    return key, _leading(key, _PRODUCT_BITS)


@step
def find(cache: Cache, key: int) -> int:
    """The slot that holds this column, or -1."""
    slot: int = cache.directory[_leading(key, _DIRECTORY_BITS)]
    if cache.keys[slot] != key:
        return -1
    cache.used[slot] = cache.clock[TICK]
    return slot


@step
def claim(cache: Cache, key: int) -> int:
    """A slot for this column. One in recent use gets a second chance; one in use now is safe."""
    while True:
        slot: int = cache.clock[HAND]
        cache.clock[HAND] = (slot + 1) % len(cache.keys)
        if cache.used[slot] == 0:
            break
        if cache.used[slot] != cache.clock[TICK]:
            cache.used[slot] = 0
    cache.keys[slot], cache.used[slot] = key, cache.clock[TICK]
    cache.directory[_leading(key, _DIRECTORY_BITS)] = slot
    return slot
