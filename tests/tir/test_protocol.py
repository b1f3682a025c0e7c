import numpy as np
import pytest

from lexfit.data import Data
from lexfit.errors import InputError
from lexfit.search import wire
from lexfit.search.local import search_locally
from lexfit.search.rounds import slices
from lexfit.search.spec import Spec
from lexfit.search.tir import method as rounds
from tests.tir.running import CONFIGURATIONS, inputs, noisy_table, search_of, states


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_slicing_fresh_instances_and_the_wire_change_nothing(method, preset):
    def new_search():
        return search_of(noisy_table(), method, 5, preset=preset, population_size=102)

    progress = new_search().start()
    for expected in states(new_search(), 14):
        search = new_search()
        progress = search.load_progress(wire.encode(progress))
        batches = slices(search.plan(progress).units, 3)[::-1]
        raw = [wire.encode(new_search().run(progress, batch)) for batch in batches][::-1]
        progress = search.merge(progress, [search.load_result(each) for each in raw], 0.0)
        assert wire.encode(progress.state) == wire.encode(expected)


def test_workers_change_nothing_and_seeds_do():
    def curve(seed, workers):
        spec = Spec.checked("tir", seed=seed, max_work=20_000)
        return search_locally(noisy_table(1000), spec, workers).curve

    assert curve(0, 1) == curve(0, 3) != curve(1, 1)


@pytest.mark.parametrize("method", ["tir", "itea"])
def test_islands_run_many_generations_a_round_and_stop_at_the_last(method):
    search = search_of(noisy_table(), method, population_size=102, generations=70)
    every = list(states(search, 100))
    assert len(every) < 20
    assert every[-1].generation == 71
    assert {len(state.lineages[0].population) for state in every} == {102}
    errors = [state.front.errors[-1] for state in every]
    assert errors == sorted(errors, reverse=True)
    assert errors[-1] < errors[rounds.YOUTH]


def test_a_generation_may_take_several_rounds(monkeypatch):
    def fifth_generation():
        search = search_of(noisy_table(), population_size=50)
        numbered = enumerate(states(search, 500))
        return next((i, state.front) for i, state in numbered if state.generation == 5)

    few, whole = fifth_generation()
    monkeypatch.setattr(rounds, "BRIEF_ROUND", 1e-4)
    many, pieced = fifth_generation()
    assert many > 2 * few
    assert wire.encode(pieced) == wire.encode(whole)


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_the_first_state_reports_the_mean(method, preset):
    search = search_of(data := noisy_table(40), method, preset=preset)
    for final in (False, True):
        best = search.report(search.start(), final=final).best
        assert float(str(best.formula)) == pytest.approx(data.y.mean())


def test_the_paper_preset_runs_its_generations_and_races_its_grid():
    settings = {"preset": "paper", "population_size": 20}
    outcome = search_locally(noisy_table(), Spec.checked("tir", settings=settings))
    report, errors = outcome.report, [point.rmse for point in outcome.curve]
    assert report.traits["generations"] == 500
    assert "," not in report.traits["exponent_ranges"]
    assert report.series["generation"] == list(range(501))
    assert len(errors) == 501
    assert errors == sorted(errors, reverse=True)
    assert len(report.front) > 3


def test_the_default_goes_on_until_it_is_stopped_and_its_state_stays_small(monkeypatch):
    monkeypatch.setattr(rounds, "LONGEST_HISTORY", 16)
    *_, state = states(search_of(noisy_table(), population_size=10), 700)
    assert state.generation == 700
    assert state.history[:, 0].tolist() == list(range(0, 700, 64))


@pytest.mark.parametrize(("method", "preset"), CONFIGURATIONS)
def test_settings_override_the_preset_and_survive_a_dump(method, preset):
    given = {"preset": preset, "max_terms": 7, "domains": {"x0": [0, 9]}}
    spec = Spec.checked(method, settings=given)
    assert spec.settings["max_terms"] == 7
    assert spec.settings["generations"] == (500 if preset == "paper" else None)
    assert Spec.checked(method, settings=spec.settings) == spec


@pytest.mark.parametrize(
    "settings",
    [
        {"domains": {"x0": [3, 1]}},
        {"domains": {"x0": [2, 9]}},
        {"domains": {"speed": [0, 9]}},
        {"exponent_ranges": [[0, 0]]},
        {"exponent_ranges": []},
        {"transformations": ["erf"]},
        {"population_size": 10**9},
    ],
)
def test_a_bad_setting_is_named(settings):
    X = inputs()
    with pytest.raises(InputError) as caught:
        search_of(Data.of(X, np.sin(X[:, 0])), **settings)
    assert caught.value.field.startswith(f"settings.{next(iter(settings))}")


@pytest.mark.parametrize(("noise", "restarts"), [(1e-6, [0, 41, 82]), (0.1, [0])])
def test_only_a_nearly_exact_search_starts_afresh_and_it_keeps_its_front(noise, restarts):
    X = inputs()
    y = X[:, 0] * X[:, 1] + np.random.default_rng(1).normal(0, noise, len(X))
    every = list(states(search_of(Data.of(X, y), population_size=100, islands=1), 100))
    errors = [state.front.errors[-1] for state in every]
    assert sorted({state.restarted for state in every}) == restarts
    assert errors == sorted(errors, reverse=True)
