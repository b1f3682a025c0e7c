"""Tables 3 and 4 of the MGP paper (Trujillo, arXiv 2606.10237), beside its own figures.

python -m benchmarks.mgp_paper [--seeds 30] [--mesh 100] [--presets printed paper default]
"""

import argparse
import time
from typing import NamedTuple

import numpy as np

from benchmarks.harness.nguyen import PROBLEMS, Problem
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.mgp.method import MGP
from lexfit.search.mgp.settings import PRESETS
from lexfit.search.report import Report
from lexfit.search.spec import Spec

# Of 30 runs: recovered, and entering each boosting stage (the paper gives these as percentages).
TABLE_3 = {
    "nguyen-1": (30, 0, 0),
    "nguyen-2": (30, 0, 0),
    "nguyen-3": (30, 9, 0),
    "nguyen-4": (30, 22, 5),
    "nguyen-5": (28, 2, 2),
    "nguyen-6": (30, 0, 0),
    "nguyen-9": (28, 14, 2),
    "nguyen-10": (28, 2, 2),
    "nguyen-12": (30, 25, 12),
}


class Approximation(NamedTuple):
    scores: list[tuple[float, float]]  # RMSE and R²: train median, train best, test median and best
    degree: int
    polynomial: tuple[float, float]  # train and test RMSE


TABLE_4 = {
    "nguyen-7": Approximation(
        [(1.14, 0.77), (0.29, 0.97), (2.24, -16.16), (1.58, -7.4)], 6, (0.14, 7.6e2)
    ),
    "nguyen-8": Approximation(
        [(0.27, 0.70), (0.07, 0.97), (0.74, -0.07), (0.29, 0.84)], 7, (0.004, 2.0e2)
    ),
    "nguyen-11": Approximation(
        [(81.9, 0.89), (23.6, 0.96), (2.1e8, -0.02), (5.3e7, 0.0)], 8, (1.37, 6.9e8)
    ),
}


def training(problem: Problem, mesh: int) -> tuple[np.ndarray, np.ndarray]:
    return problem.training(100 if problem.inputs == 1 else mesh)


def runs(problem: Problem, settings: dict, seeds: int, mesh: int) -> list[Report]:
    data = Data.of(*training(problem, mesh))
    specs = (Spec.checked("mgp", seed=seed, settings=settings) for seed in range(seeds))
    return [search_locally(data, spec).report for spec in specs]


def is_recovered(report: Report, problem: Problem) -> bool:
    """Judged at 500 fresh points, over twice the training range."""
    low = min(problem.domain[0], 2 * problem.domain[0])
    X = np.random.default_rng(0).uniform(low, 2 * problem.domain[1], (500, problem.inputs))
    return np.allclose(report.best.formula.predict(X), problem.truth(X), rtol=1e-6, atol=1e-6)


def row(label: str, cells: list, width: int = 17) -> None:
    print(f"{label:24}" + "".join(f"{cell:>{width}}" for cell in cells), flush=True)


def table_3(presets: list[str], seeds: int, mesh: int) -> None:
    print(f"Table 3. Runs recovered of {seeds} (entering the first boosting stage, the second)")
    row("", ["published, of 30", *presets])
    totals, seconds = np.zeros(len(presets), int), np.zeros(len(presets))
    for name, published in TABLE_3.items():
        counts = []
        for column, preset in enumerate(presets):
            start = time.process_time()
            reports = runs(PROBLEMS[name], {"preset": preset}, seeds, mesh)
            seconds[column] += time.process_time() - start
            boosted = np.array([report.traits["boosting_stages"] for report in reports])
            recovered = sum(is_recovered(report, PROBLEMS[name]) for report in reports)
            counts.append((recovered, (boosted >= 1).sum(), (boosted == 2).sum()))
            totals[column] += recovered
        row(name, ["{} ({}, {})".format(*count) for count in (published, *counts)])
    row("total", [sum(published[0] for published in TABLE_3.values()), *totals])
    row("CPU seconds a run", ["", *(f"{each / seeds / len(TABLE_3):.3f}" for each in seconds)])


def table_4(presets: list[str], seeds: int, mesh: int) -> None:
    print("\nTable 4. RMSE / R², testing on [5, 10]")
    row("", ["train median", "train best", "test median", "test best"], 21)
    for name, published in TABLE_4.items():
        problem = PROBLEMS[name]
        X, y = training(problem, mesh)
        beyond = np.interp(X, problem.domain, (5, 10))
        samples = (X, y), (beyond, problem.truth(beyond))
        lines = {"published": published.scores}
        for preset in presets:
            formulas = [r.best.formula for r in runs(problem, {"preset": preset}, seeds, mesh)]
            lines[preset] = []
            for inputs, truth in samples:
                errors = [rmse(formula.predict(inputs), truth) for formula in formulas]
                summary = np.median(errors), min(errors)
                lines[preset] += [(error, 1 - error**2 / truth.var()) for error in summary]
        for label, scores in lines.items():
            row(f"{name} {label}", [f"{error:.3g} / {r2:.3g}" for error, r2 in scores], 21)

        weights = np.linalg.lstsq(monomials(X, published.degree), y)[0]
        errors = [rmse(monomials(X, published.degree) @ weights, y) for X, y in samples]
        print(
            f"{name} polynomial of degree {published.degree}, train and test RMSE:",
            "{:.3g}, {:.3g} (published: {:.3g}, {:.3g})\n".format(*errors, *published.polynomial),
        )


def monomials(X: np.ndarray, degree: int) -> np.ndarray:
    """Every product of powers up to this total degree, of inputs scaled from (0, 5] to (-1, 1]."""
    powers = [p for p in np.ndindex(*[degree + 1] * X.shape[1]) if sum(p) <= degree]
    return np.column_stack([np.prod((X / 2.5 - 1) ** p, axis=1) for p in powers])


def rmse(predicted: np.ndarray, truth: np.ndarray) -> float:
    return Data.of(truth[:, None], truth).rmse(predicted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--mesh", type=int, default=100, help="points per axis, with two inputs")
    parser.add_argument("--presets", nargs="+", choices=PRESETS, default=list(PRESETS)[::-1])
    options = parser.parse_args()
    MGP.compile()
    table_3(options.presets, options.seeds, options.mesh)
    table_4(options.presets, options.seeds, options.mesh)


if __name__ == "__main__":
    main()
