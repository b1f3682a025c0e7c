"""One generation, which is breeding and then survival; and several of them on an island."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from lexfit.search.streams import new_stream
from lexfit.search.tir.breeding import breed
from lexfit.search.tir.draws import Rules
from lexfit.search.tir.genome import HEAD
from lexfit.search.tir.population import Population
from lexfit.search.tir.space import Space


@dataclass(frozen=True)
class Children:
    population: Population
    evaluated: int  # A child that is identical to its parent is not.
    notable: Population = field(default_factory=Population.empty)  # the front of any before them

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            Population.joined([part.population for part in parts]),
            sum(part.evaluated for part in parts),
            Population.joined([part.notable for part in parts]),
        )


def bred(parents: Population, space: Space, rules: Rules, brood: int, numbers: range) -> Children:
    """These children of a brood, scored. Parents come best first."""
    longest = HEAD + rules.most_terms * (1 + rules.most_factors)
    if len(parents):  # A child is at most two parents and a term.
        longest = min(longest, 2 * parents.genomes.shape[1] + 1 + rules.most_factors)
    genomes, twins = np.zeros((len(numbers), longest), np.int32), np.empty(len(numbers), np.int64)
    breed(parents.genomes, rules, (space.seed, brood, numbers.start), new_stream(), genomes, twins)
    new = twins < 0
    scored = space.fitter.scored(genomes[new])
    twins[new] = len(parents) + np.arange(len(scored))
    return Children(Population.joined([parents, scored]).take(twins), len(scored))


def survivors_of(parents: Population, children: Population, space: Space, brood: int) -> Population:
    """As many as there are children, best first."""
    if space.tir and space.tir.selection == "generational":
        return children.by_fitness(space.penalty)
    pool = Population.joined([parents, children])
    if space.tir:
        return pool.by_nsga2(len(children))
    return pool.by_tournaments(len(children), space.penalty, space.seed, brood)


def ranked(population: Population, space: Space) -> Population:
    """All of them, best first."""
    if space.tir and space.tir.selection == "nsga2":
        return population.by_nsga2(len(population))
    return population.by_fitness(space.penalty)


def evolved_apart(
    everyone: Population, space: Space, rules: Rules, broods: range, island: int
) -> Children:
    """An island's members after these broods.

    The population is dealt out by rank, as cards are, and every island is offered its front.
    """
    islands = space.settings.islands
    hand = everyone.take(np.arange(island, len(everyone), islands))
    members = ranked(Population.joined([everyone.front(), hand]), space).take(np.arange(len(hand)))
    evaluated, born = 0, []
    for brood in broods:
        own = ~(brood * islands + island)  # Negative, so no brood of the whole has its streams.
        children = bred(members, space, rules, own, range(len(members)))
        members = survivors_of(members, children.population, space, own)
        evaluated += children.evaluated
        born.append(children.population)
    return Children(members, evaluated, Population.joined(born).front())
