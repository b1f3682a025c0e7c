"""Seeded random trees over every operator."""

import numpy as np

from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import call, constant, parameter, variable


def random_tree(rng, inputs=3, depth=4):
    if depth == 0 or rng.random() < 0.15:
        kind = rng.random()
        if kind < 0.6:
            return variable(rng.integers(inputs))
        return parameter(rng.normal()) if kind < 0.85 else constant(rng.integers(-3, 4) or 0.5)
    names = list(OPERATORS) if rng.random() < 0.6 else ["add", "sub", "mul", "div", "pow"]
    name = names[rng.integers(len(names))]
    return call(name, *(random_tree(rng, inputs, depth - 1) for _ in range(OPERATORS[name].arity)))


def random_trees(count, seed=0, **options):
    rng = np.random.default_rng(seed)
    return [random_tree(rng, **options) for _ in range(count)]
