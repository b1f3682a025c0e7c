"""Scored individuals, and the ways in which they survive."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.search.streams import new_stream
from lexfit.search.tir.genome import HEAD, LENGTH, Genes
from lexfit.search.tir.selection import hold_tournaments, rank_fronts


@dataclass(frozen=True)
class Population:
    genomes: Genes  # a row each, no wider than the longest
    errors: Floats  # the mean squared error over the target's variance, or infinity
    sizes: Ints

    def __len__(self) -> int:
        return len(self.errors)

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, HEAD), np.int32), np.zeros(0), np.zeros(0, np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        errors = np.concatenate([part.errors for part in parts])
        genomes = np.zeros((len(errors), max(part.genomes.shape[1] for part in parts)), np.int32)
        start = 0
        for part in parts:
            genomes[start : start + len(part), : part.genomes.shape[1]] = part.genomes
            start += len(part)
        return cls(genomes, errors, np.concatenate([part.sizes for part in parts]))

    def take(self, members: Ints) -> Self:
        width = self.genomes[members, LENGTH].max(initial=HEAD)
        genomes = np.ascontiguousarray(self.genomes[members, :width])
        return type(self)(genomes, self.errors[members], self.sizes[members])

    def fitness(self, penalty: float) -> Floats:
        """1 - R², plus the penalty on size. Lower is better."""
        return self.errors + penalty * self.sizes

    def by_fitness(self, penalty: float) -> Self:
        return self.take(np.argsort(self.fitness(penalty), kind="stable"))

    def by_tournaments(self, count: int, penalty: float, seed: int, brood: int) -> Self:
        winners = np.empty(count, np.int64)
        hold_tournaments(len(self), seed, brood, new_stream(), winners)
        return self.take(np.argsort(self.fitness(penalty), kind="stable")[np.sort(winners)])

    def by_nsga2(self, count: int) -> Self:
        """The first by front, and within a front the least crowded."""
        order = np.lexsort((self.errors, self.sizes))
        (lasts, ranks), crowding = np.empty((2, len(self)), np.int64), np.empty(len(self))
        rank_fronts(self.sizes[order], self.errors[order], lasts, ranks, crowding)
        return self.take(order[np.lexsort((-crowding, ranks))[:count]])

    def front(self) -> Self:
        """Each one that is more accurate than all smaller ones, smallest first."""
        order = np.lexsort((self.errors, self.sizes))
        lowest = np.minimum.accumulate(np.r_[np.inf, self.errors[order]])
        return self.take(order[lowest[1:] < lowest[:-1]])
