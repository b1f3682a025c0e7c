"""From the derived model to the recommended one."""

from collections.abc import Sequence

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.intervals import bounds
from lexfit.formula.tree import Node, parameter, variable
from lexfit.search.mgp.coefficients import Regression, fitted
from lexfit.search.mgp.settings import MGPSettings
from lexfit.search.protocol import Findings


def finish(
    model: Node,
    others: Sequence[Node],
    data: Data,
    sample: Data,
    settings: MGPSettings,
    *,
    final: bool,
) -> Findings:
    """Recommend the model as derived, or a fitted sum of the terms in it and in the others."""
    if settings.fit_coefficients and np.ptp(data.y) == 0:
        return Findings(parameter(data.y[0]), "The target is constant.")
    if data.rmse(evaluate(model, data.columns)) <= settings.tolerance * data.spread:
        return Findings(model, "It fits the data exactly, with no fitted coefficient.", others)
    if not (final and settings.fit_coefficients):
        return Findings(model, "It has the lowest error of the models derived.", others)

    inputs = [variable(column) for column in range(data.inputs)]
    regression = Regression([*inputs, model, *others], sample, data.box, settings.tolerance)
    steps = regression.steps(settings.max_terms)
    sums = [fitted(regression.sum_of(chosen), data) for chosen in steps]
    front = [tree for tree in (model, *others) if bounds(tree, data.box)]
    if model in front and regression.cost_unfitted(model) <= regression.cost(steps[-1]):
        return Findings(model, "Fitted coefficients do not improve on it.", [*front, *sums])
    reason = "Of the fitted sums of derived terms, it best balances error against size."
    return Findings(sums[-1], reason, [*front, *sums])
