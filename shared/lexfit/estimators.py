"""The methods as scikit-learn estimators."""

from typing import Any, ClassVar, Self

import joblib
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from lexfit.arrays import Floats
from lexfit.data import Data
from lexfit.search.local import search_locally
from lexfit.search.methods import METHODS
from lexfit.search.spec import Spec


class _Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Any of the method's settings may be given by keyword, and is a parameter like the others."""

    method: ClassVar[str]

    def __init__(
        self,
        *,
        max_time: float | None = None,
        max_work: int | None = None,
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = 0,
        **settings: Any,
    ) -> None:
        self.max_time = max_time
        self.max_work = max_work
        self.n_jobs = n_jobs
        self.random_state = random_state
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Self:
        known = METHODS[self.method].settings.model_fields
        self._settings = self._settings | {k: v for k, v in params.items() if k in known}
        super().set_params(**{k: v for k, v in params.items() if k not in known})
        return self

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Search for a formula. Ctrl-C ends the search early and keeps the best so far."""
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        spec = Spec.checked(
            self.method,
            seed=int(seed),
            max_time=self.max_time,
            max_work=self.max_work,
            settings=self._settings,
        )
        names = tuple(map(str, X.columns)) if hasattr(X, "columns") else None
        matrix, target = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        data = Data.of(matrix, target, names)
        outcome = search_locally(data, spec, joblib.effective_n_jobs(self.n_jobs))
        self.report_ = outcome.report
        self.formula_ = outcome.report.best.formula
        self.front_ = outcome.report.front
        self.curve_ = outcome.curve
        self.seed_, self.work_, self.seconds_ = spec.seed, outcome.work, outcome.seconds
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The formula's value at each row, or NaN where it is undefined."""
        check_is_fitted(self)
        return self.formula_.predict(validate_data(self, X, dtype=np.float64, reset=False))

    def sympy(self) -> Any:
        """The formula as a SymPy expression, whose symbols carry the columns' names."""
        check_is_fitted(self)
        return self.formula_.sympy()


class MGPRegressor(_Regressor):
    """Minimalist Genetic Programming (Trujillo)."""

    method = "mgp"


class TIRRegressor(_Regressor):
    """Transformation-Interaction-Rational symbolic regression (de França)."""

    method = "tir"


class ITEARegressor(_Regressor):
    """The Interaction-Transformation Evolutionary Algorithm (de França and Aldeia)."""

    method = "itea"


class SymbolicRegressor(_Regressor):
    """The default search, which joins the other methods."""

    method = "auto"
