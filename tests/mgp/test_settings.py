import subprocess
import sys
from pathlib import Path

import pytest

from lexfit.errors import InputError
from lexfit.formula.operators import OPERATORS
from lexfit.search.mgp.settings import PRESETS, MGPSettings
from lexfit.search.spec import Spec


def test_a_preset_fills_in_only_what_is_not_given():
    settings = MGPSettings(preset="printed", round_size=7)
    assert (settings.round_size, settings.archive_order) == (7, "creation")
    assert (settings.paths, settings.fit_coefficients) == ("compare", False)


def test_a_wider_lexicon_has_its_own_archive_defaults():
    settings = MGPSettings(lexicon=["log", "add", "log"], archive_derivations=50)
    assert settings.lexicon == ("add", "log")
    assert (settings.archive_derivations, settings.novelty_threshold) == (50, 0.99999)
    assert MGPSettings(lexicon=["add", "sin"]).novelty_threshold == 0.99


@pytest.mark.parametrize("preset", PRESETS)
def test_dumped_settings_validate_to_themselves(preset):
    settings = MGPSettings(preset=preset, paths="both", lexicon=["mul", "exp"])
    assert MGPSettings.model_validate(settings.model_dump(mode="json")) == settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("preset", ["paper"]),
        ("lexicon", []),
        ("lexicon", "add"),
        ("lexicon", ["add", "gamma"]),
        ("lexicon", 3),
        ("derivations", 10**9),
        ("external_merge", 1.5),
        ("tolerance", float("nan")),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(InputError) as raised:
        Spec.checked("mgp", settings={name: value})
    assert raised.value.field.startswith(f"settings.{name}")


def test_the_lexicon_offers_every_operator_but_negation():
    words = sorted(OPERATORS.keys() - {"neg"})
    assert MGPSettings(lexicon=words).lexicon == MGPSettings(lexicon=words[::-1]).lexicon
    assert sorted(MGPSettings(lexicon=words).lexicon) == words
    with pytest.raises(InputError, match="'neg' is not one of add, mul"):
        Spec.checked("mgp", settings={"lexicon": ["neg"]})


def test_every_setting_is_described_and_documented():
    page = (Path(__file__).parents[2] / "docs" / "mgp.md").read_text()
    for name, field in MGPSettings.model_fields.items():
        assert field.description
        assert f"`{name}`" in page


def test_checking_settings_loads_no_kernel():
    code = "import sys, lexfit.search.mgp.settings; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
