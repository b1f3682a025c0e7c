"""Seeded random formulas, drawn again and again until one is a fair problem."""

import itertools

import numpy as np

from benchmarks.harness import symbolic
from benchmarks.harness.law import Box, Law, draw, wider
from benchmarks.harness.printed import FUNCTIONS, Array, Printed

SIZES = range(10, 23)
_RANGES = ((1.0, 5.0), (0.5, 3.0), (1.0, 3.0), (0.2, 1.5), (-2.0, 2.0), (-1.0, 3.0))
_UNARY = ("sin({})", "cos({})", "exp({})", "exp(-{})", "log({})", "sqrt({})", "tanh({})", "{}**2")
_BINARY = "++-***//"
_WIDEST_ARGUMENT = {"sin": 4 * np.pi, "cos": 4 * np.pi, "exp": 8.0, "tanh": 8.0}


def random_law(seed: int) -> Law:
    """A formula of 2 to 4 inputs. A third have idle columns, and a third have real scales.

    Each has a decimal constant inside a function, and half have a function inside a function.
    """
    rng = np.random.default_rng(seed)
    inputs = int(rng.integers(2, 5))
    columns = inputs + (int(rng.integers(1, 4)) if rng.random() < 1 / 3 else 0)
    scales = 10.0 ** rng.integers(-4, 6, columns) if rng.random() < 1 / 3 else np.ones(columns)
    box = tuple(_side(scale, rng) for scale in scales)
    used = {int(i): float(scales[i]) for i in rng.permutation(columns)[:inputs]}
    inner = [{"decimal"}, set(FUNCTIONS)] if rng.random() < 1 / 2 else [{"decimal"}]
    X, outer = draw(box, 300, rng), _probes(wider(box), rng)
    while True:
        leaves = [*used, *rng.choice(list(used), rng.integers(0, 6 - inputs))]
        text = _grow([_leaf(i, used[i], rng) for i in rng.permutation(leaves)], rng)
        formula = Printed(text)
        if (
            all(kinds & _inside_functions(formula) for kinds in inner)
            and _every_part_shows(formula, X)
            and _has_no_pole(formula, outer)
            and symbolic.size(formula) in SIZES
        ):
            return Law(text, box)


def _side(scale: float, rng: np.random.Generator) -> tuple[float, float]:
    low, high = _RANGES[rng.integers(len(_RANGES))]
    return float(low * scale), float(high * scale)


def _decimal(rng: np.random.Generator, scale: float = 1.0) -> str:
    """Three digits that do not end in 0, between 0.21 and 3.49 before scaling."""
    hundredths = 10 * rng.integers(2, 35) + rng.integers(1, 10)
    return repr(float(f"{hundredths / 100 / scale:.3g}"))


def _leaf(column: int, scale: float, rng: np.random.Generator) -> str:
    return f"x{column}" if scale == 1 else f"({_decimal(rng, scale)}*x{column})"


def _grow(leaves: list[str], rng: np.random.Generator) -> str:
    """A tree over the leaves, in order, with constants and functions strewn on its nodes."""
    if len(leaves) == 1:
        text = leaves[0]
    else:
        cut, sign = rng.integers(1, len(leaves)), _BINARY[rng.integers(len(_BINARY))]
        text = f"({_grow(leaves[:cut], rng)} {sign} {_grow(leaves[cut:], rng)})"
    if rng.random() < 0.35:
        text = f"({_decimal(rng)} {'**+-'[rng.integers(4)]} {text})"
    if rng.random() < 0.35:
        text = f"({_UNARY[rng.integers(len(_UNARY))].format(text)})"
    return text


def _inside_functions(formula: Printed) -> set[str]:
    """The kinds of step that occur within some function's argument."""
    below: list[set[str]] = []
    inside: set[str] = set()
    for kind, operands, _ in formula.steps:
        below.append({kind}.union(*(below[i] for i in operands)))
        if kind in FUNCTIONS:
            inside |= below[operands[0]]
    return inside


@np.errstate(all="ignore")
def _every_part_shows(formula: Printed, X: Array) -> bool:
    """Each part moves the result, and each function bends without turning into noise."""
    values = formula.values(X)
    spread = values[-1].std()
    if not spread > 1e-3 * np.abs(values[-1]).max():
        return False
    slopes = formula.slopes(values)
    for i, (kind, operands, _) in enumerate(formula.steps):
        if kind in FUNCTIONS:
            argument = values[operands[0]]
            bends = np.corrcoef(argument, values[i])[0, 1] ** 2 < 0.998
            if not (bends and np.ptp(argument) < _WIDEST_ARGUMENT.get(kind, np.inf)):
                return False
        if values[i].ndim and not np.std(slopes[i] * (values[i] - values[i].mean())) > spread / 20:
            return False
    # An input can cancel, as in x0/x0, though each of its occurrences matters.
    for column in formula.inputs:
        shuffled = X.copy()
        shuffled[:, column] = X[::-1, column]
        if not np.std(formula(shuffled) - values[-1]) > spread / 20:
            return False
    return True


def _probes(box: Box, rng: np.random.Generator) -> Array:
    """Points in the box and its corners, where the extremes tend to be."""
    return np.vstack([draw(box, 5000, rng), list(itertools.product(*box))])


def _has_no_pole(formula: Printed, X: Array) -> bool:
    """Divisors, and the arguments of log and sqrt, keep one sign and stay well clear of zero."""
    values = formula.values(X)
    guarded = (
        values[step.operands[-1]]
        for step in formula.steps
        if step.kind in ("truediv", "log", "sqrt")
    )
    return bool(np.isfinite(values[-1]).all()) and all(
        (value / np.median(value)).min() > 0.02 for value in guarded
    )
