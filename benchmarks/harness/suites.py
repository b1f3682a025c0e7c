"""The suites: for each, named problems that turn a seed into rows and a way to score a formula."""

import csv
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.harness import (
    judge,
    laws_hard_kept,
    laws_kept,
    laws_tuning,
    laws_wider,
    laws_wider_kept,
    nguyen,
    tables,
)
from benchmarks.harness.generator import random_law
from benchmarks.harness.law import Box, Law, draw, numbered, wider
from benchmarks.harness.printed import Array, Printed

TRAINING_ROWS = 1000
FRESH_POINTS = 1000
LAW_SETS = {
    "laws-tuning": laws_tuning.LAWS,
    "laws-kept": laws_kept.LAWS,
    "laws-wider": laws_wider.LAWS,
    "laws-wider-kept": laws_wider_kept.LAWS,
    "laws-hard-kept": laws_hard_kept.LAWS,
}
# No line shows a formula fitted to one of these.
KEPT_BACK = {"laws-kept", "laws-wider-kept", "laws-hard-kept"}
LAW_SUITES = ("feynman", "feynman-noisy", "strogatz", *LAW_SETS, "random", "nguyen")
SUITES = (*LAW_SUITES, "tables", "noise")
NEED_DATA = {"feynman", "feynman-noisy", "strogatz", "tables"}


class Trial(NamedTuple):
    X: Array
    y: Array
    score: Callable[[Printed], dict[str, Any]]  # Gives a `verdict`, and `r2` where it has meaning.
    truth: str | None = None


Problem = Callable[[int], Trial]


def problems(suite: str, data: Path, generated: range) -> dict[str, Problem]:
    """`generated` holds the seeds from which the suites `random` and `noise` make problems."""
    match suite:
        case "feynman" | "feynman-noisy":
            rows = _index(data / "feynman.tsv")
            laws = {row["name"]: Law.named(row["formula"], row["variables"]) for row in rows}
            noise = 0.01 if suite == "feynman-noisy" else 0.0
            return {name: partial(_drawn, law, noise) for name, law in laws.items()}
        case _ if suite in LAW_SETS:
            return {name: partial(_drawn, law, 0.0) for name, law in LAW_SETS[suite].items()}
        case "strogatz":
            rows = _index(data / "strogatz.tsv")
            return {row["name"]: partial(_strogatz, data, row) for row in rows}
        case "random":
            return {f"random-{number}": partial(_random, number) for number in generated}
        case "nguyen":
            return {name: partial(_nguyen, problem) for name, problem in nguyen.PROBLEMS.items()}
        case "tables":
            return {name: partial(_table, data, name) for name in tables.table_names(data)}
        case "noise":
            return {f"noise-{number}": partial(_noise, number) for number in generated}
    raise ValueError(f"no suite is called {suite}")


def _index(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _rng(formula: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(formula.encode()), seed])


def _law_trial(formula: str, X: Array, y: Array, box: Box, rng: np.random.Generator) -> Trial:
    truth, fresh = Printed(formula), draw(box, FRESH_POINTS, rng)

    def score(model: Printed) -> dict[str, Any]:
        verdict = judge.verdict(model, truth, X, fresh)
        return {"verdict": verdict, "r2": judge.r_squared(model(X), truth(X))}

    return Trial(X, y, score, formula)


def _drawn(law: Law, noise: float, seed: int) -> Trial:
    rng = _rng(law.formula, seed)
    X = draw(law.box, TRAINING_ROWS, rng)
    y = Printed(law.formula)(X)
    y += rng.normal(0, noise * np.sqrt(np.mean(y**2)), len(y))
    return _law_trial(law.formula, X, y, wider(law.box), rng)


def _random(number: int, seed: int) -> Trial:
    return _drawn(random_law(number), 0.0, seed)


def _strogatz(data: Path, row: dict[str, str], seed: int) -> Trial:
    X, y = tables.read_table(data / "strogatz" / f"{row['name']}.tsv.gz")
    train, _ = tables.split_rows(len(y), seed)
    formula = numbered(row["formula"], ["x", "y"])
    box = tuple(zip(X.min(axis=0), X.max(axis=0), strict=True))
    return _law_trial(formula, X[train], y[train], box, _rng(formula, seed))


def _nguyen(problem: nguyen.Problem, seed: int) -> Trial:
    box = wider((problem.domain,) * problem.inputs)
    return _law_trial(problem.formula, *problem.training(), box, _rng(problem.formula, seed))


def _table(data: Path, name: str, seed: int) -> Trial:
    X, y, X_test, y_test = tables.split(data, name, seed, standardised=True)
    return Trial(
        X, y, lambda model: {"verdict": "fitted", "r2": judge.r_squared(model(X_test), y_test)}
    )


def _noise(number: int, seed: int) -> Trial:
    """A target that owes nothing to the inputs. Any 20 numbers in a row give every table shape."""
    rng = np.random.default_rng([number, seed])
    rows, columns = (30, 100, 300, 1000, 5000)[number % 5], (1, 3, 10, 50)[number % 4]
    X = rng.normal(size=(rows, columns)) if rng.random() < 0.5 else rng.random((rows, columns))
    y = [
        rng.normal(size=rows),
        rng.uniform(size=rows),
        rng.standard_t(3, rows),
        rng.lognormal(size=rows),
        rng.poisson(2.0, rows).astype(float),
    ][(number + number // 5) % 5] * 10.0 ** rng.integers(-3, 4)
    return Trial(X, y, lambda model: {"verdict": "overfit" if model.inputs else "constant"})
