from itertools import product

import numpy as np
import pytest

from benchmarks.harness import suites, symbolic, tables
from benchmarks.harness.generator import random_law
from benchmarks.harness.law import draw, wider
from benchmarks.harness.printed import Printed
from benchmarks.harness.results import Key, Result


@pytest.fixture(scope="module")
def generated():
    return [random_law(seed) for seed in range(30)]


def test_a_seed_fixes_the_formula(generated):
    assert random_law(3) == generated[3]
    assert len(set(generated)) == len(generated)


def test_random_formulas_have_the_stated_size_and_inputs(generated):
    for law in generated:
        formula = Printed(law.formula)
        assert 10 <= symbolic.size(formula) <= 22
        assert 2 <= len(symbolic.tree(formula).free_symbols) == len(formula.inputs) <= 4


def test_random_formulas_have_no_pole_in_the_wider_box(generated):
    for law in generated:
        formula = Printed(law.formula)
        values = formula.values(draw(wider(law.box), 50_000, np.random.default_rng(1)))
        assert np.isfinite(values[-1]).all()
        for step in formula.steps:
            if step.kind == "truediv":
                assert np.ptp(np.sign(values[step.operands[1]])) == 0


def test_some_random_formulas_have_idle_columns_and_some_real_scales(generated):
    idle = sum(len(law.box) > len(Printed(law.formula).inputs) for law in generated)
    scaled = sum(any(not 1 <= high <= 5 for _, high in law.box) for law in generated)
    assert 0 < idle < len(generated)
    assert 0 < scaled < len(generated)


@pytest.mark.parametrize(
    ("suite", "count"),
    [
        ("laws-tuning", 20),
        ("laws-kept", 20),
        ("laws-wider", 40),
        ("laws-wider-kept", 30),
        ("laws-hard-kept", 70),
        ("nguyen", 12),
    ],
)
def test_every_law_is_defined_on_its_rows_and_passes_its_own_judge(suite, count):
    problems = suites.problems(suite, None, range(0))
    assert len(problems) == count
    for name, problem in problems.items():
        trial = problem(0)
        score = trial.score(Printed(trial.truth))
        assert score == {"verdict": "clean", "r2": 1.0}, name


def failing(suite, holds):
    """Names alone, so that a failure shows nothing of a law that is kept back."""
    return [name for name, law in suites.LAW_SETS[suite].items() if not holds(law)]


@pytest.mark.parametrize("suite", ["laws-wider", "laws-wider-kept"])
def test_every_law_is_finite_and_has_no_pole_on_its_box_and_the_wider_one(suite):
    def is_regular(law):
        formula, rng = Printed(law.formula), np.random.default_rng(0)
        boxes = law.box, wider(law.box)
        corners = [list(product(*box)) for box in boxes]
        values = formula.values(np.vstack([*corners, *(draw(box, 5000, rng) for box in boxes)]))
        divisors = (values[step.operands[1]] for step in formula.steps if step.kind == "truediv")
        return np.isfinite(values[-1]).all() and not any(np.ptp(np.sign(d)) for d in divisors)

    assert failing(suite, is_regular) == []


@pytest.mark.parametrize("suite", ["laws-wider", "laws-wider-kept"])
def test_every_input_used_moves_its_law_by_a_hundredth_of_the_spread(suite):
    def every_input_matters(law):
        formula, rng = Printed(law.formula), np.random.default_rng(0)
        X, other = draw(law.box, 1000, rng), draw(law.box, 1000, rng)
        y, columns = formula(X), np.arange(len(law.box))
        moved = (formula(np.where(columns == column, other, X)) for column in formula.inputs)
        return min(np.std(values - y) for values in moved) > 0.01 * np.std(y)

    assert failing(suite, every_input_matters) == []


@pytest.mark.parametrize("suite", ["laws-wider", "laws-wider-kept"])
def test_laws_have_up_to_six_columns_and_about_a_third_have_an_idle_one(suite):
    assert failing(suite, lambda law: len(law.box) <= 6) == []
    idle = failing(suite, lambda law: len(Printed(law.formula).inputs) == len(law.box))
    share = len(idle) / len(suites.LAW_SETS[suite])
    assert 0.25 <= share <= 0.4


@pytest.mark.parametrize("suite", suites.LAW_SETS)
def test_a_line_shows_the_fitted_formula_unless_the_law_is_kept_back(suite):
    result = Result(Key(suite, "law", 0, "lexfit", 5, False), "clean", "sqrt(x0)", 3, seconds=1)
    assert str(result).endswith("(withheld)" if suite.endswith("-kept") else "sqrt(x0)")


def test_noise_is_a_hundredth_of_the_root_mean_square(tmp_path):
    (tmp_path / "feynman.tsv").write_text("name\tformula\tvariables\nf\ta*b + 50\ta:1:5;b:1:5\n")
    clean, noisy = (
        suites.problems(suite, tmp_path, range(0))["f"](0) for suite in ("feynman", "feynman-noisy")
    )
    assert np.std(noisy.y - clean.y) == pytest.approx(0.01 * np.mean(clean.y**2) ** 0.5, rel=0.1)


def test_pure_noise_comes_in_many_shapes_and_wants_a_constant():
    trials = [problem(0) for problem in suites.problems("noise", None, range(20)).values()]
    assert len({trial.X.shape for trial in trials}) == 20
    assert trials[0].score(Printed("-0.3"))["verdict"] == "constant"
    assert trials[0].score(Printed("0.01*x0"))["verdict"] == "overfit"


def test_a_table_is_split_capped_and_standardised_by_its_training_rows(tmp_path):
    rows = np.arange(16_000.0)
    (tmp_path / "blackbox").mkdir()
    cells = np.column_stack([rows, 2 * rows, np.full_like(rows, 0.1)])
    path = tmp_path / "blackbox" / "t.tsv.gz"
    np.savetxt(path, cells, fmt="%g", delimiter="\t", header="a\ttarget\tb", comments="")

    X, y, X_test, y_test = tables.split(tmp_path, "t", 0, standardised=False)
    *_, scaled_X_test, scaled_y_test = tables.split(tmp_path, "t", 0, standardised=True)

    assert tables.table_names(tmp_path) == ["t"]
    assert (X.shape, X_test.shape) == ((10_000, 2), (4000, 2))
    assert (y == 2 * X[:, 0]).all()
    assert not set(y) & set(y_test)
    assert scaled_y_test == pytest.approx((y_test - y.mean()) / y.std())
    assert scaled_X_test[:, 1] == pytest.approx(0, abs=1e-9)
