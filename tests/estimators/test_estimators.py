"""The estimators, among scikit-learn's tools and with data frames."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lexfit import InputError, MGPRegressor, SymbolicRegressor, TIRRegressor
from lexfit.search.rounds import Search
from tests.estimators.brief import estimator, every_method, typed

RNG = np.random.default_rng(0)
X = RNG.uniform(1, 3, (60, 2))
Y = X[:, 0] * X[:, 1] + RNG.normal(0, 0.05, 60)


@every_method
def test_scikit_learns_checks_pass(method):
    check_estimator(estimator(method, 0.003), on_skip=None)


def test_a_methods_settings_can_be_searched_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(with_mean=False), estimator("mgp"))
    grid = GridSearchCV(pipeline, {"mgpregressor__fit_coefficients": [False, True]}, cv=2).fit(X, Y)
    assert grid.best_params_ == {"mgpregressor__fit_coefficients": True}
    assert clone(MGPRegressor(feedback=False)).get_params()["feedback"] is False
    with pytest.raises(InputError, match="did you mean feedback"):
        MGPRegressor(feedbak=False).fit(X, Y)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_is_read_as_a_file_is(library):
    metal = ["iron", "zinc"] * 30
    target = 2 * X[:, 0] + 5 * (np.array(metal) == "zinc")
    gapped = [None, *X[1:, 0]]
    frame = library.DataFrame({"id": range(60), "x": gapped, "metal": metal, "same": [1] * 60})

    model = typed('a*x + b*"metal=zinc"').fit(frame, library.Series(target))

    assert model.formula_.names == ("x", "metal=zinc")
    for note in ("'id'", "'same'", "1 row with no value for 'x'", "indicator"):
        assert note in " ".join(model.notes_)
    new = library.DataFrame({"metal": ["zinc", "iron", "gold"], "x": [1.0, 1.0, 1.0]})
    np.testing.assert_allclose(model.predict(new), [7, 2, np.nan])


def test_frames_and_matrices_can_be_mixed_between_fit_and_predict():
    frame = pd.DataFrame({"same": 1.0, "a": X[:, 0], "b": X[:, 1]})
    of_frame = typed("k*a/b").fit(frame, Y)
    of_matrix = typed("k*x1/x2").fit(frame.to_numpy(), Y)
    expected = of_frame.predict(frame[["b", "a"]])
    with pytest.warns(UserWarning, match="feature names"):
        np.testing.assert_array_equal(of_frame.predict(frame.to_numpy()), expected)
    with pytest.warns(UserWarning, match="feature names"):
        np.testing.assert_array_equal(of_matrix.predict(frame), expected)


def test_a_column_is_not_lent_to_an_input_that_is_missing():
    frame = pd.DataFrame({"t": X[:, 0], "T": X[:, 1]})
    model = typed("k*t").fit(frame, Y)
    with pytest.raises(InputError, match="no column 't'"):
        model.predict(frame[["T"]])


@pytest.mark.parametrize("inputs", [X, pd.DataFrame(X)], ids=["matrix", "frame"])
def test_bad_weights_are_refused(inputs):
    for options, cause in [
        ({"sample_weight": -np.ones(60)}, "negative"),
        ({"sample_weight": np.ones(59)}, "shape"),
        ({"error_bars": np.zeros(60)}, "positive"),
        ({"sample_weight": np.ones(60), "error_bars": 1}, "not both"),
    ]:
        with pytest.raises(InputError, match=cause):
            TIRRegressor().fit(inputs, Y, **options)


def test_another_formula_of_the_front_can_be_picked():
    model = estimator("tir").fit(X, Y)
    assert model.model_.recommended
    assert model.pick(0).formula_ == model.front_[0].formula != model.report_.best.formula
    np.testing.assert_array_equal(model.predict(X), model.front_[0].formula.predict(X))
    with pytest.raises(InputError, match="pick"):
        model.pick(len(model.front_))


@pytest.mark.parametrize("display", ["diagram", "text"])
def test_a_notebook_shows_the_formula_typeset(display):
    model = typed('k*"<b>"')
    with sklearn.config_context(display=display):
        assert "<math" not in model._repr_mimebundle_().get("text/html", "")
        page = model.fit(pd.DataFrame({"<b>": X[:, 0]}), Y)._repr_mimebundle_()["text/html"]
    formula = page[: page.index("</math>")]
    assert "&lt;b&gt;" in formula
    assert "<b>" not in formula


@every_method
@pytest.mark.parametrize("rounds", [0, 2])
def test_ctrl_c_keeps_the_best_so_far(method, rounds, monkeypatch):
    run = Search.run

    def interrupted(search, progress, units):
        if progress.round == rounds:
            raise KeyboardInterrupt
        return run(search, progress, units)

    monkeypatch.setattr(Search, "run", interrupted)
    model = estimator(method, max_work=10**12, n_jobs=2).fit(X, Y)
    assert model.score(X, Y) > (0.8 if rounds else -1e-9)


def test_any_method_can_be_named_as_a_parameter():
    X = np.random.default_rng(0).uniform(1, 3, (40, 2))
    y = np.exp(X[:, 0]) / X[:, 1] + np.sin(5 * X[:, 0])
    named = clone(SymbolicRegressor(max_work=500).set_params(method="tir", population_size=50))

    own = TIRRegressor(max_work=500, population_size=50)
    assert named.fit(X, y).formula_ == own.fit(X, y).formula_
    with pytest.raises(InputError, match="'magic' is not one of"):
        SymbolicRegressor(method="magic").fit(X, y)
