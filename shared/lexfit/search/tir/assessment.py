"""Prune an individual, fit its coefficients by the linearised least squares, and score it.

With z the inverse of g at y, z = p / (1 + q) is z = a0 + sum(a * t) - sum(b * z * u), which is
linear in the coefficients a of p's terms t and b of q's terms u.
"""

from typing import NamedTuple

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.compiled import kernel, step
from lexfit.formula.dispatch import apply, image
from lexfit.formula.images import over
from lexfit.formula.linear import dot, factorise, solve
from lexfit.search.tir.cache import HIGH, LOW, MEAN, SCALE, TICK, Cache, hashed, product_place
from lexfit.search.tir.columns import PLAIN, column_of
from lexfit.search.tir.genome import (
    ABOVE,
    HEAD,
    LENGTH,
    OUTER,
    TERMS,
    Genes,
    end_of,
    exponent_of,
    remove_term,
)
from lexfit.search.tir.problem import IDENTITY, Problem

_ONES, _TARGET = 3, 5  # the keys of the columns that are not terms


class System(NamedTuple):
    """Room for one individual's normal equations. Entry 0 is the intercept; terms follow."""

    plain: Ints  # the slot of each term
    design: Ints  # the same for a term of p; for one of q, the slot of z times it
    keys: Ints
    gram: Floats
    factor: Floats
    solution: Floats


def new_system(most_terms: int) -> System:
    n = most_terms + 2
    plain, design, keys = np.zeros((3, n), np.int64)
    return System(plain, design, keys, np.zeros((n, n)), np.zeros((n, n)), np.zeros(n))


@kernel
def assess(
    genomes: Genes,
    problem: Problem,
    cache: Cache,
    system: System,
    errors: Floats,
    sizes: Ints,
    coefficients: Floats,
) -> None:
    """Delete each genome's invalid and redundant terms, and fill in the last three arrays.

    An error is the mean squared error over the target's variance, or infinity.
    """
    for i in range(len(genomes)):
        genome = genomes[i]
        cache.clock[TICK] += 1
        _gather(genome, problem, cache, system)
        error = _fit(genome, problem, cache, system)
        level = _unscale(genome, problem, cache, system, coefficients[i])
        plain = genome[ABOVE] == genome[TERMS] and problem.outers[genome[OUTER]] == IDENTITY
        if not np.isfinite(coefficients[i, 0]):
            error = np.inf
        elif not plain and problem.check_poles:
            defined = _is_defined(genome, problem, cache, system, coefficients[i])
            error = np.nan if defined else np.inf
        elif not plain or problem.scored:
            error = np.nan
        if np.isnan(error):
            error = _measure(genome, problem, cache, system, coefficients[i], level)
        errors[i] = max(error, problem.exact) if error < np.inf else np.inf
        _drop_redundant(genome, system, coefficients[i])
        sizes[i] = _size_of(genome, problem)


@step
def _gather(genome: Genes, problem: Problem, cache: Cache, system: System) -> None:
    term, start = 0, HEAD
    while term < genome[TERMS]:
        end = end_of(genome, start)
        slot = -1
        for side in range(1 if term < genome[ABOVE] else 2):
            slot = column_of(genome[start:end], genome[OUTER] if side else PLAIN, problem, cache)
            if slot < 0:
                break
            if side == 0:
                system.plain[term + 1] = slot
        if slot < 0:
            remove_term(genome, term)
        else:
            system.design[term + 1] = slot
            term, start = term + 1, end


@step
def _fit(genome: Genes, problem: Problem, cache: Cache, system: System) -> float:
    """Solve the normal equations. Return z's error, or NaN if too few of its digits survive."""
    n, gram = genome[TERMS] + 1, system.gram
    _fill_gram(genome, problem, cache, system)
    factorise(gram, n, system.factor)
    rest = gram[n, n] - solve(system.factor, n, gram[n], system.solution)
    cancelled = gram[n, n]
    for i in range(n):
        cancelled += system.solution[i] ** 2 * gram[i, i]
    return rest / problem.fitted if rest > 1e-5 * cancelled else np.nan


@step
def _fill_gram(genome: Genes, problem: Problem, cache: Cache, system: System) -> None:
    """The inner products of the intercept, the terms and, last, the target."""
    last, keys = genome[TERMS] + 1, system.keys
    ones, target = problem.weights, problem.targets[genome[OUTER]]
    keys[0], keys[last] = _ONES, hashed(_TARGET, genome[OUTER])
    for i in range(1, last):
        keys[i] = cache.keys[system.design[i]]
    for i in range(last + 1):
        for j in range(i + 1):
            key, place = product_place(keys[i], keys[j])
            if cache.product_keys[place] != key:
                a = ones if i == 0 else target if i == last else cache.values[system.design[i]]
                b = ones if j == 0 else target if j == last else cache.values[system.design[j]]
                cache.product_keys[place], cache.products[place] = key, dot(a[: problem.fitted], b)
            system.gram[i, j] = cache.products[place]


