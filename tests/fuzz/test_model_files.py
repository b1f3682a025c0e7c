"""A damaged model file gives an InputError, or else a predictor that can do all that one does."""

import json
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

from lexfit import Formula, InputError, Predictor, SymbolicRegressor
from lexfit.formats import EXPORT_FORMATS
from lexfit.model_file import MOST_TOKENS
from tests.fuzz.effort import EFFORT, SEED

X = np.linspace(1, 2, 30)
FRAME = pd.DataFrame({"x": X, "kind": ["a", "b", "c"] * 10})
ODD = [
    *(None, True, 0, -1, 1, 2, 2**64, 10**400, -0.0, 0.5, 1e308, -1e308, 5e-324),
    *(float("nan"), float("inf"), "", "x", "1", "\0", "\ud800", "add", "neg", "variable"),
    *([], [[]], {}, [1e308, -1e308], [-1e308, 1e308], ["parameter", 1, "a"], ["variable", 0]),
]


@pytest.fixture(scope="module")
def saved():
    formulas = ['a*sin(b*x) + a*"kind=a"', "a + x"]
    y = 2 * np.sin(X) + 0.01 * np.cos(99 * X)
    return SymbolicRegressor(formulas=formulas, max_work=0).fit(FRAME, y).predictor_.export("json")


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


def damaged(text, rng):
    content = json.loads(text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        (node, key), (other, its_key) = rng.choices(list(places(content)), k=2)
        if rng.random() < 0.15:
            del node[key]
        else:
            node[key] = json.loads(json.dumps(rng.choice([*ODD, *[other[its_key]] * 5])))
    with suppress(InputError, LookupError, TypeError):  # as one who forges a file would
        for model in content["front"] * rng.randrange(2):
            names = [str(one["name"]) for one in content["inputs"]]
            model["formula"] = str(Formula.from_tokens(model["tokens"], names))
    return json.dumps(content)


def use(predictor, rng):
    with suppress(InputError):
        assert len(predictor.predict(FRAME, 0.95).as_schema().predictions) == len(FRAME)
    with suppress(InputError):
        assert predictor.export(rng.choice(EXPORT_FORMATS)).encode()
    again = Predictor.from_json(predictor.export("json"))
    assert again.formula == predictor.formula


def test_any_damage_gives_a_predictor_or_an_input_error(saved):
    rng, loaded, tries = random.Random(SEED), 0, 300 * EFFORT
    for _ in range(tries):
        try:
            predictor = Predictor.from_json(damaged(saved, rng))
        except InputError:
            continue
        loaded += 1
        use(predictor.pick(rng.randrange(len(predictor.front))), rng)
    assert 0.05 * tries < loaded < 0.9 * tries


def test_a_small_file_cannot_ask_for_a_vast_formula(saved):
    content = json.loads(saved)
    content["front"][0]["tokens"] += ["neg"] * MOST_TOKENS
    with pytest.raises(InputError, match=f"at most {MOST_TOKENS}"):
        Predictor.from_json(json.dumps(content))

    content["inputs"][0]["name"] = "x" * 10**6
    content["front"][0]["tokens"] = [["variable", 0], *[["variable", 0], "add"] * 2000]
    with pytest.raises(InputError, match="not what its tokens say"):
        Predictor.from_json(json.dumps(content))


def test_two_inputs_cannot_share_a_name(saved):
    content = json.loads(saved)
    content["inputs"][1]["name"] = "x"
    with pytest.raises(InputError, match="the same name"):
        Predictor.from_json(json.dumps(content))
