"""What the settings mean on one table: the rows searched, the rules of variation, the limits."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexfit.arrays import Bools, Floats, Ints
from lexfit.data import Data
from lexfit.formula.intervals import input_box
from lexfit.search.tir.cache import CACHE_BYTES
from lexfit.search.tir.draws import Rules
from lexfit.search.tir.fitter import Fitter
from lexfit.search.tir.problem import Limits, problem_of, split_of, usable_outers
from lexfit.search.tir.settings import InteractionSettings, ITEASettings, TIRSettings


@dataclass(frozen=True)
class Space:
    data: Data
    settings: InteractionSettings
    seed: int

    @cached_property
    def tir(self) -> TIRSettings | None:
        return self.settings if isinstance(self.settings, TIRSettings) else None

    @cached_property
    def sample(self) -> Data:
        return self.data.sample(self.settings.max_rows, self.seed)

    @cached_property
    def box(self) -> Floats:
        return input_box(self.data, self.settings.domains)

    @cached_property
    def surroundings(self) -> tuple[Floats, Floats]:
        """A wider box, and the sample spread wider. An input of one sign is taken to keep it."""
        columns, (low, high) = self.sample.columns, self.box.T[:, :, None]
        floor, ceiling = np.where(low >= 0, 0.0, -np.inf), np.where(high <= 0, 0.0, np.inf)
        wider = np.clip(self.box + 0.1 * (high - low) * [-1, 1], floor, ceiling)
        centre = np.median(columns, axis=1, keepdims=True)
        spread = centre + 1.5 * (columns - centre)
        return wider, np.clip(spread, floor + low / 2, ceiling + high / 2)

    @cached_property
    def inputs(self) -> Ints:
        return np.flatnonzero(self.sample.box[:, 0] < self.sample.box[:, 1])

    @cached_property
    def outers(self) -> tuple[str, ...]:
        return usable_outers(self.tir.outer_functions if self.tir else (), self.data)

    @property
    def checks_poles(self) -> bool:
        return not self.tir or self.tir.check_poles

    @cached_property
    def is_small(self) -> bool:
        """Whether the small-data rule holds."""
        rows, inputs = self.data.rows, self.data.inputs
        holds = {"samples": rows <= 100, "dim": inputs <= 6, "points": rows * inputs <= 1000}
        return (holds | {"always": True}).get(self.settings.small_data_rule or "", False)

    @cached_property
    def penalty(self) -> float:
        return self.settings.size_penalty if self.is_small else 0.0

    @cached_property
    def budget(self) -> int:
        """A stated budget leaves as many rows as coefficients, so that a fit is some evidence."""
        fitted, _ = split_of(self.sample.rows, self.settings.validation)
        if self.settings.max_terms is None:
            return max(5, min(15, fitted // 10))
        return max(1, min(self.settings.max_terms, fitted // 2 - 1))

    @property
    def counts_factors(self) -> bool:
        return bool(self.tir and self.tir.budget_counts == "factors")

    @property
    def most_terms(self) -> int:
        """Under a budget of factors, crossover may join a full p to a full q."""
        return 2 * self.budget if self.counts_factors else self.budget

    @cached_property
    def rules(self) -> list[Rules]:
        """One for each range of exponents."""
        return [self._rules(*ends) for ends in self.settings.exponent_ranges]

    @cached_property
    def fitter(self) -> Fitter:
        """The search's, on the sample."""
        return self.fitter_for(self.sample, self.settings.validation)

    def is_exact(self, errors: Floats | float) -> Bools:
        return np.asarray(errors) <= self.fitter.problem.exact

    def fitter_for(self, data: Data, validation: str, cache_bytes: int = CACHE_BYTES) -> Fitter:
        settings, outers = self.settings, self.outers
        limits, poles = self._limits(), self.checks_poles
        problem = problem_of(data, self.box, settings, outers, limits, poles, validation)
        return Fitter(problem, settings.transformations, outers, self.most_terms, cache_bytes)

    def _limits(self) -> Limits:
        if self.settings.term_limits == "absolute":
            magnitude, width = (1e50, 1e-8) if self.tir else (1e150, 1e-10)
            return Limits(magnitude, width, angle=np.inf, support=0.0)
        # A wave with under two rows to a turn fits noise, and a spike at a row or two an outlier.
        rows = self.sample.rows
        return Limits(np.inf, 0.0, angle=math.pi * rows, support=min(3.0, rows / 20))

    def _rules(self, lowest: int, highest: int) -> Rules:
        settings, tir, sparse = self.settings, self.tir, self.settings.sparse_terms
        exponents = np.array([k for k in range(lowest, highest + 1) if k])
        most_factors = min(settings.max_factors, len(self.inputs))
        return Rules(
            inputs=self.inputs,
            no_division=sparse & (self.box[:, 0] <= 0) & (self.box[:, 1] >= 0),
            exponents=exponents.repeat(81 // exponents**2 if sparse else 1),
            lowest=lowest,
            highest=highest,
            transformations=len(settings.transformations),
            outers=len(self.outers),
            first_terms=self.budget,
            least_terms=settings.min_terms if isinstance(settings, ITEASettings) else 1,
            most_terms=self.most_terms,
            most_factors=most_factors,
            factor_budget=self.budget if self.counts_factors else self.budget * most_factors + 1,
            sparse=sparse,
            grow_denominator=bool(tir and tir.grow_denominator),
            crossover_rate=tir.crossover_rate if tir else 0.0,
            mutation_rate=tir.mutation_rate if tir else 1.0,
            mutation_only=not tir,
        )
