"""Levenberg-Marquardt with exact derivatives, in which linear parameters are always optimal.

Solving for the linear parameters at every trial point is variable projection (Golub and Pereyra,
1973). It straightens the valleys of forms such as a*exp(b*x), and needs no start for a.
"""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.linear import dot, factorise, solve
from lexfit.formula.program import (
    LINEAR,
    NONLINEAR,
    PARAMETER,
    ROWS,
    Program,
    Tape,
    backward,
    forward,
    new_tape,
)

BLOCK = 1024  # rows at a time. A smaller table keeps its nodes' values from one pass to the next.
ROUNDING = 1e-30  # a mean squared residual that only rounding explains, as the target's rms is 1


class Target(NamedTuple):
    """What a program is fitted to: it minimises the squares of weights * (y - program)."""

    columns: Floats  # (inputs, rows)
    y: Floats
    weights: Floats  # scaled so that weights * y is of order 1


class Fit(NamedTuple):
    error: float  # the mean squared weighted residual, or inf
    passes: int  # over the rows: a measure of the work done
    nodes: Ints  # the parameters, the linear ones first
    units: Floats  # the magnitude in which each is counted below
    curvature: Floats  # JᵀJ / rows at the solution, lower triangle


class _Work(NamedTuple):
    tape: Tape
    nodes: Ints  # the parameters, the linear ones first
    units: (
        Floats  # each step is counted in its parameter's own magnitude, which keeps sums in range
    )
    residual: Floats
    gram: Floats  # JᵀJ, lower triangle
    moments: Floats  # Jᵀr
    factor: Floats
    change: Floats


@kernel
def minimise(program: Program, target: Target, iterations: int, tolerance: float) -> Fit:
    """Fit the program's parameters in place.

    It stops when a full Gauss-Newton step promises to lower the error by less than `tolerance`
    of itself, when two steps in a row do, or after this many steps.
    """
    rows = len(target.y)
    work, linear = _prepare(program, min(rows, BLOCK))
    count = len(work.nodes)
    gram, moments, kept = np.zeros((count, count)), np.zeros(count), np.zeros(count)
    squares, stalls, damping, passes, changed = np.inf, 0, 1e-2, 0, ROWS
    own = np.empty(count)

    for _ in range(iterations + 1):
        trial = _project(program, target, work, linear, changed)
        passes, changed = passes + 1, LINEAR | NONLINEAR
        if trial < squares:
            stalls = stalls + 1 if trial > (1 - tolerance) * squares else 0
            squares = _accumulate(program, target, work, count, 0)
            passes, damping = passes + 1, max(damping / 10, 1e-15)
            for i in range(count):
                kept[i], moments[i] = program.values[work.nodes[i]], work.moments[i]
                for j in range(i + 1):
                    gram[i, j] = work.gram[i, j]
            factorise(gram, count, work.factor)
            promised = solve(work.factor, count, moments, work.change)
            if stalls > 1 or not promised > tolerance * squares or squares < ROUNDING * rows:
                break
            _own_curvatures(gram, work.factor, linear, own)
        elif squares == np.inf:
            return Fit(np.inf, passes, work.nodes, work.units, gram)
        else:
            damping = max(10 * damping, 1e-8)
            if damping > 1e6:
                break
        _take_step(program, work, gram, moments, kept, own, damping)

    for i in range(count):
        program.values[work.nodes[i]] = kept[i]
        for j in range(i + 1):
            gram[i, j] /= rows
    return Fit(squares / rows, passes, work.nodes, work.units, gram)


