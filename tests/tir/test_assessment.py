import numpy as np
import pytest

from lexfit.data import Data
from lexfit.formula.evaluation import evaluate
from lexfit.formula.intervals import bounds
from lexfit.search.tir.cache import CACHE_BYTES, new_cache
from lexfit.search.tir.problem import usable_outers
from tests.tir import twin
from tests.tir.running import inputs, noisy_table, search_of, states
from tests.tir.twin import Individual

X0, X1 = ("identity", {0: 1}), ("identity", {1: 1})


def early_population(data, **settings):
    search = search_of(data, population_size=150, exponent_ranges=[(-2, 2)], **settings)
    *_, state = states(search, 2)
    return search.method.space, state.lineages[0].population


def assessed(individual, X, y, **settings):
    """What is left of an individual, its error and its size."""
    space = search_of(Data.of(X, y), **settings).method.space
    scored = space.fitter.scored(twin.encode(individual, space))
    return twin.decode(scored.genomes[0], space), scored.errors[0], scored.sizes[0]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("settings", "fitted", "scored"),
    [
        ({}, 200, 0),
        ({"preset": "paper"}, 180, 20),
        ({"validation": "halves", "transformations": list(twin.FUNCTIONS)}, 100, 100),
    ],
)
def test_errors_match_lstsq_and_the_printed_formula(settings, fitted, scored, weighted):
    space, population = early_population(noisy_table(weighted=weighted), **settings)
    data, compared = space.sample, []
    models = space.fitter.models(population.genomes)
    for genome, error, model in zip(population.genomes, population.errors, models, strict=True):
        individual = twin.decode(genome, space)
        expected, condition = twin.error(individual, data, fitted, scored)
        if model and condition < 1e3:
            residual = (evaluate(model.tree, data.columns) - data.y) * data.root_weights
            assert error == pytest.approx(expected, rel=1e-5)
            assert error == pytest.approx(np.mean(residual[scored:] ** 2) / data.spread**2)
            compared.append(individual)
    assert len({each.g for each in compared}) >= 5
    assert sum(bool(each.q) for each in compared) >= 3


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_scores_are_bit_identical_whatever_the_cache_holds(preset):
    space, population = early_population(noisy_table(), preset=preset)
    validation = space.settings.validation
    tiny = space.fitter_for(space.sample, validation, cache_bytes=0)
    cold = [
        space.fitter_for(space.sample, validation).scored(genome[None].copy()).errors[0]
        for genome in population.genomes
    ]
    assert space.fitter.scored(population.genomes.copy()).errors.tolist() == cold
    assert tiny.scored(population.genomes[::-1].copy()).errors[::-1].tolist() == cold


@pytest.mark.parametrize("rows", [1, 1000, 50_000])
def test_the_cache_is_bounded_in_bytes(rows):
    assert sum(array.nbytes for array in new_cache(rows, 20)) < 1.15 * CACHE_BYTES


def test_terms_that_would_need_protection_are_deleted():
    X = inputs(low=-1)
    invalid = [("log", {0: 1}), ("sqrt", {0: 1, 1: 2}), ("identity", {1: -1})]
    valid = [("sqrt", {0: 2}), X1]
    left, error, _ = assessed(Individual("identity", invalid + valid, invalid), X, X[:, 2])
    assert left == Individual("identity", valid, [])
    assert error <= 1


def test_a_stated_domain_deletes_terms_that_the_data_allow():
    X, individual = inputs(), Individual("identity", [("log", {0: 1}), ("sin", {0: 1})], [])
    assert assessed(individual, X, X[:, 2])[0] == individual
    assert assessed(individual, X, X[:, 2], domains={"x0": [0, 1e6]})[0].p == individual.p[1:]


def test_a_repeated_term_is_deleted():
    X = inputs()
    assert assessed(Individual("identity", [X0, X1, X0], []), X, X[:, 2])[0].p == [X0, X1]


def test_only_the_paper_deletes_a_term_for_its_units():
    X, individual = inputs() * [1e-9, 1e60, 1], Individual("identity", [X0, X1], [])
    assert assessed(individual, X, X[:, 2])[0] == individual
    assert assessed(individual, X, X[:, 2], preset="paper")[0].p == []


def test_only_the_paper_keeps_a_pole_between_the_rows():
    X, individual = inputs(), Individual("identity", [X1], [X0])
    y = X[:, 1] / (1 - X[:, 0] / 2)
    assert assessed(individual, X, y)[1] == np.inf
    assert assessed(individual, X, y, preset="paper")[1] < 1e-12


def test_every_valid_individual_is_defined_on_the_stated_box():
    space, population = early_population(noisy_table(), domains={"x0": [-1, 6], "x3": [-4, 4]})
    models = [model for model in space.fitter.models(population.genomes) if model]
    assert any(model.q for model in models)
    assert all(bounds(model.tree, space.box) for model in models)


def test_sizes_are_the_papers_count_or_the_printed_one():
    X = inputs()
    individual = Individual("exp", [("sin", {0: 2, 1: 1}), X0], [X1])
    assert assessed(individual, X, X[:, 2], preset="paper")[2] == 2 + 3 * 3 + 3 * 4 + 2
    printed = "exp ( a * sin ( x0 ** 2 * x1 ) + b * x0 + c ) / ( d * x1 + 1 )"
    assert assessed(individual, X, X[:, 2])[2] == sum(t not in "()" for t in printed.split())


@pytest.mark.parametrize(
    ("low", "high", "usable"),
    [
        (0.1, 0.9, "identity sqrt exp log atan tan tanh"),
        (-0.9, 0.9, "identity log atan tan tanh"),
        (1, 1000, "identity sqrt exp tan"),
    ],
)
def test_g_must_be_able_to_give_the_target(low, high, usable):
    data = Data.of(inputs(50), np.linspace(low, high, 50))
    assert usable_outers(tuple(twin.INVERSES), data) == tuple(usable.split())
