"""Which member of the front to recommend."""

import math

import numpy as np

from lexfit.arrays import Floats, Ints
from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.intervals import bounds
from lexfit.formula.program import PARAMETER, program_of, trace
from lexfit.formula.tree import Node
from lexfit.search.tir.population import Population
from lexfit.search.tir.space import Space

# A formula's cost is rows * log(error), plus these. They were tuned on small noisy tables.
NODE_COST = 3.0  # at least: among many inputs, more formulas fit by chance
EDGE_COST = 25.0  # for being undefined just outside the data
SWING_COST = 10.0  # times log(1 + how far it swings there, in ranges of the target)

SELECT_SHARE = 0.95


def costs_of(front: Population, space: Space) -> Floats:
    """What each member's error and size count against it. The lowest is recommended."""
    if _selects(space):
        r2 = 1 - front.errors
        close = r2 >= min(SELECT_SHARE * r2[-1], r2[-1])
        return np.where(close, front.sizes, front.sizes[-1] + front.errors)
    if space.settings.choice != "evidence":
        return front.fitness(space.penalty)
    costs = _cost(front.fitness(space.penalty), front.sizes, space)
    return np.where(space.is_exact(front.errors) & (space.penalty == 0), -np.inf, costs)


def final_costs_of(front: Population, trees: list[Node], space: Space) -> Floats:
    """The same, by leave-one-out error and behaviour beyond the data where the choice says so."""
    costs = costs_of(front, space)
    if space.settings.choice != "evidence" or costs.min() == -np.inf:
        return costs
    sample, final = space.sample, np.full(len(costs), np.inf)
    for i in np.argsort(costs):
        if costs[i] < final.min():  # A closer look only adds to a cost.
            error = _leave_one_out_error(trees[i], sample) + space.penalty * front.sizes[i]
            final[i] = max(costs[i], _cost(error, front.sizes[i], space))
            final[i] += _risk_of(trees[i], space)
    return final


def reason_for(error: float, space: Space) -> str:
    if space.is_exact(error):
        return "It is the smallest formula found that fits exactly."
    if _selects(space):
        return f"It is the smallest formula with at least {SELECT_SHARE:.0%} of the best R²."
    if space.settings.choice == "evidence":
        return "It has the best balance of size and leave-one-out error."
    if space.penalty:
        return f"It has the best R² once each unit of size costs {space.penalty:g}."
    return "It has the lowest error of any formula found."


def _cost(errors: Floats | float, sizes: Ints, space: Space) -> Floats:
    node_cost = max(NODE_COST, math.log(1 + 2 * len(space.inputs)))
    with np.errstate(divide="ignore"):
        return np.asarray(space.sample.rows * np.log(errors) + node_cost * sizes)


def _selects(space: Space) -> bool:
    """Given a small-data rule, the variant applies only to the tables that meet it."""
    settings = space.settings
    return settings.choice == "select" and (space.is_small or not settings.small_data_rule)


def _leave_one_out_error(tree: Node, data: Data) -> float:
    """From each row's leverage: exact for a linear model, and a first-order estimate otherwise."""
    program = program_of(tree)
    tape = trace(program, data.columns, data.root_weights)
    slopes = np.nan_to_num(tape.slope[program.codes == PARAMETER], posinf=0.0, neginf=0.0)
    with np.errstate(all="ignore"):
        leverage = np.sum(np.linalg.qr(slopes.T)[0] ** 2, axis=1)
        residual = (data.y - tape.value[-1]) / data.spread * data.root_weights
        error = float(np.mean((residual / np.maximum(1 - leverage, 1e-9)) ** 2))
    return error if error < np.inf else np.inf


def _risk_of(tree: Node, space: Space) -> float:
    """New rows fall outside the data's range."""
    data, (wider, stretched) = space.sample, space.surroundings
    values = evaluate(tree, stretched)
    beyond = np.fmax(values - data.y.max(), data.y.min() - values)
    swing = float(np.fmax.reduce(beyond, initial=0.0)) / float(np.ptp(data.y))
    return EDGE_COST * (bounds(tree, wider) is None) + SWING_COST * math.log1p(swing)
