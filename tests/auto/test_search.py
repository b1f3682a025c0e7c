import gc
import subprocess
import sys

import numpy as np
import pytest

from lexfit import Formula, InputError, SymbolicRegressor
from lexfit.data import Data
from lexfit.formula.intervals import bounds
from lexfit.formula.tree import columns_of, postfix
from lexfit.search import wire
from lexfit.search.rounds import Search, slices
from lexfit.search.spec import Spec

BRIEF = 400_000


def table(law, inputs=3, rows=200, low=1.0, high=3.0, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.uniform(low, high, (rows, inputs))
    y = Formula.parse(law, [f"x{i}" for i in range(inputs)]).predict(X)
    return X, y + rng.normal(0, noise * y.std(), rows)


def found(X, y, **options):
    return SymbolicRegressor(**options).fit(X, y).formula_


@pytest.mark.parametrize(
    "law",
    [
        "3*x0**2",
        "x0*x1/(4*pi*x2**2)",
        "3*x0**2 - 2*x0 + 1",
        "x0*(x1 + x2)",
        "x0*sin(x1 - x2)",
        "x0/(x1 + x2)",
        "x0*exp(-x1/x2)",
        "sqrt(x0**2 + x1**2)",
        "x0**x1",
    ],
)
def test_a_law_is_found_and_written_as_a_person_would(law):
    X, y = table(law)
    model = SymbolicRegressor().fit(X, y)
    truth = Formula.parse(law, model.formula_.names)
    np.testing.assert_allclose(model.predict(1.5 * X), truth.predict(1.5 * X), rtol=1e-9)
    assert model.formula_.size <= truth.size + 2, model.formula_
    assert "." not in str(model.formula_)
    assert model.work_ < 5_000_000  # It stopped early.


def test_a_linear_law_in_most_inputs_gets_no_term_for_the_others():
    X = np.random.default_rng(0).normal(size=(60, 12))
    y = X[:, :9] @ np.linspace(0.31, 2.77, 9)
    assert columns_of(found(X, y).tree) == [*range(9)]


def test_a_short_decimal_is_not_written_as_a_fraction():
    assert str(found(*table("2.5*x0 + x1/2"))) == "2.5*x0 + x1/2"


def test_the_garbage_collector_is_left_as_it_was():
    try:
        for switch, is_on in ((gc.disable, False), (gc.enable, True)):
            switch()
            found(*table("x0*sin(x1)"), max_work=20_000)
            assert gc.isenabled() == is_on
    finally:
        gc.enable()


def test_awkward_constants_are_kept_and_not_snapped():
    formula = found(*table("1.003*x0*exp(-0.4993*x1)"))
    assert formula.rounded(8) == "1.003*x0*exp(-0.4993*x1)"


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e24, 1e-34), (1e-19, 1e23), (-1e-6, 1e-170)])
def test_units_do_not_matter(x_unit, y_unit):
    X, y = table("x0/(x1 + 0.7)")
    formula = found(X * x_unit, y * y_unit)
    np.testing.assert_allclose(formula.predict(X * x_unit), y * y_unit, rtol=1e-10)
    assert formula.size <= 9


def test_a_large_offset_with_a_small_spread_is_seen_through():
    X, y = table("x0**2", inputs=1, low=0, high=10)
    formula = found(X + 1.7e9, y + 1e6, max_work=BRIEF)
    np.testing.assert_allclose(formula.predict(X + 1.7e9) - 1e6, y, atol=1e-4)
    assert formula.size <= 11


def test_a_law_is_found_among_500_inputs_of_both_signs():
    X, y = table("2*x7*x300 - x499", inputs=500, rows=300, low=-2, high=2)
    assert str(found(X, y)) == "2*x7*x300 - x499"


def test_a_noisy_law_gets_no_extra_terms():
    X, y = table("2.7*x0*x1**2", rows=400, noise=0.05)
    assert found(X, y, max_work=BRIEF).rounded(2) == "2.7*x0*x1**2"


@pytest.mark.parametrize(("rows", "inputs"), [(30, 10), (300, 3)])
def test_pure_noise_gives_a_constant(rows, inputs):
    rng = np.random.default_rng(rows)
    assert found(rng.random((rows, inputs)), rng.lognormal(size=rows), max_work=BRIEF).size == 1


