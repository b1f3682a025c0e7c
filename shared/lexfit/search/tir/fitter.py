"""Genomes in, scores and formulas out."""

import threading
from dataclasses import dataclass

import numpy as np

from lexfit.arrays import Floats
from lexfit.formula.terms import INPUT, Factor, Sum, Term, collected, combined
from lexfit.formula.tree import Node, call
from lexfit.formula.writing import tree_of
from lexfit.search.tir.assessment import assess, new_system
from lexfit.search.tir.cache import CACHE_BYTES, new_cache
from lexfit.search.tir.genome import ABOVE, HEAD, LENGTH, OUTER, RADIX, ZERO, Genes
from lexfit.search.tir.population import Population
from lexfit.search.tir.problem import Problem, operators_of


@dataclass(frozen=True)
class Rational:
    """g(p / (1 + q)), with its coefficients."""

    outer: str
    p: Sum
    q: Sum

    @property
    def tree(self) -> Node:
        tree = tree_of(self.p)
        if self.q:
            tree /= tree_of((*self.q, Term(())))
        return outer_of(self.outer, tree)


def outer_of(outer: str, tree: Node) -> Node:
    return tree if outer == "identity" else call(outer, tree)


class Fitter:
    """Fits individuals to one problem. Each thread that calls it gets a cache of its own."""

    def __init__(
        self,
        problem: Problem,
        transformations: tuple[str, ...],
        outers: tuple[str, ...],
        most_terms: int,
        cache_bytes: int = CACHE_BYTES,
    ) -> None:
        self.problem = problem
        self._transformations, self._outers = transformations, outers
        self._most_terms, self._cache_bytes = most_terms, cache_bytes
        self._local = threading.local()

    def scored(self, genomes: Genes) -> Population:
        """Invalid and redundant terms are deleted from the genomes, in place."""
        return self._assess(genomes)[0]

    def models(self, genomes: Genes) -> list[Rational | None]:
        """Each genome with its coefficients, or None where the fit is invalid."""
        fitted, coefficients = self._assess(genomes.copy())
        each = zip(fitted.genomes, coefficients, fitted.errors, strict=True)
        return [self._model(genome, c) if error < np.inf else None for genome, c, error in each]

    def _assess(self, genomes: Genes) -> tuple[Population, Floats]:
        local, count = self._local, len(genomes)
        if not hasattr(local, "cache"):
            local.cache = new_cache(len(self.problem.y), self._most_terms, self._cache_bytes)
            local.system = new_system(self._most_terms)
        errors, sizes = np.empty(count), np.empty(count, np.int64)
        coefficients = np.empty((count, self._most_terms + 1))
        assess(genomes, self.problem, local.cache, local.system, errors, sizes, coefficients)
        return Population(genomes, errors, sizes), coefficients

    def _model(self, genome: Genes, coefficients: Floats) -> Rational:
        shapes: list[tuple[str, list[Factor]]] = [("identity", [])]  # the intercept
        for gene in genome[HEAD : genome[LENGTH]].tolist():
            if gene < 0:
                shapes.append((self._transformations[~gene], []))
            else:
                shapes[-1][1].append(Factor(INPUT, gene // RADIX, float(gene % RADIX - ZERO)))
        terms = [
            Term(self._transformed(function, tuple(factors)), coefficient, free=True)
            for (function, factors), coefficient in zip(shapes, coefficients.tolist(), strict=False)
        ]
        in_p = genome[ABOVE] + 1
        p, q = collected(terms[:in_p]), collected(terms[in_p:])
        return Rational(self._outers[genome[OUTER]], p, q)

    def _transformed(self, function: str, factors: tuple[Factor, ...]) -> tuple[Factor, ...]:
        """What a root or an absolute value need not cover stands outside it: sqrt(x**2) is x."""
        outside: list[Factor] = []
        for operator in operators_of(function):
            if operator in ("sqrt", "abs"):
                power = 0.5 if operator == "sqrt" else 1.0
                free = [f for f in (*outside, *factors) if self._is_plain(f, power)]
                factors = tuple(f for f in (*outside, *factors) if f not in free)
                outside = [f._replace(exponent=f.exponent * power) for f in free]
            factors = (Factor(operator, (Term(factors),)),) if factors else ()
        return combined((*outside, *factors))

    def _is_plain(self, factor: Factor, power: float) -> bool:
        """Whether this power of the factor is a whole power of an input, and never negative."""
        if factor.function != INPUT or (exponent := factor.exponent * power) % 1:
            return False
        return bool(exponent % 2 == 0 or self.problem.box[factor.column, 0] >= 0)
