"""Replace fitted coefficients by plain numbers, where the data cannot tell the difference."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.marquardt import Fit, Target, minimise
from lexfit.formula.program import CONSTANT, Program
from lexfit.formula.terms import Sum
from lexfit.formula.tree import Node, parameters_of, with_parameters
from lexfit.formula.writing import PI_POWERS
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.pruning import covariance_of
from lexfit.search.auto.sample import Sample

_MOST_DEVIATIONS = 3.0
_LEAST_DOUBT = 1e-11  # relative: rounding, on exact data
_VAGUEST, _VAGUEST_UNIT = 0.005, 0.03  # the most relative doubt at which a number is named; and 1


class Snapped(NamedTuple):
    terms: Sum
    error: float
    digits: float  # the nats that its numbers take: by their precision, or by their plainness


def snapped(terms: Sum, sample: Sample, target: Target) -> Snapped:
    """Snap the likeliest coefficient, refit the others, and go on while the fit holds."""
    layout = Layout(terms, sample)
    fit = _fitted(layout.program, target)
    named, refused = 0.0, set()
    while fit.error < math.inf:
        doubts = _doubts(layout.program, fit, sample)
        options = [option for option in _options(layout, doubts) if option[1] not in refused]
        if not options:
            digits = sum(max(-math.log(doubt) - 1, 0) for doubt in doubts.values())
            return Snapped(layout.read(layout.program), fit.error, named + digits)
        _, node, value, plainness = max(options)
        trial = Program(layout.program.codes.copy(), layout.program.values.copy())
        trial.codes[node], trial.values[node] = CONSTANT, value
        refit = _fitted(trial, target)
        allowed = fit.error * (1 + _MOST_DEVIATIONS**2 / max(sample.rows - len(fit.nodes), 1))
        if refit.error <= max(allowed, sample.floor):
            layout.program, fit, named = trial, refit, named + plainness
        else:
            refused.add(node)
    return Snapped(terms, math.inf, 0.0)


def with_short_decimals(tree: Node, data: Data, floor: float) -> Node:
    """An exact formula with 0.7 for 0.7000000000000004, as long as it stays exact."""
    values = [node.value for node in parameters_of(tree)]
    short = (float(f"{value:.9g}") for value in values)
    pairs = zip(short, values, strict=True)
    rounded = with_parameters(
        tree, (s if math.isclose(s, v, rel_tol=1e-11) else v for s, v in pairs)
    )
    return (
        rounded if data.rmse(evaluate(rounded, data.columns)) <= data.spread * floor**0.5 else tree
    )


def _fitted(program: Program, target: Target) -> Fit:
    return minimise(program, target, 40, 1e-6)


def _doubts(program: Program, fit: Fit, sample: Sample) -> dict[int, float]:
    """Each parameter's standard error as a share of its value, by node."""
    variance = max(fit.error, sample.floor) / max(sample.rows - len(fit.nodes), 1)
    errors = np.sqrt(variance * np.diag(covariance_of(fit.curvature))) * fit.units
    doubts = np.nan_to_num(errors / np.abs(program.values[fit.nodes]), nan=1.0)
    return dict(zip(fit.nodes.tolist(), np.clip(doubts, _LEAST_DOUBT, 1).tolist(), strict=True))


def _options(layout: Layout, doubts: dict[int, float]) -> Iterator[tuple[float, int, float, float]]:
    """For each plain number that is likelier than a fitted one: by how much, node, value, cost."""
    for node in layout.plain_coefficients():
        if node in doubts and doubts[node] < _VAGUEST_UNIT:
            value, doubt = float(layout.program.values[node]), doubts[node]
            # A fitted number may as well be a short decimal: 2.88 is no multiple of pi/12.
            digits = next(
                n for n in range(1, 18) if abs(float(f"{value:.{n - 1}e}") / value - 1) < doubt
            )
            unnamed = min(math.log(2.4 / doubt) - 1, 2 + math.log(10) * digits)
            for number, plainness in _plain_numbers(abs(value), doubt):
                deviations = abs(number / abs(value) - 1) / doubt
                odds = unnamed - plainness - deviations * deviations / 2
                if odds > 0 and deviations < _MOST_DEVIATIONS:
                    yield odds, node, math.copysign(number, value), plainness


def _plain_numbers(value: float, doubt: float) -> Iterator[tuple[float, float]]:
    """Simple fractions times powers of pi near a positive value, each with its cost in nats."""
    yield 1.0, 0.0
    if doubt < _VAGUEST and 1e-3 < value < 1e4:
        for power in PI_POWERS:
            for largest in (4, 12, 64) if doubt < 1e-7 else (4, 12):
                fraction = Fraction(value / math.pi**power).limit_denominator(largest)
                if 0 < fraction.numerator < 100 or (
                    fraction.denominator == 1 and fraction and not power
                ):
                    cost = 1 + 1.3 * math.log(fraction.numerator * fraction.denominator)
                    yield float(fraction) * math.pi**power, cost + 2.5 * abs(power)
