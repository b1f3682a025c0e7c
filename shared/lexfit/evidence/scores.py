"""How well predictions match a target."""

from dataclasses import dataclass

import numpy as np

from lexfit.arrays import Floats
from lexfit.data import Data


@dataclass(frozen=True)
class Scores:
    """Weighted errors. All are infinite for a formula that is undefined on some row."""

    rmse: float
    mse: float
    mae: float
    r2: float


def scores_of(predicted: Floats, data: Data) -> Scores:
    rmse = data.rmse(predicted)
    if rmse == np.inf:
        return Scores(np.inf, np.inf, np.inf, -np.inf)
    mae = float(np.average(np.abs(predicted - data.y), weights=data.weights))
    relative = rmse / data.spread
    return Scores(rmse, rmse * rmse, mae, 1 - relative * relative)
