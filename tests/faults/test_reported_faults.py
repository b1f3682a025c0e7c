"""Faults that users of other symbolic regression tools have reported, for every method."""

import pickle
import re
import subprocess
import sys
from dataclasses import replace
from enum import StrEnum

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline

from lexfit import Formula, Predictor
from lexfit.evidence.model import Model
from lexfit.formats import EXPORT_FORMATS
from lexfit.formula.operators import OPERATORS
from lexfit.formula.tree import call, parameter, variable
from tests.estimators.brief import estimator, every_method, typed
from tests.exports.test_c import compiled, predictions
from tests.exports.test_python import function_of

NEGATED_POWER = re.compile(r"[=(,*/^+-]-[A-Z]+\d+\^")


def uniform(*shape, low=1, high=3):
    return np.random.default_rng(0).uniform(low, high, shape)


def assert_shown_is_the_predictor(model, X):
    """For each formula of the front: its text, its Python and its model file give `predict`."""
    saved = Predictor.from_json(model.predictor_.export("json"))
    matrix = np.asarray(X, float)
    for position, each in enumerate(model.front_):
        formula, expected = each.formula, model.pick(position).predict(X)
        used = [matrix[:, formula.names.index(name)] for name in formula.used_names]
        for values in (
            Formula.parse(str(formula), formula.names).predict(matrix),
            function_of(formula)(*(used or matrix.T)),
            saved.pick(position).predict(X).values,
        ):
            np.testing.assert_array_equal(values, expected, str(formula), strict=True)
    model.pick(saved.chosen)


class Label(StrEnum):
    MASS = "mass"
    SPEED = "speed"
    IDLE = "idle"


@every_method
@pytest.mark.parametrize(
    "names",
    [
        ["I", "E", "N", "S", "pi", "gamma"],
        ["exec", "lambda", "int", "double", "A1"],
        ["flow rate", "flow_rate", "T (°C)"],
        ["x10", "x0", "x1"],
        [*Label],
        [2, 0, 1],
    ],
    ids=["sympy", "keywords", "spaces", "numbered", "enum", "integers"],
)
def test_any_names_stay_distinct_plain_variables(method, names, tmp_path):
    X = pd.DataFrame(uniform(40, len(names)), columns=names)
    y = X[names[0]] * X[names[1]]
    model = estimator(method, 0.1).fit(X, y)

    a, b = [sympy.Symbol(str(name)) for name in names[:2]]
    expression = model.sympy()
    assert {symbol.name for symbol in expression.free_symbols} == {a.name, b.name}
    at = {symbol: 2 + (symbol.name == b.name) for symbol in expression.free_symbols}
    assert float(expression.subs(at)) == pytest.approx(6)
    np.testing.assert_allclose(model.predict(X[names[::-1]]), y)
    assert_shown_is_the_predictor(model, X)
    library = compiled(model.predictor_.export("c"), tmp_path, "c99")
    np.testing.assert_allclose(predictions(library.predict_y, model.formula_, X.to_numpy()), y)


@every_method
def test_what_is_shown_keeps_every_digit(method):
    X = uniform(150, 2, low=-5, high=5)
    assert_shown_is_the_predictor(estimator(method).fit(X, (1 / (1 + X**-4)).sum(axis=1)), X)

    X[:, 1] = X[:, 0] + 1e-12 * X[:, 1]
    assert_shown_is_the_predictor(estimator(method).fit(X, 1e12 * (X[:, 1] - X[:, 0])), X)


@every_method
def test_no_operator_is_secretly_protected(method):
    X = np.array([[-4, 0, 1e-4, 2, -1, 0.5, 3, 7]]).T
    model = estimator(method).fit(X, np.log(1e-3 + np.abs(X[:, 0])) + np.sqrt(np.abs(X[:, 0])))

    assert_shown_is_the_predictor(model, np.vstack([X, -X, 100 * X]))
    for position in range(len(model.front_)):
        expression = model.pick(position).sympy()
        exact = [complex(expression.subs(dict.fromkeys(expression.free_symbols, x))) for (x,) in X]
        np.testing.assert_allclose(exact, model.predict(X), rtol=1e-6, atol=1e-6)


@every_method
@pytest.mark.parametrize("rows", [60, 200])
def test_constants_are_in_the_users_units(method, rows):
    x = np.linspace(0, 10, rows)
    expression = estimator(method, 1).fit(x[:, None], 3 * x**2 - 2 * x + 1).sympy()
    positive = sympy.Symbol("x", positive=True)
    found = sympy.Poly(expression.subs(*expression.free_symbols, positive), positive).all_coeffs()
    np.testing.assert_allclose(np.array(found, float), [3, -2, 1], rtol=1e-9)


@every_method
def test_a_negated_power_keeps_its_sign_in_excel(method):
    """Excel reads -x^2 as (-x)^2. The exports' own tests recalculate such cells."""
    x = np.linspace(-3, 3, 40)
    for y in (x - x**2, -(x**2), np.exp(-(x**2))):
        model = estimator(method, 0.05).fit(x[:, None], y)
        for each in model.front_:
            cell = each.formula.export("excel")
            assert not NEGATED_POWER.search(cell), cell


