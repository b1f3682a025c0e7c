"""Each registered method's estimator, with a small share of its usual budget."""

from functools import partial

import numpy as np
import pytest

from lexfit import ITEARegressor, MGPRegressor, SymbolicRegressor, TIRRegressor
from lexfit.data import Data
from lexfit.search.methods import METHODS
from lexfit.search.rounds import Search
from lexfit.search.spec import Spec

every_method = pytest.mark.parametrize("method", [*METHODS])


def budget(method, share):
    data = Data.of(np.arange(10.0)[:, None], np.arange(10.0) ** 2)
    return max(1, int(share * Search(data, Spec.checked(method)).max_work))


def estimator(method, share=0.01, **options):
    own = {kind.method: kind for kind in (MGPRegressor, TIRRegressor, ITEARegressor)}
    kind = own.get(method) or partial(SymbolicRegressor, method=method)
    return kind(**{"max_work": budget(method, share)} | options)


def typed(*formulas, **options):
    """An estimator that fits these formulas, and does not search."""
    return TIRRegressor(formulas=formulas, max_work=0, **options)
