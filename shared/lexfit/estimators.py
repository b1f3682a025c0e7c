"""The methods as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import joblib
import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lexfit.arrays import Floats
from lexfit.evidence.model import Model
from lexfit.formula.formula import Formula
from lexfit.predictor import Predictor
from lexfit.search.local import search_locally
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit.search.spec import Spec
from lexfit.training import is_frame, selection_of


class _Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Any of the method's settings may be given by keyword, and is a parameter like the others."""

    method: str

    def __init__(
        self,
        *,
        max_time: float | None = None,
        max_work: int | None = None,
        holdout: float | None = None,
        formulas: Sequence[str] = (),
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = 0,
        **settings: Any,
    ) -> None:
        self.max_time = max_time
        self.max_work = max_work
        self.holdout = holdout
        self.formulas = formulas
        self.n_jobs = n_jobs
        self.random_state = random_state
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {**super().get_params(deep), **self._settings}

    def set_params(self, **params: Any) -> Self:
        chosen = METHODS.get(str(params.get("method", self.method)))
        known = {*(chosen.settings.model_fields if chosen else ()), *self._settings}
        self._settings = self._settings | {k: v for k, v in params.items() if k in known}
        super().set_params(**{k: v for k, v in params.items() if k not in known})
        return self

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        error_bars: ArrayLike | None = None,
    ) -> Self:
        """Search for a formula. Ctrl-C ends the search early and keeps the best so far.

        A data frame is read as a file would be, and `notes_` says what was left out of it.
        """
        spec = self._spec()
        if is_frame(X):
            validate_data(self, X, y, skip_check_array=True)
            y = y if np.ndim(y) == 1 else column_or_1d(y, warn=True)
        else:
            X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        selection, self._columns = selection_of(X, y, sample_weight, error_bars, spec.formulas)
        data = selection.data
        outcome = search_locally(data, spec, joblib.effective_n_jobs(self.n_jobs))
        report = self.report_ = outcome.report
        ranges = tuple((low, high) for low, high in data.box.tolist())
        chosen = [model.recommended for model in report.front].index(True)
        self.predictor_ = Predictor(
            selection.target, selection.inputs, ranges, tuple(report.front), chosen
        )
        self.front_, self.baseline_, self.reason_ = report.front, report.baseline, report.reason
        self.notes_ = [*selection.notes, spec.withheld(data.rows)[1]]
        self.curve_ = outcome.curve
        self.seed_, self.work_, self.seconds_ = spec.seed, outcome.work, outcome.seconds
        return self

    @property
    def model_(self) -> Model:
        """The formula that predicts, with its scores and its constants' errors."""
        check_is_fitted(self)
        return self.predictor_.model

    @property
    def formula_(self) -> Formula:
        return self.model_.formula

    def pick(self, position: int) -> Self:
        """Predict with `front_[position]` from now on."""
        check_is_fitted(self)
        self.predictor_ = self.predictor_.pick(position)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The formula's value at each row, or NaN where it is undefined.

        `predictor_.predict` also flags rows outside the training range, and gives intervals.
        """
        check_is_fitted(self)
        labels = {*map(str, getattr(X, "columns", ()))}
        if labels and (self._columns or labels >= {*self.formula_.names}):
            return self.predictor_.values(X)
        matrix = validate_data(self, X, dtype=np.float64, reset=False)
        by_name = dict(zip(self._columns, matrix.T, strict=True)) if self._columns else matrix
        return self.predictor_.values(by_name)

    def sympy(self) -> Any:
        """The formula as a SymPy expression, whose symbols carry the columns' names."""
        return self.formula_.sympy()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, the typeset formula stands above scikit-learn's diagram."""
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        if self.__sklearn_is_fitted__():
            bundle["text/html"] = self._repr_html_()
        return bundle

    @property
    def _repr_html_(self) -> Any:
        if not self.__sklearn_is_fitted__():
            return super()._repr_html_
        diagram = getattr(super(), "_repr_html_", str)  # There is none if the user turned it off.
        return lambda: f"<p>{self.predictor_._repr_html_()}</p>{diagram()}"

    def _spec(self) -> Spec:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        return Spec.checked(
            self.method,
            seed=int(seed),
            max_time=self.max_time,
            max_work=self.max_work,
            settings=self._settings,
            holdout=self.holdout,
            formulas=self.formulas,
        )


class SymbolicRegressor(_Regressor):
    """The default search, which joins the other methods, or else any `method` by its name."""

    def __init__(
        self,
        *,
        method: str = DEFAULT_METHOD,
        max_time: float | None = None,
        max_work: int | None = None,
        holdout: float | None = None,
        formulas: Sequence[str] = (),
        n_jobs: int | None = 1,
        random_state: int | np.random.RandomState | None = 0,
        **settings: Any,
    ) -> None:
        # scikit-learn finds an estimator's parameters in this signature, so it has them all.
        super().__init__(
            max_time=max_time,
            max_work=max_work,
            holdout=holdout,
            formulas=formulas,
            n_jobs=n_jobs,
            random_state=random_state,
            **settings,
        )
        self.method = method


class MGPRegressor(_Regressor):
    """Minimalist Genetic Programming (Trujillo)."""

    method = "mgp"


class TIRRegressor(_Regressor):
    """Transformation-Interaction-Rational symbolic regression (de França)."""

    method = "tir"


class ITEARegressor(_Regressor):
    """The Interaction-Transformation Evolutionary Algorithm (de França and Aldeia)."""

    method = "itea"
