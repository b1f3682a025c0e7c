"""A term's column, computed only if interval arithmetic shows that it needs no protection."""

import numpy as np

from lexfit.arrays import Floats
from lexfit.compiled import reduction, step
from lexfit.formula.dispatch import CODES, apply, image
from lexfit.formula.images import UNDEFINED, Interval
from lexfit.formula.linear import dot
from lexfit.formula.program import MUL, POW
from lexfit.search.tir.cache import HIGH, LOW, MEAN, SCALE, Cache, claim, find, hashed
from lexfit.search.tir.genome import Genes, exponent_of, variable_of
from lexfit.search.tir.problem import IDENTITY, Problem

PLAIN = -1  # in place of an outer function whose z multiplies the column
_SIN, _COS = CODES["sin"], CODES["cos"]

# A column that varies by less than this share of its magnitude is rounding or a function's plateau.
_FLAT_PRODUCT, _FLAT_FUNCTION = 1e-14, 1e-7


@step
def column_of(term: Genes, outer: int, problem: Problem, cache: Cache) -> int:
    """The slot that holds the term, or the term times z, or -1 if the term must be deleted."""
    key = hashed(1, outer)
    for gene in term:
        key = hashed(key, gene)
    slot = find(cache, key)
    if slot >= 0:
        return slot
    low, high = _image_of(term, problem, cache.scratch[0])
    if not (max(-low, high) < problem.limits.magnitude and high - low >= problem.limits.width):
        return -1

    rows = len(problem.y)
    values = cache.scratch[_compute(term, problem, cache.scratch), :rows]
    if outer != PLAIN:
        _multiply(values, problem.z[outer])
    mean, scale = dot(problem.shares, values), _mean_magnitude(values)
    slot = claim(cache, key)
    out, inverse = cache.values[slot], 1 / scale
    for row in range(rows):
        out[row] = problem.weights[row] * ((values[row] - mean) * inverse)
    transformed = problem.transformations[~term[0], 0] != IDENTITY
    squares, support = _squares_and_support(out)
    flat = _FLAT_FUNCTION if transformed else _FLAT_PRODUCT
    spike = transformed and outer == PLAIN and support < problem.limits.support
    if spike or not flat * flat * rows < squares < np.inf:
        cache.keys[slot] = cache.used[slot] = 0
        return -1
    facts = cache.facts[slot]
    facts[MEAN], facts[SCALE], facts[LOW], facts[HIGH] = mean, scale, low, high
    return slot


@step
def _image_of(term: Genes, problem: Problem, scratch: Floats) -> Interval:
    """This is exact, since no input occurs twice in a term."""
    codes = problem.transformations[~term[0]]
    span = _interaction_image(term, problem.box, scratch)
    if codes[0] in (_SIN, _COS) and span[1] - span[0] > problem.limits.angle:
        low, high = _interaction_image(term, problem.seen, scratch)
        if high - low > problem.limits.angle:
            return UNDEFINED
    for code in codes:
        if code != IDENTITY:
            span = image(code, span, span, scratch)
    return span


@step
def _interaction_image(term: Genes, box: Floats, scratch: Floats) -> Interval:
    span = (1.0, 1.0)
    for gene in term[1:]:
        factor = box[variable_of(gene), 0], box[variable_of(gene), 1]
        power = float(exponent_of(gene))
        if power != 1:
            factor = image(POW, factor, (power, power), scratch)
        span = image(MUL, span, factor, scratch)
    return span


@step
def _compute(term: Genes, problem: Problem, scratch: Floats) -> int:
    """Put the term's values in one of the first two rows of scratch, and say which."""
    rows, holder, divides = len(problem.y), 0, False
    values, spare = scratch[0, :rows], scratch[1, :rows]
    for row in range(len(values)):
        values[row] = spare[row] = 1.0
    for gene in term[1:]:
        exponent = exponent_of(gene)
        divides |= exponent < 0
        for _ in range(abs(exponent)):
            _multiply(values if exponent > 0 else spare, problem.columns[variable_of(gene)])
    if divides:
        for row in range(len(values)):
            values[row] /= spare[row]
    for code in problem.transformations[~term[0]]:
        if code != IDENTITY:
            apply(code, values, values, spare)
            values, spare, holder = spare, values, 1 - holder
    return holder


@step
def _multiply(values: Floats, by: Floats) -> None:
    for row in range(len(values)):
        values[row] *= by[row]


@reduction
def _mean_magnitude(values: Floats) -> float:
    total = 0.0
    for row in range(len(values)):
        total += abs(values[row])
    return total / len(values)


@reduction
def _squares_and_support(values: Floats) -> tuple[float, float]:
    """The sum of squares, and the number of rows that in effect make it up."""
    squares = fourths = 0.0
    for row in range(len(values)):
        square = values[row] * values[row]
        squares += square
        fourths += square * square
    return squares, squares * squares / fourths