@kernel
def _prepare(program: Program, block: int) -> tuple[_Work, int]:
    tape = new_tape(program, block)
    nodes = np.empty(len(program.codes), np.int64)
    count = linear = 0
    for kind in (LINEAR, NONLINEAR):
        linear = count
        for node, code in enumerate(program.codes):
            if code == PARAMETER and tape.depends[node] & kind:
                nodes[count] = node
                count += 1
    vectors, matrices = np.zeros((3, count)), np.zeros((2, count, count))
    units, moments, change = vectors[0], vectors[1], vectors[2]
    for i in range(count):
        units[i] = abs(program.values[nodes[i]]) or 1.0
    residual = np.empty(block)
    work = _Work(tape, nodes[:count], units, residual, matrices[0], moments, matrices[1], change)
    return work, linear


@step
def _project(program: Program, target: Target, work: _Work, linear: int, changed: int) -> float:
    """Set the linear parameters to their best values, and return the sum of squares."""
    squares = _accumulate(program, target, work, linear, changed)
    for _ in range(3 if linear else 0):
        factorise(work.gram, linear, work.factor)
        explained = solve(work.factor, linear, work.moments, work.change)
        if not 0 < explained < np.inf:
            break
        for i in range(linear):
            node = work.nodes[i]
            program.values[node] += work.change[i] * work.units[i]
        before, squares = squares, _accumulate(program, target, work, 0, LINEAR)
        if squares > 1e-20 * before or squares < ROUNDING * len(target.y):
            break
        _accumulate(program, target, work, linear, 0)  # The start was so far off that digits went.
    return squares if squares < np.inf else np.inf


@step
def _accumulate(program: Program, target: Target, work: _Work, count: int, changed: int) -> float:
    """Return the sum of squares, and build the normal equations of the first `count` parameters."""
    rows, tape, squares = len(target.y), work.tape, 0.0
    for i in range(count):
        work.moments[i] = 0.0
        for j in range(i + 1):
            work.gram[i, j] = 0.0
    for start in range(0, rows, BLOCK):
        stop = min(start + BLOCK, rows)
        y, weights = target.y[start:stop], target.weights[start:stop]
        forward(program, tape, target.columns, range(start, stop), changed | (rows > BLOCK))
        residual, predicted = work.residual[: len(y)], tape.value[-1]
        for row in range(len(y)):
            residual[row] = weights[row] * (y[row] - predicted[row])
        squares += dot(residual, residual)
        if count and squares < np.inf:
            backward(program, tape, weights, LINEAR | tape.depends[work.nodes[count - 1]] & ~ROWS)
            _add_block(work, count, residual)
    return squares


@step
def _add_block(work: _Work, count: int, residual: Floats) -> None:
    for i in range(count):
        column, unit = work.tape.slope[work.nodes[i], : len(residual)], work.units[i]
        for row in range(len(column)):
            slope = column[row] * unit
            column[row] = slope if abs(slope) < np.inf else 0.0  # as for sqrt(c*x) where x is 0
        work.moments[i] += dot(column, residual)
        for j in range(i + 1):
            work.gram[i, j] += dot(column, work.tape.slope[work.nodes[j]])


@step
def _own_curvatures(gram: Floats, factor: Floats, linear: int, out: Floats) -> None:
    """What is left of each parameter's curvature when the linear ones follow it.

    In a form such as a*(x + b)**c + d that can be a millionth of the whole.
    """
    for i in range(len(out)):
        rest = gram[i, i]
        for j in range(linear):
            rest -= factor[i, j] * factor[i, j]
        out[i] = 0.0 if i < linear else max(rest, 1e-12 * gram[i, i])


@step
def _take_step(
    program: Program,
    work: _Work,
    gram: Floats,
    moments: Floats,
    kept: Floats,
    own: Floats,
    damping: float,
) -> None:
    """Move from the kept point. Only nonlinear parameters are damped, each by its own curvature."""
    count = len(kept)
    for i in range(count):
        for j in range(i + 1):
            work.factor[i, j] = gram[i, j]
        work.factor[i, i] += damping * own[i]
    factorise(work.factor, count, work.factor)
    solve(work.factor, count, moments, work.change)
    for i in range(count):
        program.values[work.nodes[i]] = kept[i] + work.change[i] * work.units[i]
