"""Derive a pool of blocks by MERGE: products of atoms, short sums of those, and functions of both.

A block is kept as a recipe, f(k1*m1 + k2*m2 + shift)**exponent, beside its values.
"""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Bools, Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.dispatch import CODES, apply
from lexfit.search.auto.placing import (
    POWER_OF_SUM,
    ends_of,
    log_uniform,
    off_zero,
    onto_bend,
    width_of,
)
from lexfit.search.streams import Stream, below, open_stream, uniform

PRODUCT = POWER_OF_SUM - 1  # the other kind of block that applies no function
LONGEST_PRODUCT = 4
SPARE = 40  # members left unfilled at the end of a pool, for blocks whose numbers get fitted
ATOM_POWERS = (2.0, -1.0, -2.0, 3.0, 0.5, -0.5)

_LOG, _SIN, _COS = (CODES[name] for name in ("log", "sin", "cos"))
_SUM_POWERS = (-1.0, -1.0, -1.0, 2.0, 2.0, 1.0, 0.5, 0.5, -0.5, -2.0)
_FOCUS_POWERS = (1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 2.0, -2.0)


class Atoms(NamedTuple):
    """What a pool is derived from."""

    values: Floats  # (atoms, rows)
    costs: Floats
    odds: Floats  # of being drawn, accumulated
    listed: Ints  # how many of ATOM_POWERS each has in the pool outright
    focus: int  # the atom that every function is applied to, or -1


class Pool(NamedTuple):
    """The atoms, then the number 1, then the blocks."""

    values: Floats  # (members, rows)
    costs: Floats
    kinds: Ints  # PRODUCT, POWER_OF_SUM, or a function's code
    parts: Ints  # (members, 2, LONGEST_PRODUCT): the earlier members in m1 and in m2
    powers: Floats  # of those parts, and 0 where there is none
    numbers: Floats  # (members, 4): k1, k2, shift, exponent
    logs: bool  # whether members will enter by their logarithms, and so should be positive


@kernel
def derive(atoms: Atoms, kinds: Ints, blocks: int, logs: bool, seed: int) -> Pool:
    """List the atoms and their powers, then derive more blocks at random, of the given kinds."""
    stream = np.zeros(1, np.uint64)
    open_stream(stream, seed, 0, 0)
    count, rows = atoms.values.shape
    first = count + 1 + atoms.listed.sum()
    size = first + blocks + SPARE
    shape = (size, 2, LONGEST_PRODUCT)
    parts, powers, numbers = np.zeros(shape, np.int64), np.zeros(shape), np.zeros((size, 4))
    values, costs = np.empty((size, rows)), np.zeros(size)
    pool = Pool(values, costs, np.full(size, PRODUCT), parts, powers, numbers, logs)

    one_signed, scratch = np.empty(count, np.bool_), np.empty((2, rows))
    block = count + 1
    for atom in range(count):
        for row in range(rows):
            values[atom, row] = atoms.values[atom, row]
        low, high = ends_of(values[atom])
        costs[atom], one_signed[atom] = atoms.costs[atom], low > 0 or high < 0
        for k in range(atoms.listed[atom]):
            parts[block, 0, 0], powers[block, 0, 0] = atom, ATOM_POWERS[k]
            block += 1

    for block in range(count, size - SPARE):
        if block >= first:
            pool.kinds[block] = kinds[below(stream, len(kinds))]
            _draw_parts(pool, block, atoms, one_signed, stream)
        multiply_parts(pool, block, 0, values[block])
        if pool.kinds[block] != PRODUCT:
            _draw_numbers(pool, block, stream, scratch[0])
            _apply_function(pool, block, scratch)
        costs[block] = _cost(pool, block)
    return pool


@step
def inner_block(pool: Pool, block: int) -> int:
    """The derived block that this one is a function of, or -1."""
    part: int = pool.parts[block, 0, 0]
    return part if pool.kinds[block] != PRODUCT and pool.kinds[part] != PRODUCT else -1


@step
def multiply_parts(pool: Pool, block: int, side: int, out: Floats) -> None:
    """The values of a block's m1 or m2."""
    for row in range(len(out)):
        out[row] = 1.0
    for place in range(LONGEST_PRODUCT):
        if pool.powers[block, side, place]:
            part = pool.values[pool.parts[block, side, place]]
            _times_power(out, part, pool.powers[block, side, place])


