"""Tables, and searches driven round by round."""

import numpy as np

from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.rounds import Search
from lexfit.search.spec import Spec

CONFIGURATIONS = [("tir", "default"), ("tir", "paper"), ("itea", "default"), ("itea", "paper")]


def inputs(rows=200, columns=3, low=1.0, high=3.0):
    return np.random.default_rng(0).uniform(low, high, (rows, columns))


def noisy_table(rows=200, weighted=False):
    """No TIR model fits it exactly. Its target is between 0 and 1, so that every g is usable."""
    rng = np.random.default_rng(1)
    X = inputs(rows, 4) - [0, 0, 0, 2]
    y = 0.5 + 0.3 * np.sin(1.7 * X[:, 0] + X[:, 3]) / X[:, 1] + rng.normal(0, 0.02, rows)
    return Data.of(X, y, weights=rng.uniform(0.1, 5, rows) if weighted else None)


def search_of(data, method="tir", seed=0, **settings):
    return Search(data, Spec.checked(method, seed=seed, settings=settings, holdout=0))


def states(search, rounds):
    """The state after each round."""
    method = search.method
    state = method.start()
    for _ in range(rounds):
        if not (units := method.plan(state).units):
            return
        yield (state := method.merge(state, [method.run(state, range(units))]))


def fit(X, y, method="tir", work=100_000, weights=None, **settings):
    spec = Spec.checked(method, max_work=work, settings=settings, holdout=0)
    return search_locally(Data.of(X, y, weights=weights), spec)


def formula(X, y, **settings):
    return str(fit(X, y, **settings).report.best.formula)