@step
def _unscale(genome: Genes, problem: Problem, cache: Cache, system: System, out: Floats) -> float:
    """Write the coefficients in the user's units. Return p where each of its terms is its mean."""
    unit = problem.units[genome[OUTER]]
    level = problem.centres[genome[OUTER]] + unit * system.solution[0]
    means = magnitude = 0.0
    for i in range(1, genome[TERMS] + 1):
        facts = cache.facts[system.design[i]]
        weight = unit * system.solution[i] / facts[SCALE]
        magnitude += abs(weight) * facts[SCALE]
        if i <= genome[ABOVE]:
            out[i] = weight
            means += weight * facts[MEAN]
        else:
            out[i] = -weight
            level -= weight * facts[MEAN]
    # An intercept that is only rounding must not push sqrt(x**2 + y**2) out of its domain.
    out[0] = 0.0 if abs(level - means) < 1e-15 * magnitude < np.inf else level - means
    return float(level)


@step
def _is_defined(
    genome: Genes, problem: Problem, cache: Cache, system: System, coefficients: Floats
) -> bool:
    """Whether 1 + q stays clear of 0, and p / (1 + q) inside g's domain, over the whole box."""
    p, q = (coefficients[0], coefficients[0]), (1.0, 1.0)
    for i in range(1, genome[TERMS] + 1):
        facts = cache.facts[system.plain[i]]
        a, b = coefficients[i] * facts[LOW], coefficients[i] * facts[HIGH]
        if i <= genome[ABOVE]:
            p = p[0] + min(a, b), p[1] + max(a, b)
        else:
            q = q[0] + min(a, b), q[1] + max(a, b)
    span, code = over(p, q), problem.outers[genome[OUTER]]
    if code != IDENTITY:
        span = image(code, span, span, cache.scratch[0])
    return bool(np.isfinite(span[0]) and np.isfinite(span[1]))


@step
def _measure(
    genome: Genes, problem: Problem, cache: Cache, system: System, weights: Floats, level: float
) -> float:
    """The error of the real prediction g(p / (1 + q)), not of the linearised one."""
    first = problem.scored
    y, root_weights = problem.y[first:], problem.weights[first:]
    rows = len(y)
    p, q, spare = cache.scratch[0, :rows], cache.scratch[1, :rows], cache.scratch[2, :rows]
    q_level = 1.0
    for i in range(genome[ABOVE] + 1, genome[TERMS] + 1):
        q_level += weights[i] * cache.facts[system.plain[i], MEAN]
    for row in range(rows):
        p[row], q[row] = level * root_weights[row], q_level * root_weights[row]
    for i in range(1, genome[TERMS] + 1):
        slot, total = system.plain[i], p if i <= genome[ABOVE] else q
        column, weight = cache.values[slot, first:], weights[i] * cache.facts[slot, SCALE]
        for row in range(rows):
            total[row] += weight * column[row]
    for row in range(rows):
        p[row] /= q[row]  # The rows' weights cancel.
    code = problem.outers[genome[OUTER]]
    if code != IDENTITY:
        apply(code, p, p, spare)
        p = spare
    inverse = 1 / problem.spread
    for row in range(rows):
        q[row] = (y[row] - p[row]) * inverse * root_weights[row]
    return dot(q, q) / rows


@step
def _drop_redundant(genome: Genes, system: System, coefficients: Floats) -> None:
    """Delete the terms that the fit left out, as the ones before them span them."""
    kept = 0
    for i in range(1, genome[TERMS] + 1):
        if system.factor[i, i] > 0:
            kept += 1
            coefficients[kept] = coefficients[i]
        else:
            remove_term(genome, kept)


@step
def _size_of(genome: Genes, problem: Problem) -> int:
    sizes = problem.sizes
    size = sizes.base + sizes.denominator * (genome[TERMS] > genome[ABOVE])
    size += sizes.function * (problem.outers[genome[OUTER]] != IDENTITY)
    for gene in genome[HEAD : genome[LENGTH]]:
        if gene < 0:
            size += sizes.term + sizes.function * (problem.transformations[~gene, 0] != IDENTITY)
        else:
            size += sizes.factor + sizes.power * (abs(exponent_of(gene)) != 1)
    return int(size)
