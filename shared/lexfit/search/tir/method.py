"""TIR and ITEA as rounds.

In the papers' shape a unit is one child, and a round is a generation or a part of one. With islands
a unit is a share of the population, which evolves apart for some generations.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.search.protocol import Findings, Method, MethodState, Plan, Point
from lexfit.search.tir.choice import costs_of
from lexfit.search.tir.finishing import findings_of
from lexfit.search.tir.generations import Children, bred, evolved_apart, ranked, survivors_of
from lexfit.search.tir.genome import HEAD, LENGTH, TERMS
from lexfit.search.tir.population import Population
from lexfit.search.tir.scale import in_range, in_units
from lexfit.search.tir.settings import InteractionSettings, ITEASettings, TIRSettings
from lexfit.search.tir.space import Space

DEFAULT_WORK = 400_000
HALVINGS = (25, 50, 100)  # the generations after which half of the exponent ranges drop out
SHRINKING = 20  # An exact fit ends the search once this many generations find no smaller one.
# A fit this close, yet not exact, suggests a law that the population has settled on approximating.
NEARLY_EXACT = 1e-4
SHORTEST_ATTEMPT = 40  # generations. Later attempts last a fifth of all that went before.
# In estimated seconds, a round may last the first of these, or a tenth of the search so far.
BRIEF_ROUND, LONGEST_ROUND = 0.15, 2.0
LONGEST_HISTORY = 1024
YOUTH, LONGEST_APART = 8, 30  # generations
SMALLEST_ISLAND = 25


@dataclass(frozen=True)
class Lineage:
    """The population that evolves under one range of exponents, best first."""

    exponent_range: int
    population: Population


@dataclass(frozen=True, kw_only=True)
class State(MethodState):
    lineages: tuple[Lineage, ...]
    turn: int = 0  # the lineage that is breeding
    brood: Population  # its children so far
    generation: int = 0  # The first, number 0, is drawn at random.
    front: Population  # of all individuals so far, smallest first
    improved: int = 0  # the last generation to change the front's most accurate member
    restarted: int = 0  # the generation that was last drawn at random
    history: Floats  # rows of generation, median error and mean size


class TIR(Method[InteractionSettings, State, Children]):
    """Given the settings of ITEA it is that search, whose models are a special case."""

    state_type = State
    result_type = Children

    def __init__(self, data: Data, settings: InteractionSettings, seed: int) -> None:
        super().__init__(data, settings, seed)
        searched, self._unit = in_range(data)
        self.space = Space(searched, settings, seed)
        self._fitter = self.space.fitter
        self._spread = self._fitter.problem.spread * self._unit
        self._printed_sizes: dict[bytes, int] = {}

    @property
    def default_work(self) -> int:
        if self.settings.generations is None:
            return DEFAULT_WORK
        lineages, broods = len(self.settings.exponent_ranges), self.settings.generations + 1
        total, start = 0, 0
        for stop in (*(min(halving + 1, broods) for halving in HALVINGS), broods):
            total, start, lineages = total + lineages * (stop - start), stop, _half(lineages)
        return total * self.settings.population_size

    @classmethod
    def compile(cls) -> None:
        _exercise_kernels()

    def start(self) -> State:
        constant = np.zeros((1, HEAD), np.int32)
        constant[0, LENGTH] = HEAD
        front = self._fitter.scored(constant)
        ranges = range(len(self.settings.exponent_ranges))
        return State(
            lineages=tuple(Lineage(i, Population.empty()) for i in ranges),
            brood=Population.empty(),
            front=replace(front, errors=np.nan_to_num(front.errors)),  # never empty
            history=np.zeros((0, 3)),
        )

    def plan(self, state: State) -> Plan:
        if self._is_over(state):
            return Plan(0)
        each = self._seconds_each(state)
        if apart := self._generations_apart(state):
            seconds = apart * self.settings.population_size * each
            return Plan(self.settings.islands, seconds, "evolution")
        units = min(self.settings.population_size - len(state.brood), self._affordable(state))
        return Plan(units, units * each, "evolution")

    def run(self, state: State, units: range) -> Children:
        lineage = state.lineages[state.turn]
        parents, rules = lineage.population, self.space.rules[lineage.exponent_range]
        brood = self._brood_number(state)
        if not (apart := self._generations_apart(state)):
            numbers = range(len(state.brood) + units.start, len(state.brood) + units.stop)
            return bred(parents, self.space, rules, brood, numbers)
        stride = len(self.settings.exponent_ranges)
        broods = range(brood, brood + apart * stride, stride)
        return Children.joined(
            [evolved_apart(parents, self.space, rules, broods, island) for island in units]
        )

    def merge(self, state: State, results: Sequence[Children]) -> State:
        born, apart = Children.joined(results), self._generations_apart(state)
        front = Population.joined([state.front, born.notable, born.population]).front()
        ends = [(each.errors[-1], each.sizes[-1]) for each in (front, state.front)]
        generation = state.generation + max(0, apart - 1)
        state = replace(
            state,
            work=state.work + max(1, born.evaluated),
            points=(),
            brood=Population.joined([state.brood, born.population]),
            generation=generation,
            front=front,
            improved=state.improved if ends[0] == ends[-1] else generation,
        )
        if len(state.brood) == self.settings.population_size:
            state = self._end_turn(state, reunion=apart > 0)
        return self._end_generation(state) if state.turn == len(state.lineages) else state

    def findings(self, state: State, *, final: bool) -> Findings:
        generations, errors, sizes = state.history.T
        series = {
            "generation": generations.tolist(),
            "median_rmse": (np.sqrt(errors) * self._spread).tolist(),
            "mean_size": sizes.tolist(),
        }
        ranges = [self.settings.exponent_ranges[each.exponent_range] for each in state.lineages]
        traits: dict[str, str | int | float] = {
            "generations": max(0, state.generation - 1),
            "rows_searched": self.space.sample.rows,
            "exponent_ranges": ", ".join(f"{low} to {high}" for low, high in ranges),
            "size_penalty": self.space.penalty,
        }
        found = findings_of(state.front, self.space, final)
        best, *others = (in_units(tree, self._unit) for tree in (found.best, *found.others))
        return replace(found, best=best, others=others, series=series, traits=traits)

    def _is_over(self, state: State) -> bool:
        front, last = state.front, self.settings.generations
        if not len(self.space.inputs) or (last is not None and state.generation > last):
            return True
        exact = self.space.is_exact(front.errors[-1])
        constant = exact and front.genomes[-1, TERMS] == 0
        return bool(constant or (exact and state.generation > state.improved + SHRINKING))

    def _seconds_each(self, state: State) -> float:
        """A child's cost. At first all its terms are new; later the cache holds all but one."""
        genomes, rules = state.lineages[state.turn].population.genomes, self.space.rules[0]
        if len(genomes):
            terms = float(genomes[:, TERMS].mean())
            factors = (float(genomes[:, LENGTH].mean()) - HEAD) / max(terms, 1.0)
        else:
            terms = 0.7 * rules.first_terms
            factors = 2 if rules.sparse or rules.mutation_only else rules.most_factors / 2
        new_terms = max(1.0, terms / (1 + (state.generation - state.restarted) / 4))
        each_row = new_terms * (2 + 0.6 * factors + 0.1 * terms)
        return 1e-9 * (3000 + 15 * terms**2 + self.space.sample.rows * each_row)

    def _affordable(self, state: State) -> int:
        """The most children in the next round."""
        each = self._seconds_each(state)
        return int(min(max(BRIEF_ROUND / each, state.work / 10), LONGEST_ROUND / each)) or 1

    def _brood_number(self, state: State) -> int:
        ranges = len(self.settings.exponent_ranges)
        return state.generation * ranges + state.lineages[state.turn].exponent_range

    def _generations_apart(self, state: State) -> int:
        """How long the islands evolve in the next round. If 0, the population breeds as one.

        It does so while it is young, as easy laws fall at once, and while lineages race.
        """
        settings, age = self.settings, state.generation - state.restarted
        too_few = settings.population_size < SMALLEST_ISLAND * settings.islands
        if settings.islands == 1 or too_few or len(state.lineages) > 1 or len(state.brood):
            return 0
        if age < YOUTH or self.space.is_exact(state.front.errors[-1]):
            return 0
        affordable = self._affordable(state) // settings.population_size
        left = (settings.generations or inf) + 1 - state.generation
        return int(min(age // 2, LONGEST_APART, affordable, left))

    def _end_turn(self, state: State, *, reunion: bool) -> State:
        lineages, brood = list(state.lineages), state.brood
        if self.space.is_exact(state.front.errors[-1]):  # What is left is to shorten it.
            survivors = state.front.take(np.full(len(brood), len(state.front) - 1))
        elif reunion:
            survivors = ranked(brood, self.space)
        else:
            parents = lineages[state.turn].population
            survivors = survivors_of(parents, brood, self.space, self._brood_number(state))
        lineages[state.turn] = replace(lineages[state.turn], population=survivors)
        turn = state.turn + 1
        return replace(state, lineages=tuple(lineages), turn=turn, brood=Population.empty())

    def _end_generation(self, state: State) -> State:
        penalty = self.space.penalty
        lineages = sorted(state.lineages, key=lambda each: each.population.fitness(penalty).min())
        if state.generation in HALVINGS:
            del lineages[_half(len(lineages)) :]
        history = _extended(state.history, state.generation, lineages[0].population)
        if self._should_restart(state):
            lineages = [replace(each, population=Population.empty()) for each in lineages]
            state = replace(state, restarted=state.generation + 1)
        return replace(
            state,
            lineages=tuple(lineages),
            turn=0,
            generation=state.generation + 1,
            points=(self._point(state),),
            history=history,
        )

    def _should_restart(self, state: State) -> bool:
        error, age = state.front.errors[-1], state.generation - state.restarted
        close = error < NEARLY_EXACT and not self.space.is_exact(error)
        due = age >= max(SHORTEST_ATTEMPT, state.restarted // 5)
        return bool(self.settings.restarts and close and due)

    def _point(self, state: State) -> Point:
        best = int(np.argmin(costs_of(state.front, self.space)))
        rmse = float(np.sqrt(state.front.errors[best])) * self._spread
        return Point("evolution", state.work, rmse, self._printed_size(state.front, best))

    def _printed_size(self, front: Population, member: int) -> int:
        if self.settings.size_measure == "printed":
            return int(front.sizes[member])
        genome = front.take(np.array([member])).genomes
        if (key := genome.tobytes()) not in self._printed_sizes:
            (model,) = self._fitter.models(genome)
            self._printed_sizes = {key: model.tree.size if model else 1}
        return self._printed_sizes[key]


def _half(count: int) -> int:
    return (count + 1) // 2


def _extended(history: Floats, generation: int, population: Population) -> Floats:
    """Add a generation. A long run keeps one in two, then one in four, and so on."""
    if not len(errors := population.errors[population.errors < np.inf]):
        return history
    history = np.vstack([history, (generation, np.median(errors), population.sizes.mean())])
    stride = 1 << (generation // LONGEST_HISTORY).bit_length()
    return history[np.diff(history[:, 0] // stride, prepend=-1) > 0]


@cache
def _exercise_kernels() -> None:
    x = np.linspace(1.0, 2.0, 12)
    data = Data.of(x[:, None], np.cos(7 * x))
    for settings in (TIRSettings(population_size=8), ITEASettings(population_size=8)):
        method = TIR(data, settings, 0)
        state = method.start()
        state = method.merge(state, [method.run(state, range(8))])
        method.findings(state, final=True)
