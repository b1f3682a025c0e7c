from collections import Counter

import numpy as np
import pytest

from lexfit.search.streams import new_stream
from lexfit.search.tir.breeding import breed
from lexfit.search.tir.genome import LENGTH
from lexfit.search.tir.population import Population
from tests.tir import twin
from tests.tir.running import CONFIGURATIONS, noisy_table, search_of, states
from tests.tir.twin import Individual

A, B, C, D = ("sin", {0: 1, 1: 2}), ("cos", {2: 1}), ("exp", {1: 1}), ("tanh", {0: 2})
E, F, G = ("log", {0: 1}), ("sqrt", {1: 1}), ("identity", {3: 1})


def children_of(parents, method="tir", count=2000, rules=None, **settings):
    settings = {"preset": "paper", "exponent_ranges": [(-2, 2)]} | settings
    space = search_of(noisy_table(), method, **settings).method.space
    genomes = np.zeros((len(parents), 200), np.int32)
    for row, parent in zip(genomes, parents, strict=True):
        (genes,) = twin.encode(parent, space)
        row[: len(genes)] = genes
    children, twins = np.zeros((count, 200), np.int32), np.empty(count, np.int64)
    rules = space.rules[0]._replace(**rules or {})
    breed(genomes, rules, (0, 0, 0), new_stream(), children, twins)
    return [twin.decode(child, space) for child in children]


def mutants_of(parent, **settings):
    return children_of([parent], crossover_rate=0, mutation_rate=1, **settings)


def change(parent, child):
    before, after = parent.p + parent.q, child.p + child.q
    if len(before) != len(after):
        return "insert" if len(after) > len(before) else "remove"
    changed = [(a, b) for a, b in zip(before, after, strict=True) if a != b]
    assert len(changed) + (child.g != parent.g) <= 1
    if not changed:
        return "none" if child.g == parent.g else "function"
    ((f, old), (h, new)) = changed[0]
    if len(old) != len(new):
        return "insert" if len(new) > len(old) else "remove"
    return "function" if f != h else "exponent" if old.keys() == new.keys() else "variable"


def test_the_five_mutations_are_equally_likely():
    parent = Individual("identity", [A, B], [C])
    counts = Counter(change(parent, child) for child in mutants_of(parent))
    # A redraw gives the old exponent once in 4, and the old function once in 7.
    expected = {"insert": 1, "remove": 1, "variable": 1, "exponent": 3 / 4, "function": 6 / 7}
    for kind, share in expected.items():
        assert counts[kind] == pytest.approx(400 * share, rel=0.15)


def test_insertion_stops_at_the_budget_of_factors():
    parent = Individual("identity", [A, B], [C])
    assert "insert" not in {change(parent, child) for child in mutants_of(parent, max_terms=4)}


def test_mutation_never_empties_the_numerator():
    assert all(child.p for child in mutants_of(Individual("identity", [B], [C])))


@pytest.mark.parametrize("grows", [False, True])
def test_an_empty_denominator_gains_a_term_only_if_allowed(grows):
    mutants = mutants_of(Individual("identity", [A], []), grow_denominator=grows)
    assert any(child.q for child in mutants) == grows


def test_crossover_cuts_at_the_root_or_in_one_list():
    first, second = Individual("exp", [A, B], [C, D]), Individual("sqrt", [E, F, G], [F, E])
    children = children_of([first, second], crossover_rate=1, rules={"mutation_rate": 0.0})
    expected = [
        ([A, B], [C, D]),  # with itself
        ([A, B], [F, E]),
        ([A, B], [C, E]),
        ([E, F, G], [C, D]),
        ([A, F, G], [C, D]),
    ]
    assert {repr(child[1:]) for child in children if child.g == "exp"} == set(map(repr, expected))


def test_new_terms_are_sparse_by_default_and_uniform_in_the_paper():
    def widths(**settings):
        return [len(powers) for each in children_of([], **settings) for _, powers in each.p]

    assert np.mean(widths()) == pytest.approx(2.5, abs=0.05)
    assert np.mean(widths(sparse_terms=True)) < 1.7


def test_itea_combines_exponents_and_clips_them():
    parent = Individual("identity", [A, C], [])
    children = children_of([parent] * 2000, "itea")
    firsts = [child.p[0] for child in children if len(child.p) == 2]
    assert ("sin", {0: 1, 1: 1}) in firsts
    assert Individual("identity", [A, ("exp", {0: 1, 1: 2})], []) in children  # 1 + 2, clipped
    assert Individual("identity", [A, ("exp", {0: -1, 1: -1})], []) in children
    assert {len(child.p[-1][1]) for child in children if len(child.p) == 3} == {1}
    assert not any(child.q or child.g != "identity" for child in children)


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_genomes_stay_well_formed_and_within_their_limits(method, preset):
    limits = {"max_terms": 5, "max_factors": 3, "exponent_ranges": [(-1, 2)]}
    search = search_of(noisy_table(), method, preset=preset, population_size=60, **limits)
    space = search.method.space
    for state in states(search, 60):
        for genome in state.lineages[0].population.genomes:
            individual = twin.decode(genome, space)
            terms = individual.p + individual.q
            assert twin.encode(individual, space)[0].tolist() == genome[: genome[LENGTH]].tolist()
            assert not genome[genome[LENGTH] :].any()
            assert len(terms) <= space.most_terms
            assert all(1 <= len(powers) <= 3 for _, powers in terms)
            assert {k for _, powers in terms for k in powers.values()} <= {-1, 1, 2}


def numbered(errors, sizes):
    """A population whose members carry their places in their second gene."""
    genomes = np.zeros((len(errors), 4), np.int32)
    genomes[:, 0], genomes[:, 1] = 4, np.arange(len(errors))
    return Population(genomes, np.array(errors, float), np.array(sizes))


def test_nsga2_orders_by_pareto_front():
    rng = np.random.default_rng(0)
    errors, sizes = rng.uniform(0.1, 1, 200), rng.integers(1, 30, 200)
    dominates = (errors[:, None] < errors) & (sizes[:, None] <= sizes)
    ranks, left = np.zeros(200), np.ones(200, bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        ranks += left
    population = numbered(errors, sizes)
    assert ranks[population.by_nsga2(200).genomes[:, 1]].tolist() == sorted(ranks)
    assert set(population.front().genomes[:, 1]) == set(np.flatnonzero(ranks == 0))


def test_nsga2_prefers_the_ends_then_the_uncrowded_and_puts_clones_last():
    population = numbered([1, 0.9, 0.89, 0.1, 0.1, np.inf, 2], [10, 11, 12, 13, 13, 1, 20])
    assert population.by_nsga2(7).genomes[:, 1].tolist() == [0, 3, 2, 1, 6, 4, 5]