@step
def _draw_parts(pool: Pool, block: int, atoms: Atoms, one_signed: Bools, stream: Stream) -> None:
    kind, before = pool.kinds[block], block - 1
    if kind == PRODUCT:
        _draw_product(pool, block, 0, atoms, one_signed, _draw_length(stream, 2, 0.45), stream)
        return
    follows_function = pool.kinds[before] >= 0 and inner_block(pool, before) < 0
    if follows_function and uniform(stream) < (0.7 if kind == POWER_OF_SUM else 0.2):
        pool.parts[block, 0, 0], pool.powers[block, 0, 0] = before, 1.0
    elif atoms.focus >= 0:
        power = _FOCUS_POWERS[below(stream, len(_FOCUS_POWERS))]
        pool.parts[block, 0, 0] = atoms.focus
        pool.powers[block, 0, 0] = power if one_signed[atoms.focus] else abs(power)
    else:
        _draw_product(pool, block, 0, atoms, one_signed, _draw_length(stream, 1, 0.45), stream)
    odds = 0.1 if len(atoms.costs) == 1 else 0.45 if kind == POWER_OF_SUM else 0.3
    if uniform(stream) < odds:
        _draw_product(pool, block, 1, atoms, one_signed, _draw_length(stream, 1, 0.25), stream)
        if not pool.powers[block, 0, 1] and len(atoms.costs) > 1 and uniform(stream) < 0.7:
            pool.powers[block, 1, 0] = pool.powers[block, 0, 0]  # Like is added to like.


@step
def _draw_length(stream: Stream, length: int, longer: float) -> int:
    while length < LONGEST_PRODUCT and uniform(stream) < longer:
        length += 1
    return length


@step
def _draw_product(
    pool: Pool, block: int, side: int, atoms: Atoms, one_signed: Bools, length: int, stream: Stream
) -> None:
    squared = uniform(stream) < 0.15
    for place in range(length):
        mark, atom = uniform(stream) * atoms.odds[-1], 0
        while atoms.odds[atom] <= mark:
            atom += 1
        divides = one_signed[atom] and uniform(stream) < (0.45 if place else 0.15)
        power = 2.0 if squared or uniform(stream) < 0.08 else 1.0
        pool.parts[block, side, place] = atom
        pool.powers[block, side, place] = -power if divides else power


@step
def _draw_numbers(pool: Pool, block: int, stream: Stream, second: Floats) -> None:
    """Add m2 to the block's m1, and put the function's bend within or near that sum's values."""
    values, kind, weight = pool.values[block], pool.kinds[block], 0.0
    if pool.powers[block, 1, 0]:
        multiply_parts(pool, block, 1, second)
        ratio = width_of(values) / width_of(second)
        plain = 0.1 < ratio < 10 and abs(ratio - 1) > 1e-9 and uniform(stream) < 0.6
        weight = 1.0 if plain else ratio * log_uniform(stream, 0.25, 4.0)
        weight *= 1.0 if uniform(stream) < 0.5 else -1.0
        for row in range(len(values)):
            values[row] += weight * second[row]

    exponent = 1.0
    if kind == POWER_OF_SUM and not pool.logs:
        exponent = _SUM_POWERS[below(stream, len(_SUM_POWERS))]
    elif kind in (_SIN, _COS) and uniform(stream) < 0.12:
        exponent = 2.0
    if kind == _LOG or (kind == POWER_OF_SUM and (pool.logs or exponent not in (1, 2))):
        scale, shift = off_zero(values, weight != 0 or kind == _LOG, stream)
    else:
        scale, shift = onto_bend(values, kind, weight != 0, stream)
    numbers = pool.numbers[block]
    numbers[0], numbers[1], numbers[2], numbers[3] = scale, scale * weight, shift, exponent


@step
def _apply_function(pool: Pool, block: int, scratch: Floats) -> None:
    """Turn the values of m1 + weight * m2 into those of the whole block."""
    out, argument = pool.values[block], scratch[0]
    scale, shift = pool.numbers[block, 0], pool.numbers[block, 2]
    for row in range(len(out)):
        argument[row] = scale * out[row] + shift
        out[row] = 1.0
    if pool.kinds[block] != POWER_OF_SUM:
        apply(pool.kinds[block], argument, argument, scratch[1])
        argument = scratch[1]
    _times_power(out, argument, pool.numbers[block, 3])


@step
def _cost(pool: Pool, block: int) -> float:
    """About what `cost.factors_cost` will say of the block."""
    cost = 0.0
    for side in range(2):
        for place in range(LONGEST_PRODUCT):
            power = pool.powers[block, side, place]
            if power:
                cost += pool.costs[pool.parts[block, side, place]]
                cost += 0.4 * (power < 0) + 0.8 * (abs(power) != 1)
    if pool.kinds[block] != PRODUCT:
        _, second, shift, exponent = pool.numbers[block]
        cost += 4.0 * (pool.kinds[block] >= 0) + 3.0 * (second != 0) + 2.5 * (shift != 0)
        cost += 0.8 * (exponent != 1)
    return cost


@step
def _times_power(out: Floats, base: Floats, power: float) -> None:
    """Multiply by a whole or half power."""
    if power % 1:
        for row in range(len(out)):
            out[row] *= np.sqrt(base[row])
    whole = int(np.floor(power))
    for _ in range(whole):
        for row in range(len(out)):
            out[row] *= base[row]
    for _ in range(-whole):
        for row in range(len(out)):
            out[row] /= base[row]
