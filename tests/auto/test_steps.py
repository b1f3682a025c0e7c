import numpy as np
import pytest

from lexfit import Formula
from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.terms import INPUT, Factor, Term, terms_of
from lexfit.formula.tree import columns_of, postfix
from lexfit.formula.writing import tree_of
from lexfit.search.auto.bare import BareBlocks
from lexfit.search.auto.choice import choose
from lexfit.search.auto.context import Context
from lexfit.search.auto.elites import Candidate, Elites
from lexfit.search.auto.layout import Layout
from lexfit.search.auto.linearisation import Linearisation
from lexfit.search.auto.moves import rederive, solve_quadratic, solve_rational, solve_with_blocks
from lexfit.search.auto.noise import looks_like_noise
from lexfit.search.auto.normal import NO_VALUE, normalised
from lexfit.search.auto.polishing import polished, refitted
from lexfit.search.auto.relations import completions
from lexfit.search.auto.rewriting import rewritten
from lexfit.search.auto.sample import Sample
from lexfit.search.auto.screening import Bases, best_merges
from lexfit.search.auto.settings import AutoSettings
from lexfit.search.auto.shapes import shapes_of
from lexfit.search.auto.snapping import snapped
from lexfit.search.auto.tangles import Tangle
from lexfit.search.auto.tracing import traced
from lexfit.search.auto.workspace import Wish, Workspace, values_of
from tests.trees import random_trees

NAMES = ("a", "b", "c")
X = np.random.default_rng(0).uniform(0.3, 1.5, (60, 3))


def context_for(law="a", noise=0.0, key="0"):
    y = Formula.parse(law, NAMES).predict(X) + np.random.default_rng(1).normal(0, noise, len(X))
    data = Data.of(X, y, NAMES)
    return Context(Sample(data, data.box), AutoSettings(), key)


def held(text, sample):
    return normalised(terms_of(Formula.parse(text, NAMES).tree), sample)


@np.errstate(all="ignore")
def test_normalising_laying_out_and_rewriting_keep_a_formulas_values():
    sample, compared = context_for().sample, 0
    for tree in random_trees(500, depth=3):
        expected, nearby = evaluate(tree, X.T), evaluate(tree, X.T * (1 + 1e-13))
        if not (np.abs(nearby - expected) < 1e-10 * np.abs(expected)).all():
            continue
        try:
            terms = normalised(terms_of(tree), sample)
        except NO_VALUE:
            continue
        layout = Layout(terms, sample)
        for form in (terms, layout.read(layout.program), *rewritten(terms, sample)):
            values = evaluate(tree_of(form), X.T)
            np.testing.assert_allclose(values, expected, 1e-6, 1e-9, err_msg=str(tree))
            compared += 1
    assert compared > 700


@pytest.mark.parametrize("logs", [False, True])
@np.errstate(all="ignore")
def test_a_pools_recipes_give_its_values(logs):
    context = context_for(key="3")
    workspace = Workspace(held("a*sin(b + c)", context.sample), Wish(logs=logs), context)
    members = range(300)
    expected = np.log(workspace.pool.values[members]) if logs else workspace.pool.values[members]
    values = values_of([workspace.member(member) for member in members], context.sample)
    agree = np.isclose(values, expected, 1e-6, 1e-9, equal_nan=True).all(axis=1)
    assert agree.mean() > 0.96  # The rest magnify rounding, as 1/(a/a - 1) does.
    assert np.isfinite(values).all(axis=1).mean() > 0.6


def test_screening_picks_what_trying_every_pair_would():
    rng = np.random.default_rng(2)
    contexts = (context_for(key=str(key)) for key in range(40))
    pools = [Workspace((Term(()),), Wish(), context).pool for context in contexts]
    for pool in [pool for pool in pools if (pool.kinds == pool.kinds[0]).all()][:3]:
        kept, bases, target = (
            rng.normal(size=(3, 60)),
            rng.normal(size=(2, 60)),
            rng.normal(size=60),
        )
        chain, _, _ = best_merges(kept, target, Bases(bases, np.zeros(2)), pool, 0.0, 1, 6)
        errors = [
            np.linalg.lstsq(np.vstack([kept, base * member]).T, target)[1][0] / 60
            for base in bases
            for member in pool.values[:-40]
        ]
        assert chain.errors[0] == pytest.approx(min(errors), rel=1e-5)
    assert errors


