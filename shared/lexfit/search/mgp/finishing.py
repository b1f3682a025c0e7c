"""From the derived model to the recommended one."""

from collections.abc import Sequence

import numpy as np

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.intervals import bounds
from lexfit.formula.tree import Node, parameter, variable
from lexfit.search.mgp.coefficients import Regression, fitted
from lexfit.search.mgp.settings import MGPSettings
from lexfit.search.protocol import Block, Findings


def finish(
    model: Node,
    derived: Sequence[Node],
    blocks: Sequence[Block],
    data: Data,
    sample: Data,
    settings: MGPSettings,
    final: bool,
) -> Findings:
    """Recommend the model as derived, or a fitted sum of the terms in all that was derived."""
    worst_first = sorted(blocks, key=lambda block: -block.rmse)
    others = [*derived, *{block.tree.size: block.tree for block in worst_first}.values()]
    if settings.fit_coefficients and np.ptp(data.y) == 0:
        return Findings(parameter(data.y[0]), "The target is constant.")
    rmse = data.rmse(evaluate(model, data.columns))
    if rmse <= settings.tolerance * data.spread:
        if rmse > MGPSettings().tolerance * data.spread:
            return Findings(
                model, "It is within the tolerance, with no fitted coefficient.", others
            )
        reason = "It fits the data exactly, with no fitted coefficient."
        return Findings(model, reason, others, is_exact=True)
    if not (final and settings.fit_coefficients):
        return Findings(model, "It has the lowest error of the models derived.", others)

    inputs = [variable(column) for column in range(data.inputs)]
    sources = [*inputs, model, *derived, *(block.tree for block in blocks)]
    regression = Regression(sources, sample, data.box, settings.tolerance)
    steps = regression.steps(settings.max_terms)
    sums = [fitted(regression.sum_of(chosen), sample) for chosen in steps]
    front = [tree for tree in (model, *others) if bounds(tree, data.box)]
    sound = model in front and rmse < data.spread
    if sound and regression.cost_unfitted(model) <= regression.cost(steps[-1]):
        return Findings(model, "Fitted coefficients do not improve on it.", [*front, *sums])
    reason = "Of the fitted sums of derived terms, it best balances error against size."
    return Findings(sums[-1], reason, [*front, *sums], is_sampled=sample.rows < data.rows)
