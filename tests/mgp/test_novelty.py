import numpy as np
import pytest

from lexfit.search.novelty import NoveltyArchive

X = np.linspace(-1, 1, 50)


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_only_a_new_direction_is_novel_in_any_units(unit):
    archive = NoveltyArchive(10, 0.99)
    candidates = [X, 2 * X, X + 0.01 * X**2, -X, X**2, X**2]
    admitted = [archive.offer(unit * values) for values in candidates]
    assert admitted == [True, False, False, True, True, False]


@pytest.mark.parametrize(
    "values", [0 * X, 3 + 1e-12 * X, np.append(X, np.nan), np.append(X, np.inf)]
)
def test_constant_and_undefined_values_are_refused(values):
    assert not NoveltyArchive(10, 0.99).offer(values)


def test_a_full_archive_admits_nothing():
    archive = NoveltyArchive(2, 0.99)
    assert [archive.offer(values) for values in (X, -X, X**2)] == [True, True, False]
    assert archive.full
    assert len(archive) == 2
