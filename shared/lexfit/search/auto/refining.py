"""Fit the numbers inside a shortlisted block, so that it is judged at its best.

The block is written out as a small program, c * base * block + the kept directions, and handed to
the same Levenberg-Marquardt as any formula. That costs a tenth of trying it in the whole formula.
"""

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.dispatch import CODES
from lexfit.formula.marquardt import Target, minimise
from lexfit.formula.program import ADD, CONSTANT, MUL, PARAMETER, POW, VARIABLE, Program, trace
from lexfit.search.auto.derivation import LONGEST_PRODUCT, Pool, inner_block, multiply_parts

OWN_COLUMNS = 4  # the base, m1, and an m2 for each of two levels; the kept directions follow

_LOG = CODES["log"]
_STEPS, _TOLERANCE = 8, 0.05


@kernel
def refine(
    pool: Pool, block: int, spare: int, columns: Floats, residual: Floats, out: Floats
) -> int:
    """Copy a block to the member `spare` with fitted numbers, and return the passes it took.

    `columns` holds the base first, then room for three more, then the kept directions. `out`
    receives base * block. A block's inner block goes to the member after `spare`.
    """
    inner = inner_block(pool, block)
    levels = 1 if inner < 0 else 2
    _copy_recipe(pool, block, spare)
    if inner >= 0:
        _copy_recipe(pool, inner, spare + 1)
        pool.parts[spare, 0, 0] = spare + 1

    room = 4 * len(columns) + 32
    program, places = Program(np.empty(room, np.int64), np.empty(room)), np.full((2, 3), -1)
    multiply_parts(pool, spare + levels - 1, 0, columns[1])
    end = _write(program, 0, VARIABLE, 1.0)
    for level in range(levels - 1, -1, -1):
        multiply_parts(pool, spare + level, 1, columns[2 + level])
        end = _write_level(program, end, pool, spare + level, 2 + level, places[level])
    if pool.logs:
        end = _write(program, end, _LOG, 0.0)
    own = end = _write(program, _write(program, end, VARIABLE, 0.0), MUL, 0.0)
    end = _write(program, _write(program, end, PARAMETER, 1.0), MUL, 0.0)
    for column in range(OWN_COLUMNS, len(columns)):
        end = _write_added(program, end, column, 1.0)

    ones = np.ones(len(residual))
    whole = Program(program.codes[:end], program.values[:end])
    fit = minimise(whole, Target(columns, residual, ones), _STEPS, _TOLERANCE)
    for level in range(levels):
        for number, place in enumerate(places[level]):
            if place >= 0:
                pool.numbers[spare + level, number] = program.values[place]
    values = trace(Program(program.codes[:own], program.values[:own]), columns, ones).value[-1]
    for row in range(len(out)):
        out[row] = values[row]
    return fit.passes


@step
def _write_level(program: Program, end: int, pool: Pool, block: int, m2: int, places: Ints) -> int:
    """Continue the program from m1 to f(k1*m1 + k2*m2 + shift)**exponent."""
    first, second, shift, exponent = pool.numbers[block]
    kind = pool.kinds[block]
    places[0] = end if kind >= 0 else -1  # A power's scale is its coefficient's to carry.
    end = _write(
        program, _write(program, end, PARAMETER if kind >= 0 else CONSTANT, first), MUL, 0.0
    )
    if second:
        places[1], end = end + 1, _write_added(program, end, m2, second)
    if shift:
        places[2], end = end, _write(program, _write(program, end, PARAMETER, shift), ADD, 0.0)
    if kind >= 0:
        end = _write(program, end, kind, 0.0)
    if exponent != 1:
        end = _write(program, _write(program, end, CONSTANT, exponent), POW, 0.0)
    return end


@step
def _write_added(program: Program, end: int, column: int, coefficient: float) -> int:
    end = _write(program, _write(program, end, VARIABLE, float(column)), PARAMETER, coefficient)
    return _write(program, _write(program, end, MUL, 0.0), ADD, 0.0)


@step
def _write(program: Program, end: int, code: int, value: float) -> int:
    program.codes[end], program.values[end] = code, value
    return end + 1


@step
def _copy_recipe(pool: Pool, block: int, to: int) -> None:
    pool.kinds[to], pool.costs[to] = pool.kinds[block], pool.costs[block]
    for i in range(LONGEST_PRODUCT):
        pool.numbers[to, i] = pool.numbers[block, i]
        for side in range(2):
            pool.parts[to, side, i] = pool.parts[block, side, i]
            pool.powers[to, side, i] = pool.powers[block, side, i]