@every_method
def test_the_table_is_always_predicted_and_elsewhere_undefined_is_nan(method):
    X = np.random.default_rng(1).normal(size=(47, 3))
    for seed in range(20):
        model = estimator(method, max_work=1, random_state=seed).fit(X, X[:, 0] / X[:, 1])
        assert np.isfinite([each.formula.predict(X) for each in model.front_]).all()

    x = uniform(40, 1, high=2)
    found = estimator(method, 1).fit(x, 1 / x[:, 0]).predictor_.predict([[0], [1.5]])
    np.testing.assert_allclose(found.values, [np.nan, 1 / 1.5])
    assert (found.undefined, found.outside.tolist()) == (1, [True, False])


@every_method
@pytest.mark.parametrize("value", [1, 0, 0.1, -3e-30])
def test_a_constant_target_gives_that_constant_for_every_row(method, value):
    X, y = uniform(100, 5), np.full(100, value)
    model = estimator(method).fit(X, y)

    assert model.formula_.used_names == ()
    assert model.predict(X[:7]).tolist() == [value] * 7
    assert model.predictor_.predict({"other": range(7)}, 0.9).upper.shape == (7,)
    assert all(model.predictor_.export(to) for to in EXPORT_FORMATS)
    assert_shown_is_the_predictor(model, X[:7])
    assert not cross_val_score(model, X, y, cv=2, scoring="neg_mean_squared_error").any()


@every_method
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_scale_of_the_units_does_not_matter(method, kind):
    def unexplained(units, constant):
        X = uniform(120, 3) * units
        y = constant * X[:, 0] * X[:, 1] / X[:, 2] ** 2
        return 1 - estimator(method, 0.1).fit(X.astype(kind), y.astype(kind)).model_.holdout.r2

    assert unexplained([1e24, 1e22, 1e8], 6.674e-11) < 10 * unexplained(1, 1.5) + 1e-9

    f = 1e14 * uniform(120, 1)
    model = estimator(method, 0.1).fit(f.astype(kind), (6.626e-34 * f[:, 0]).astype(kind))
    assert model.formula_.rounded() == "6.626e-34*x0"


@every_method
def test_a_fitted_estimator_pickles_without_its_table(method):
    X = uniform(3000, 2)
    model = estimator(method, max_work=1).fit(X, np.sin(X[:, 0]) + X[:, 1])
    raw = pickle.dumps(model)
    np.testing.assert_array_equal(pickle.loads(raw).predict(X), model.predict(X))
    assert X[5, 1].tobytes() not in raw


def test_pickles_and_moved_model_files_load_in_other_processes(tmp_path):
    X = uniform(30, 2)
    y = X[:, 0] / X[:, 1]
    (tmp_path / "run").mkdir()
    models = [estimator(method, max_work=1).fit(X, y) for method in every_method.args[1]]
    for number, model in enumerate(models):
        model.predictor_.save(tmp_path / "run" / "model.json")
        (tmp_path / "run" / "model.json").rename(tmp_path / f"{number}.json")
    (tmp_path / "run").rmdir()
    check = """
import pickle, sys, lexfit
for number, (model, X, expected) in enumerate(pickle.load(sys.stdin.buffer)):
    assert (model.predict(X) == expected).all()
    assert (lexfit.Predictor.load(f"{number}.json").predict(X).values == expected).all()
"""
    cases = pickle.dumps([(model, X, model.predict(X)) for model in models])
    subprocess.run([sys.executable, "-c", check], input=cases, cwd=tmp_path, check=True)

    pipeline = Pipeline([("fit", models[0])])
    grid = GridSearchCV(pipeline, {"fit": models}, cv=2, n_jobs=2, error_score="raise").fit(X, y)
    assert grid.best_score_ > 0.9


def test_every_operator_survives_a_file_and_a_pickle():
    X = uniform(20, 1, low=0.1, high=0.4)
    predictor = typed("k*x0").fit(X, X[:, 0]).predictor_
    for name, operator in OPERATORS.items():
        tree = call(name, *[parameter(1 / 3) + variable(0)] * operator.arity)
        model = Model(Formula(tree, ("x0",)), predictor.model.scores)
        one = replace(predictor, front=(model,))
        assert Predictor.from_json(one.export("json")) == pickle.loads(pickle.dumps(one)) == one


def test_an_interrupted_save_leaves_the_previous_file(tmp_path, monkeypatch):
    X = uniform(20, 1)
    old, new = (typed(text).fit(X, X[:, 0]).predictor_ for text in ("k*x0", "k/x0"))
    old.save(tmp_path / "model.json")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        new.save(tmp_path / "model.json")
    assert [Predictor.load(path) for path in tmp_path.iterdir()] == [old]
