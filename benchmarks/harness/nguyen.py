"""The built-in Nguyen problems, with their truth worked out by the harness's own evaluator."""

from dataclasses import asdict

from benchmarks.harness.printed import Array, Printed
from lexfit.experiments.suites import NGUYEN, Nguyen


class Problem(Nguyen):
    @property
    def inputs(self) -> int:
        return len(self.names)

    def truth(self, X: Array) -> Array:
        return Printed(self.formula)(X)

    def training(self, points_per_axis: int = 100) -> tuple[Array, Array]:
        """An evenly spaced mesh over the domain, and the truth on it."""
        X = self.mesh(self.domain, points_per_axis)
        return X, self.truth(X)


PROBLEMS = {name: Problem(**asdict(problem)) for name, problem in NGUYEN.items()}