def test_a_denominator_is_linearised_as_tir_does():
    context = context_for("a/(1 + 2*b)")
    parent = held("a/(1 + b/10)", context.sample)
    view = Linearisation(parent, ((0, 1),), [], context)
    _, y, weights = context.target
    np.testing.assert_allclose(view.slope, -weights * y / (1 + X[:, 1] / 10))
    columns = np.transpose([view.product(0), view.product(1)])
    np.testing.assert_allclose(np.linalg.lstsq(columns, view.target)[0], [1, 2])


@pytest.mark.parametrize(
    ("law", "noise", "expected"),
    [
        ("a/(2*pi)", 0, "a/(2*pi)"),
        ("a/2", 1e-4, "a/2"),
        ("0.501*a", 1e-4, "0.501*a"),
        ("a/2", 0.1, "0.5*a"),
    ],
)
def test_a_number_is_snapped_only_where_the_data_are_sure(law, noise, expected):
    sample = context_for(law, noise).sample
    formula = Formula(tree_of(snapped(held("a", sample), sample, sample.targets[0]).terms), NAMES)
    assert formula.rounded(1 if noise > 0.01 else 3) == expected


def test_noise_is_told_from_a_missed_term():
    rng = np.random.default_rng(0)
    inputs = rng.random((3, 500))
    assert looks_like_noise(rng.standard_t(2, 500), inputs)
    assert not looks_like_noise(1e-20 * np.sin(5 * inputs[0] * inputs[1]), inputs)


@np.errstate(all="ignore")
def lowest_error(move, start, context, tries):
    """Apply one move again and again, to whichever formula is then the best."""
    (best,) = refitted(held(start, context.sample), context)
    for _ in range(tries):
        found = [c for new in move(best.terms, context) for c in polished(new, Elites(), context)]
        best = min([best, *found], key=lambda candidate: candidate.length(0.3))
    return best.error


@pytest.mark.parametrize(
    ("law", "mimic"),
    [
        ("c*log(1 + 3.7*a/b)", "c*(a/b)**0.4*exp(-0.1*b/a) + 0.01*c*a/b"),
        ("sin(b + 0.6*atan(2.9*a))", "sin(b + 0.75*a**0.35*exp(-0.03/a**2))"),
    ],
)
def test_an_approximation_of_a_curve_is_replaced_by_the_curve(law, mimic):
    context = context_for(law)
    assert lowest_error(rederive, mimic, context, 12) == context.sample.floor


def test_a_curve_is_traced_only_along_what_it_depends_on():
    context = context_for("c*exp(-1.3*a*b)")
    parent = held("0.2*c/(a*b)**0.7", context.sample)
    a, b, c = (Factor(INPUT, column) for column in range(3))
    with np.errstate(all="ignore"):
        right, wrong = (
            traced(parent, Tangle((), parent, [0], (c,), focus, 0.0), context)
            for focus in ((a, b), (a,))
        )
    curve, scale, gain = right
    np.testing.assert_allclose(curve.y, np.exp(-1.3 * scale * curve.u), rtol=1e-5)
    assert gain > 20 > 6 > wrong[2]


