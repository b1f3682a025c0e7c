"""Whether a formula is the true one, and whether two runs found the same one."""

import math
from dataclasses import replace

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.formula.evaluation import evaluate
from lexfit.formula.fitting import fit_constants
from lexfit.formula.formula import Formula
from lexfit.formula.terms import Factor, Sum, Term, TooLargeToExpand, collected, combined, terms_of
from lexfit.formula.tree import Node, parameters_of
from lexfit.formula.writing import tree_of

POINTS = 500
SHARE_OF_POINTS = 0.95
TOLERANCE = 1e-6  # of the truth's typical deviation
ROUNDING = 1e-11  # of its value, which matters where it spans many decades
VANISHED = 1e-3  # of a constant's value before the refit
FORM_DIGITS = 3


class Truth:
    """A true formula, and its values at fresh points in a box a quarter wider than the data's."""

    def __init__(self, text: str, data: Data) -> None:
        self._tree = Formula.parse(text, data.names).tree
        share = np.random.RandomState(0).uniform(size=(data.inputs, POINTS))
        low, high = _wider(data.box)
        points = low * (1 - share) + high * share
        values = evaluate(self._tree, points)
        defined = np.isfinite(values)
        if defined.mean() < 0.1:
            raise InputError("formula", "it is undefined nearly everywhere in the inputs' range")
        self._points, self._values = points[:, defined], values[defined]
        deviation = np.median(np.abs(self._values - np.median(self._values)))
        self._tolerance = TOLERANCE * deviation + ROUNDING * np.abs(self._values)

    def is_recovered_by(self, tree: Node, train: Data) -> bool:
        """As it stands, or once its fitted constants are rid of the noise that they were fitted to.

        A constant that then vanishes stood before a term which the truth does not have.
        """
        if self._agrees(tree):
            return True
        clean = replace(train, y=evaluate(self._tree, train.columns), weights=None)
        defined = np.flatnonzero(np.isfinite(clean.y))[:POINTS]
        if not 0 < len(parameters_of(tree)) <= len(defined):
            return False
        refitted = fit_constants(tree, clean.take(defined))
        pairs = zip(parameters_of(tree), parameters_of(refitted), strict=True)
        stay = all(old.value and new.value / old.value > VANISHED for old, new in pairs)
        return stay and self._agrees(refitted)

    def _agrees(self, tree: Node) -> bool:
        with np.errstate(all="ignore"):
            error = np.abs(evaluate(tree, self._points) - self._values)
        return bool(np.mean(error <= self._tolerance) >= SHARE_OF_POINTS)


def form_of(formula: Formula) -> str:
    """Text that is the same however a formula's terms are ordered or bracketed, to three digits."""
    try:
        terms = _rounded(terms_of(formula.tree, expand=True))
    except (TooLargeToExpand, OverflowError):
        return formula.rounded(FORM_DIGITS)
    return Formula(tree_of(terms), formula.names).rounded(FORM_DIGITS)


def _rounded(terms: Sum) -> Sum:
    """A number that is marked as free is written as a decimal, and not as 51/50."""

    def factor(given: Factor) -> Factor:
        argument = _rounded(given.inner) if given.inner else given.argument
        exponent = _short(given.exponent)
        return Factor(given.function, argument, exponent, free=exponent % 0.5 != 0)

    def term(given: Term) -> Term:
        coefficient = _short(given.coefficient)
        return Term(combined(map(factor, given.factors)), coefficient, free=abs(coefficient) != 1)

    return collected(map(term, terms))


def _short(value: float) -> float:
    if not math.isfinite(short := float(f"{value:.{FORM_DIGITS}g}")):
        raise OverflowError
    return short


def _wider(box: Floats) -> tuple[Floats, Floats]:
    """An input of one sign keeps it, so that x**1.5 and x*sqrt(x) are one formula."""
    low, high = box[:, :1], box[:, 1:]
    margin = high / 8 - low / 8
    return (
        np.where(low >= 0, np.maximum(low - margin, low / 2), low - margin),
        np.where(high <= 0, np.minimum(high + margin, high / 2), high + margin),
    )