def test_noise_that_grows_with_the_target_does_not_hide_a_power_law():
    rng = np.random.default_rng(0)
    X = 10 ** rng.uniform(0, 3, (200, 3))
    y = 2.3 * X[:, 0] ** 1.5 / X[:, 1] * np.exp(rng.normal(0, 0.1, 200))
    assert found(X, y, max_work=BRIEF).rounded(2).endswith("*x0**1.5/x1")


def test_one_wild_row_gets_no_term_of_its_own():
    X, y = table("x0*x1", rows=60, noise=0.02)
    y[3] += 30
    formula = found(X, y, max_work=BRIEF)
    assert formula.predict(X)[3] < 10


def test_a_rough_fit_has_no_pole_among_the_inputs():
    X, y = table("x0*x1 + abs(x2)", rows=60, low=-2, high=2, noise=0.3)
    assert bounds(found(X, y, max_work=BRIEF).tree, Data.of(X, y).box)


def test_a_pole_that_the_data_show_is_kept():
    assert str(found(*table("x1/x0", low=-2, high=2))) == "x1/x0"


def test_rows_that_the_sample_missed_are_not_ignored():
    X, y = table("x0*x1", rows=3000)
    X[:, 2] = np.arange(3000) % 500 == 7
    assert str(found(X, y + 5 * X[:, 2])) == "x0*x1 + 5*x2"


def test_only_allowed_operators_are_used_within_the_largest_size():
    X, y = table("x0*sin(2*x1)/x2")
    model = SymbolicRegressor(operators=["exp"], max_size=15, max_work=BRIEF).fit(X, y)
    assert len(model.front_) > 2
    for formula in (each.formula for each in model.front_):
        assert formula.size <= 15
        for node in postfix(formula.tree):
            assert node.op in ("add", "sub", "mul", "neg", "exp", "pow") or not node.args
            assert node.op != "pow" or node.args[1].value in range(2, 17)
    with pytest.raises(InputError, match="operators"):
        found(X, y, operators=["erf"])


def test_slicing_and_serialising_change_nothing():
    data = Data.of(*table("x0*sin(x1*x2)", rows=400, noise=0.3))
    spec = Spec.checked("auto", seed=3, max_work=300_000)

    def run(parts):
        search = Search(data, spec)
        progress = search.start()
        while (plan := search.plan(progress)).units:
            results = [search.run(progress, units) for units in slices(plan.units, parts)]
            if parts > 1:
                search = Search(data, spec)
                results = [search.load_result(wire.encode(result)) for result in results]
                progress = search.load_progress(wire.encode(progress))
            progress = search.merge(progress, results, 0.0)
        return progress, search.report(progress)

    (whole, report), (sliced, other) = run(1), run(3)
    assert whole == sliced
    assert report.best.formula == other.best.formula
    assert report.archives


@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_gives_a_formula_that_holds_on_it(seed):
    rng = np.random.default_rng(seed)
    rows, inputs = rng.choice([2, 3, 5, 12, 40]), rng.integers(1, 5)
    X = rng.normal(size=(rows, inputs)) * 10.0 ** rng.integers(-100, 100, inputs)
    X = np.where(rng.random(inputs) < 0.3, np.sign(X).clip(0), X)
    y = rng.standard_t(1, rows).round(seed % 3) * 10.0 ** rng.integers(-100, 100)
    model = SymbolicRegressor(max_work=60_000).fit(X, y)
    assert np.isfinite(model.predict(X)).all()
    assert model.report_.best.scores.r2 > -1e-9


KERNELS_LOADED = """
import sys
import numpy as np
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.auto.method import Auto
from lexfit.search.spec import Spec

def loaded():
    modules = [m for name, m in list(sys.modules.items()) if name.startswith("lexfit.search.")]
    found = (each for module in modules for each in vars(module).values())
    return {(k.__name__, len(k.signatures)) for k in found if hasattr(k, "signatures")}

Auto.compile()
before = loaded()
X = np.random.default_rng(0).uniform(1, 3, (100, 2))
search_locally(Data.of(X, X[:, 0] * np.cbrt(np.cosh(X[:, 1]) + 1)), Spec.checked(max_work=200_000))
assert loaded() == before, loaded() - before
"""


def test_no_kernel_is_left_for_a_round_to_compile():
    subprocess.run([sys.executable, "-c", KERNELS_LOADED], check=True)