@pytest.mark.parametrize(
    ("move", "law"),
    [
        (solve_rational, "(a*b + 2.1*c**2)/(a + 0.3*b*c + 1)"),
        (solve_rational, "c/sqrt(1 + (a - b)**2 + 0.7*a**3)"),
        (solve_rational, "log((a + 2.2*b)/(1 + c*a))"),
        (solve_with_blocks, "(a + 1.7*exp(-b/c))/(2.3 + c*exp(-b/c))"),
        (solve_with_blocks, "1.3*a*log(1 + b*c) - 0.4*c*cos(a*b) + 0.9"),
        (solve_quadratic, "a + 0.7*b - sqrt((a + b)**2 + 1.9*a*c)"),
    ],
)
def test_an_exact_relation_is_solved_outright(move, law):
    X = np.random.default_rng(0).uniform(0.3, 1.5, (128, 3))
    data = Data.of(X, Formula.parse(law, NAMES).predict(X), NAMES)
    context = Context(Sample(data, data.box), AutoSettings(), "0")
    assert lowest_error(move, "c*a**0.3/b**0.2", context, 30) == context.sample.floor


@pytest.mark.parametrize("operators", [AutoSettings().operators, ("div", "exp")])
@np.errstate(all="ignore")
def test_bare_blocks_have_their_values_and_keep_to_the_operators(operators):
    context = context_for()
    context.settings = AutoSettings(operators=operators)
    blocks = BareBlocks([(Factor(INPUT, column),) for column in range(3)], X.T, context)
    some = range(0, len(blocks.values), 7)
    sums = [normalised(blocks.block(number), context.sample) for number in some]
    values = np.array([evaluate(tree_of(terms), X.T) for terms in sums])
    assert len(some) > 30
    assert np.isclose(values, blocks.values[some], 1e-8, 1e-10).all(axis=1).mean() > 0.98
    assert all(map(context.allows, sums))


def test_completions_are_the_products_that_trying_every_pair_finds():
    rng = np.random.default_rng(0)
    blocks, x = rng.normal(size=(500, 40)), rng.normal(size=40)
    blocks[7] = blocks[8] * x + 1  # an identity, which says nothing of t
    t = (2 + 3 * x * blocks[41]) / (1 + 0.5 * blocks[300])
    bases, decoys = (np.array([x**0, x, each]) for each in (t, np.roll(t, 1)))
    assert [sorted(pairs) for pairs in completions(bases, decoys, blocks).tolist()] == [
        [[1, 41], [2, 300]]
    ]


def test_shapes_keep_to_the_operators():
    assert len(shapes_of(AutoSettings().operators, True)) > 1000
    shapes = [tree_of(shape) for shape, _ in shapes_of(("exp",), True)]
    assert {node.op for tree in shapes for node in postfix(tree) if node.args} == {
        "add",
        "mul",
        "pow",
        "exp",
    }


def test_a_poor_fit_is_not_chosen_by_its_relative_errors():
    rng = np.random.default_rng(0)
    x = rng.choice([-1.0, 1.0], (40, 2))
    y = np.where(x[:, 0] > 0, 0.01 * x[:, 1], 3 * rng.lognormal(0, 0.5, 40)) + 0.02
    data = Data.of(x, y)
    context = Context(Sample(data, data.box), AutoSettings(), "0")
    by_x0, by_x1 = (
        (Term((), 1.0, True), Term((Factor(INPUT, column),), 1.0, True)) for column in (0, 1)
    )
    # The second had seemed close, by relative errors, on the rows searched.
    elites = [Candidate(by_x0, 0.3, 7.0, 4.6, 0), Candidate(by_x1, 0.01, 7.0, 4.6, 0, 1)]
    assert 0 in columns_of(choose(elites, 40, context)[0][0])


def test_the_constant_is_a_candidate_even_if_no_elite_is_constant():
    rng = np.random.default_rng(0)
    data = Data.of(rng.uniform(1, 1.5, (30, 1)), rng.normal(3, 1, 30))
    context = Context(Sample(data, data.box), AutoSettings(), "0")
    elite = Candidate((Term((Factor(INPUT, 0, 0.5),), 1.0, True),), 1.0, 6.0, 2.6, 0)
    (best, *_), _ = choose([elite], 30, context)
    assert not columns_of(best)
