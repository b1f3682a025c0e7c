"""What every step of an island works with: the sample, the settings, chance, and its work done."""

import random
from collections.abc import Sequence

from lexfit.formula.marquardt import Target
from lexfit.formula.operators import FUNCTIONS
from lexfit.formula.terms import Factor, Sum
from lexfit.search.auto.cost import input_cost, is_allowed, size_of
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.settings import AutoSettings


class Context:
    def __init__(
        self, sample: Sample, settings: AutoSettings, key: str, archive: Sequence[Factor] = ()
    ) -> None:
        self.sample = sample
        self.settings = settings
        self.archive = archive
        self.rng = random.Random(key)
        self.per_input = input_cost(len(sample.varying))
        # A square root is held as a power.
        self.functions = [op for op in settings.operators if op in FUNCTIONS and op != "sqrt"]
        self.fits_powers = "pow" in settings.operators
        # Each step adds what its arrays' shapes say it costs, so one unit is near a microsecond.
        self.work = 0.0
        self.price = 0.1  # the rise in log(error) that one nat of description is worth just now
        self.weighting = 0  # which of the sample's targets is being fitted just now

    @property
    def target(self) -> Target:
        return self.sample.targets[self.weighting]

    def allows(self, terms: Sum) -> bool:
        """Whether a formula keeps to the settings."""
        settings = self.settings
        return size_of(terms, 1e-9) <= settings.max_size and is_allowed(terms, settings.operators)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability
