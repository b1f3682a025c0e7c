"""The rows that the search is looking at, and what it knows of their columns."""

from functools import cached_property
from itertools import combinations

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.formula.marquardt import Target
from lexfit.formula.operators import OPERATORS
from lexfit.formula.terms import INPUT, Factor, Sum, Term, scaled

EXACT = 1e-25  # a mean squared error, as a share of the target's variance


class Sample:
    """Signs and ranges come from the whole table, so that a formula holds on all of its rows."""

    def __init__(self, data: Data, box: Floats) -> None:
        self.data = data
        self.rows, self.inputs = data.rows, data.inputs
        self.varying: list[int] = np.flatnonzero(box[:, 0] < box[:, 1]).tolist()
        self.positive: list[bool] = (box[:, 0] > 0).tolist()
        on_or_off = ((data.columns == 0) | (data.columns == 1)).all(axis=1) & (box == (0, 1)).all(1)
        self.indicators = frozenset(np.flatnonzero(on_or_off).tolist())

        # A fitted power is computed as exp(p * centred logarithm), from a second set of columns.
        # Its coefficient then no longer swings with p, whatever the input's units.
        logs = np.log(np.where(box[:, :1] > 0, data.columns, 1.0))
        centres = logs.mean(axis=1, keepdims=True)
        self.columns = np.vstack([data.columns, logs - centres])
        self.box = np.vstack([box, np.log(np.where(box[:, :1] > 0, box, 1.0)) - centres])
        typical = np.where(self.positive, np.exp(centres[:, 0]), np.abs(data.columns).mean(axis=1))
        self.scales: list[float] = np.where(typical > 0, typical, 1.0).tolist()

        absolute = data.root_weights / data.spread
        self.targets = [Target(self.columns, data.y, absolute)]
        if data.weights is None and (relative := _relative_weights(data.y)) is not None:
            self.targets.append(Target(self.columns, data.y, absolute * relative))
        # Errors at or below this are exact. Rounding in a large offset is not the formula's fault.
        self.floor = EXACT + 1e-29 * float(np.mean((absolute * data.y) ** 2))

    @cached_property
    def plain_functions(self) -> dict[Factor, Floats]:
        """Functions with no number inside: of an input, or of a difference of two.

        Each is offered only where the range of its argument lets it bend.
        """
        found, columns = {}, self.data.columns
        term = {i: Term((Factor(INPUT, i),)) for i in self.varying[:30]}
        angles = [i for i in term if np.ptp(self.box[i]) > 0.3 and np.abs(self.box[i]).max() < 20]
        options: list[tuple[str, Sum, Floats]] = []
        options += [("log", (term[i],), columns[i]) for i in term if self.positive[i]]
        for i in angles:
            options += [(name, (term[i],), columns[i]) for name in ("sin", "cos", "tanh")]
            options.append(("exp", scaled((term[i],), -1), -columns[i]))
        for i, j in combinations(angles if len(angles) <= 6 else (), 2):
            difference = (term[i], *scaled((term[j],), -1))
            options += [(name, difference, columns[i] - columns[j]) for name in ("sin", "cos")]
        for name, argument, values in options:
            found[Factor(name, argument)] = OPERATORS[name].ufunc(values)
        return found


def _relative_weights(y: Floats) -> Floats | None:
    """Weights that judge each row by its relative error, if the target spans enough to matter.

    Their geometric mean is 1, so errors under either weighting compare as likelihoods do.
    """
    magnitude = np.abs(y)
    one_signed = y.min() > 0 or y.max() < 0
    softening = float(np.median(magnitude)) * (1e-3 if one_signed else 0.5)
    if softening == 0:
        return None
    logs = np.log(magnitude + softening)
    return np.exp(logs.mean() - logs) if logs.std() > 0.4 else None
