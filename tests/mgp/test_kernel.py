from itertools import pairwise

import numpy as np
import pytest

from lexfit.data import Data
from tests.mgp.runs import WIDE, method_for, states_of
from tests.mgp.twin import Twin, best_of

SMALL = {"derivations": 16, "archive_derivations": 16, "round_size": 8}


def table(rows, weighted=False):
    rng = np.random.default_rng(rows)
    X = rng.uniform(-2, 2, (rows, 3))
    X[0, 2] = 0.0  # Dividing by it gives objects with no finite error.
    y = X[:, 0] ** 2 * X[:, 1] + 2 * np.sin(X[:, 2]) + rng.normal(0, 0.1, rows)
    return Data.of(X, y, weights=rng.uniform(0.1, 5, rows) if weighted else None)


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (table(40), {}),
        (table(1300), {"paths": "interpretable"}),  # Three blocks, so comparisons stop early.
        (table(1300, weighted=True), {"paths": "non_interpretable"}),
        (table(40), {"interface_condition": "fitness", "operand_order": "interface"}),
        (table(40), {"interface_condition": "random", "operand_order": "interface"}),
        (table(600), {"external_merge": 0.6}),
        (table(40), {"elitist_survival": False, "max_size": 9}),
        (table(40), {"archive_seeding": False, "elitist_selection": 1}),
        (table(40), {"lexicon": WIDE, "paths": "non_interpretable"}),
    ],
)
def test_the_kernel_makes_the_objects_that_plain_numpy_makes(data, settings):
    method = method_for(data, seed=3, **SMALL, **settings)
    states = list(states_of(method))
    assert states[-2].stage == "second boosting"

    for state, after in pairwise(states):
        round = method.round(state)
        derivations = range(state.derivations, state.derivations + method.plan(state).units)
        twin = Twin(round)
        outputs, merges = zip(*map(twin.derive, derivations), strict=True)
        made = [each for output in outputs for each in output]
        derived = round.derive(derivations, keep_all=True)

        assert list(derived.expressions(smallest_first=False)) == [o.expression for o in made]
        assert derived.merges.tolist() == list(merges)
        incumbent = [twin.built(state.best.expression)] if state.best else []
        expected, best = best_of(incumbent + made), after.best or after.finished[-1].best
        assert best.expression == expected.expression
        assert np.sqrt(best.error) == pytest.approx(expected.error, rel=1e-9)


def test_no_object_outgrows_max_size():
    method = method_for(table(40), **SMALL, max_size=5)
    *_, last_round, _ = states_of(method)
    derived = method.round(last_round).derive(range(50), keep_all=True)
    assert max(map(len, derived.expressions(smallest_first=False))) == 5


def test_the_workspace_shrinks_by_one_object_a_merge():
    method = method_for(table(40))
    counts = method.round(method.start()).composition(0)

    assert counts["total"] == list(range(70, 0, -1))
    assert [curve[0] for curve in counts.values()] == [70, 70, 20, 0, 50]
    kinds = np.sum([counts[kind] for kind in ("operator", "incomplete", "semantic")], axis=0)
    assert kinds.tolist() == counts["total"]
    assert max(counts["incomplete"]) > 0
    assert counts["atomic"][-1] == 0
