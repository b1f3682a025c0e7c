"""The linear fit that a formula has to beat."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.evidence.holdout import MOST_SEARCHED, Split
from lexfit.evidence.refit import refitted
from lexfit.evidence.scores import Scores, scores_of
from lexfit.formula.tree import Node, parameter, variable

_BLOCK = 2048  # rows at a time, which spares a copy of the table
_MOST_PRODUCTS = 10**9  # rows times inputs squared; a table with more is sampled


@dataclass(frozen=True)
class Baseline:
    """Weighted least squares on every input and a constant."""

    size: int
    scores: Scores
    holdout: Scores | None


def baseline_of(split: Split) -> Baseline:
    whole = split.whole
    with np.errstate(all="ignore"):
        predicted = _plane(split.searched, whole)
        withheld = split.withheld_scores(predicted)
        if split.count and whole.rows <= MOST_SEARCHED:  # Beyond that, more rows change nothing.
            predicted = _plane(whole, whole)
        return Baseline(4 * whole.inputs + 1, scores_of(predicted, whole), withheld)


def linear_tree(data: Data) -> Node:
    """The same fit as a formula."""
    terms = (parameter(1) * variable(column) for column in range(data.inputs))
    return refitted(reduce(Node.__add__, terms) + parameter(1), data, data.box, precisely=False)


def _plane(data: Data, at: Data) -> Floats:
    """The plane through some rows, at others."""
    most = max(_MOST_PRODUCTS // data.inputs**2, 4 * data.inputs)
    data = data if data.rows <= most else data.sample(most, 0)
    shares = data.root_weights**2 / data.rows
    centres, level = data.columns @ shares, data.y @ shares
    widths = at.box[:, 1] - at.box[:, 0]
    widths[widths == 0] = np.inf
    gram, moments = np.zeros((data.inputs, data.inputs)), np.zeros(data.inputs)
    for start in range(0, data.rows, _BLOCK):
        rows = slice(start, start + _BLOCK)
        scaled = data.columns[:, rows] - centres[:, None]
        scaled /= widths[:, None]
        scaled *= data.root_weights[rows]
        gram += scaled @ scaled.T
        moments += scaled @ ((data.y[rows] - level) * data.root_weights[rows])
    if not (np.isfinite(gram).all() and np.isfinite(moments).all()):
        return np.full(at.rows, np.nan)
    slopes = np.linalg.lstsq(gram, moments, rcond=1e-13)[0] / widths
    predicted: Floats = slopes @ at.columns + (level - slopes @ centres)
    return predicted
