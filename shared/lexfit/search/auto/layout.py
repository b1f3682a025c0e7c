"""A sum of terms laid out as a program for the kernels, and read back after a fit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lexfit.arrays import Ints
from lexfit.formula.dispatch import CODES
from lexfit.formula.program import ADD, CONSTANT, MUL, PARAMETER, POW, VARIABLE, Program
from lexfit.formula.terms import Factor, Sum, Term
from lexfit.search.auto.sample import Sample

_EXP = CODES["exp"]


class FactorNodes(NamedTuple):
    root: int
    inner: "SumNodes | None"

    @property
    def exponent(self) -> int:
        """The node of a fitted exponent."""
        return self.root - (1 if self.inner else 2)


class TermNodes(NamedTuple):
    """A term's nodes run from `first` to `root`."""

    first: int
    root: int
    factors: list[FactorNodes]

    @property
    def coefficient(self) -> int:
        return self.root - 1 if self.factors else self.root


class SumNodes(NamedTuple):
    root: int
    terms: list[TermNodes]


class Layout:
    def __init__(self, terms: Sum, sample: Sample) -> None:
        self.terms = terms
        self.sample = sample
        self._codes: list[int] = []
        self._values: list[float] = []
        self.nodes = self._sum(terms)
        self.program = Program(np.array(self._codes), np.array(self._values, np.float64))

    def read(self, program: Program) -> Sum:
        """The terms with this program's numbers. A parameter made a constant is no longer free."""
        return self._read_sum(
            self.terms, self.nodes, program.codes.tolist(), program.values.tolist()
        )

    def unit(self, factors: tuple[Factor, ...]) -> float:
        """What these factors' nodes are divided by, since fitted powers are of centred inputs."""
        unit = 1.0
        for _, argument, exponent, free in factors:
            if free and isinstance(argument, int):
                unit *= self.sample.scales[argument] ** exponent
        return unit

    def _sum(self, terms: Sum) -> SumNodes:
        codes, values, nodes = self._codes, self._values, []
        for factors, coefficient, free in terms or (Term((), 0.0),):
            first, placed = len(codes), []
            for factor in factors:
                placed.append(self._factor(factor))
                if len(placed) > 1:
                    codes.append(MUL)
                    values.append(0.0)
            codes.append(PARAMETER if free else CONSTANT)
            values.append(coefficient * self.unit(factors))
            if factors:
                codes.append(MUL)
                values.append(0.0)
            nodes.append(TermNodes(first, len(codes) - 1, placed))
            if len(nodes) > 1:
                codes.append(ADD)
                values.append(0.0)
        return SumNodes(len(codes) - 1, nodes)

    def _factor(self, factor: Factor) -> FactorNodes:
        function, argument, exponent, free = factor
        codes, values, inner = self._codes, self._values, None
        if not isinstance(argument, int):
            inner = self._sum(argument)
            if function in CODES:
                codes.append(CODES[function])
                values.append(0.0)
        elif free:
            codes += (VARIABLE, PARAMETER, MUL, _EXP)
            values += (self.sample.inputs + argument, exponent, 0.0, 0.0)
            return FactorNodes(len(codes) - 1, None)
        else:
            codes.append(VARIABLE)
            values.append(argument)
        if free or exponent != 1:
            codes += (PARAMETER if free else CONSTANT, POW)
            values += (exponent, 0.0)
        return FactorNodes(len(codes) - 1, inner)

    def _read_sum(self, terms: Sum, nodes: SumNodes, codes: list[int], values: list[float]) -> Sum:
        read = []
        for term, placed in zip(terms, nodes.terms, strict=False):
            at = placed.coefficient
            coefficient, factors = values[at], []
            for factor, own in zip(term.factors, placed.factors, strict=True):
                function, argument, exponent, free = factor
                if free:
                    node = own.exponent
                    exponent, free = values[node], codes[node] == PARAMETER
                    if isinstance(argument, int):
                        coefficient /= self.sample.scales[argument] ** exponent
                if own.inner:
                    argument = self._read_sum(factor.inner, own.inner, codes, values)
                factors.append(Factor(function, argument, exponent, free))
            read.append(Term(tuple(factors), coefficient, codes[at] == PARAMETER))
        return tuple(read)

    def term_starts(self) -> Ints:
        """By node: for a coefficient, the first node of its term, and otherwise -1."""
        starts = np.full(len(self._codes), -1)
        for _, nodes in _terms_in(self.terms, self.nodes):
            starts[nodes.coefficient] = nodes.first
        return starts

    def plain_coefficients(self) -> list[int]:
        """The nodes of the coefficients that stand in the user's units, with no fitted power."""
        return [
            nodes.coefficient
            for term, nodes in _terms_in(self.terms, self.nodes)
            if not any(factor.free for factor in term.factors)
        ]


def _terms_in(terms: Sum, nodes: SumNodes) -> Iterator[tuple[Term, TermNodes]]:
    for term, placed in zip(terms, nodes.terms, strict=False):
        yield term, placed
        for factor, (_, inner) in zip(term.factors, placed.factors, strict=True):
            if inner:
                yield from _terms_in(factor.inner, inner)
