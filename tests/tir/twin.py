"""TIR's evaluation in plain NumPy, with `lstsq`: the slow twin of the kernels."""

from typing import NamedTuple

import numpy as np

from lexfit.search.tir.genome import ABOVE, HEAD, LENGTH, OUTER, RADIX, ZERO

FUNCTIONS = {
    "identity": np.positive,
    "tanh": np.tanh,
    "sin": np.sin,
    "cos": np.cos,
    "log": np.log,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "sqrt_abs": lambda x: np.sqrt(np.abs(x)),
    "abs": np.abs,
    "tan": np.tan,
    "asin": np.arcsin,
    "atan": np.arctan,
}
INVERSES = {
    "identity": np.positive,
    "sqrt": np.square,
    "exp": np.log,
    "log": np.exp,
    "atan": np.tan,
    "tan": np.arctan,
    "tanh": np.arctanh,
}


class Individual(NamedTuple):
    g: str
    p: list  # of (f, {input: exponent})
    q: list


def decode(genome, space):
    terms = []
    for gene in genome[HEAD : genome[LENGTH]].tolist():
        if gene < 0:
            terms.append((space.settings.transformations[~gene], {}))
        else:
            terms[-1][1][gene // RADIX] = gene % RADIX - ZERO
    return Individual(space.outers[genome[OUTER]], terms[: genome[ABOVE]], terms[genome[ABOVE] :])


def encode(individual, space):
    genes = []
    for f, powers in individual.p + individual.q:
        genes.append(~space.settings.transformations.index(f))
        genes += [i * RADIX + ZERO + k for i, k in sorted(powers.items())]
    g, p, q = individual
    head = [HEAD + len(genes), space.outers.index(g), len(p), len(p) + len(q)]
    return np.array([head + genes], np.int32)


def column(term, columns):
    f, powers = term
    return FUNCTIONS[f](np.prod([columns[i] ** k for i, k in powers.items()], axis=0))


@np.errstate(all="ignore")
def error(individual, data, fitted, scored):
    """The mean squared error over the variance, and the condition number of the fit."""
    g, z, weights = individual.g, INVERSES[individual.g](data.y), data.root_weights
    t = np.array([np.ones(data.rows), *(column(term, data.columns) for term in individual.p)])
    u = np.array([column(term, data.columns) for term in individual.q]).reshape(-1, data.rows)
    design = (np.vstack([t, -z * u]) * weights)[:, :fitted].T
    scale = np.abs(design).max(axis=0)
    solution, _, _, singular = np.linalg.lstsq(design / scale, (z * weights)[:fitted])
    a, b = np.split(solution / scale, [len(t)])
    residual = weights * (FUNCTIONS[g](a @ t / (1 + b @ u)) - data.y) / data.spread
    return np.mean(residual[scored:] ** 2), singular[0] / singular[-1]
