"""What changes when a table is large, or time is short."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lexfit.data import Data
from lexfit.formula.fitting import fit_constants
from lexfit.search import report
from lexfit.search.methods import METHODS
from lexfit.search.rounds import Progress, Search
from lexfit.search.spec import Spec
from tests.estimators.brief import estimator, every_method, typed
from tests.service.toy import TOY

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, (40_000, 3))
Y = 2.5 * X[:, 0] ** 1.3 / X[:, 1] + np.sin(X[:, 2]) + RNG.normal(0, 0.05, len(X))


@every_method
@pytest.mark.parametrize("holdout", [0, None])
def test_scores_and_the_recommended_constants_are_those_of_every_row(method, holdout, monkeypatch):
    monkeypatch.setattr(report, "MOST_SCORED", 0)
    model, data = estimator(method, holdout=holdout).fit(X, Y), Data.of(X, Y)
    assert 2 < len(model.front_) <= report.FEWEST_SHOWN + 1
    for each in model.front_:
        assert each.scores.rmse == data.rmse(each.formula.predict(X))
    best = type(model.formula_)(fit_constants(model.formula_.tree, data), data.names)
    excess = (model.model_.scores.rmse / data.rmse(best.predict(X))) ** 2 - 1
    # Constants fitted to a quarter of the rows would be off by 3 squared standard errors each.
    assert excess * len(X) < 0.5 * len(model.model_.constants)


def test_every_kind_of_input_predicts_alike_across_blocks():
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = typed("k*a/b").fit(frame[:50], Y[:50])
    frame.iloc[[5, 39_999], [0, 1]] = [[np.nan, 1], [1, np.inf]]
    expected = model.model_.constants[0].value * frame.a.to_numpy() / frame.b.to_numpy()
    expected[-1] = np.nan
    columns = {name: frame[name].to_numpy() for name in frame}
    lists = {name: column.tolist() for name, column in columns.items()}
    for rows in (frame, pl.DataFrame(columns), columns, lists, frame.to_numpy()):
        np.testing.assert_array_equal(model.predictor_.values(rows), expected)
        np.testing.assert_array_equal(model.formula_.predict(rows), expected)


@pytest.mark.parametrize(
    ("spent", "foretold", "rows", "begins"),
    [
        (3.9, 3.9, 10, True),
        (4.5, 4.5, 10, False),  # It would end at 5.5 s.
        (4.5, 40.0, 10, True),  # Rounds have taken a tenth of what was planned.
        (3.5, 1.0, 10, False),
        (0.5, 0.001, 10, True),  # One slow start proves nothing.
        (4.05, 4.05, 10, True),
        (4.05, 4.05, 40_000, False),  # Finishing on every row takes time too.
    ],
)
def test_no_round_begins_that_would_end_far_past_max_time(
    spent, foretold, rows, begins, monkeypatch
):
    monkeypatch.setitem(METHODS, "toy", TOY)
    spec = Spec.checked("toy", max_time=5, settings={"planned": 1})
    search = Search(Data.of(X[:rows], Y[:rows]), spec)
    assert bool(search.plan(Progress(1, spent, search.method.start(), foretold)).units) == begins
