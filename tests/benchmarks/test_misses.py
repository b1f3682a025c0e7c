import numpy as np
import pytest

from benchmarks.harness import suites
from benchmarks.misses import ODDS, cause_of, covers
from lexfit.formula.parsing import parse
from lexfit.formula.terms import terms_of
from lexfit.search.auto.moves import MOVES


@pytest.mark.parametrize(
    ("proposal", "expected"),
    [
        ("3*a*sin(0.2*b + 1) + 4", True),
        ("a**p*b**q*sin(7*b)", True),
        ("a*b*sin(b)", False),
        ("a*sin(a)", False),
        ("a + sin(b)", False),
    ],
)
def test_a_proposal_covers_a_law_if_its_numbers_could_make_it_so(proposal, expected):
    terms, law = (terms_of(parse(text, "ab", constants=True)) for text in (proposal, "a*sin(2*b)"))
    assert covers(terms, law) == expected


def test_a_law_is_clean_with_enough_work_and_never_proposed_with_none():
    trial = suites.problems("laws-wider", None, range(0))["webster-cycle"](0)
    with np.errstate(all="ignore"):
        assert [cause_of(trial, work, 0) for work in (1, 10**6)] == ["never proposed", "clean"]
    assert MOVES == ODDS
