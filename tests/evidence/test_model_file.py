"""A model file that is not as it was written gets a message, and never a wrong prediction."""

import json

import numpy as np
import pytest

from lexfit import InputError, Predictor
from tests.estimators.brief import typed


@pytest.fixture(scope="module")
def text():
    x = np.linspace(1, 2, 9)
    return typed("a*x0 + b", "log(-x0)").fit(x[:, None], x**2).predictor_.export("json")


def test_it_is_strict_json_that_reads_back_the_same(text):
    assert json.loads(text, parse_constant=pytest.fail)["version"] == 1
    assert Predictor.from_json(text).export("json") == text


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.update(version=2), "version 2"),
        (lambda file: file.pop("format"), "not a Lexfit model file"),
        (lambda file: file.pop("inputs"), "damaged at inputs"),
        (lambda file: file.update(chosen=2), "0 to 1"),
        (lambda file: file.update(front=[]), "no formula"),
        (lambda file: file["front"][1].update(formula="2*x0"), "not what its tokens say"),
        (lambda file: file["front"][1]["tokens"].append("exec"), "out of place"),
        (lambda file: file["front"][1]["covariance"]["factor"].pop(), "covariance"),
    ],
)
def test_damage_is_named(text, damage, cause):
    file = json.loads(text)
    damage(file)
    with pytest.raises(InputError, match=cause):
        Predictor.from_json(json.dumps(file))


def test_other_files_are_refused(text):
    for content in (text[:200], b"\x80\x04K\x01.", "[" * 100_000, "x,y\n1,2", "[]"):
        with pytest.raises(InputError, match="not a Lexfit model file"):
            Predictor.from_json(content)
