"""The model file's records, which the service stores too: plain JSON, with no code in it."""

import math
from dataclasses import asdict

from pydantic import BaseModel, ConfigDict, Field, field_validator

from lexfit import schemas
from lexfit.errors import InputError
from lexfit.evidence.baseline import Baseline
from lexfit.evidence.model import Model
from lexfit.evidence.scores import Scores
from lexfit.evidence.uncertainty import Uncertainty
from lexfit.formula.formula import Formula
from lexfit.formula.tree import VARIABLE, parameters_of, postfix

FORMAT, VERSION = "lexfit-model", 1
MOST_TOKENS = 10_000  # in one formula, whose printing takes time as their square


class _Record(BaseModel):
    model_config = ConfigDict(from_attributes=True, allow_inf_nan=False)


class SavedInput(_Record):
    name: str
    column: str
    level: str | None
    levels: tuple[str, ...]
    range: tuple[float, float]  # in training


class SavedCovariance(_Record):
    factor: list[list[float]]
    scatter: float = Field(ge=0)
    freedom: int | None = Field(ge=1, le=2**53)


class SavedModel(schemas.Evidence, _Record):
    tokens: list[str | list[str | float]] = Field(max_length=MOST_TOKENS, fail_fast=True)
    covariance: SavedCovariance | None


class Header(BaseModel):
    """What every version of the file begins with."""

    format: str
    version: int


class ModelFile(Header):
    target: str
    inputs: list[SavedInput] = Field(fail_fast=True)
    chosen: int  # the position on the front of the model that predicts
    front: list[SavedModel] = Field(fail_fast=True)

    @field_validator("inputs")
    @classmethod
    def _have_their_own_names(cls, inputs: list[SavedInput]) -> list[SavedInput]:
        if len({one.name for one in inputs}) < len(inputs):
            raise ValueError("two of them have the same name")
        return inputs


def saved(model: Model) -> SavedModel:
    spread = model.uncertainty
    return SavedModel.model_validate(
        {
            "formula": str(model.formula),
            "rounded": model.formula.rounded(),
            "tokens": model.formula.to_tokens(),
            "recommended": model.recommended,
            "typed": model.typed,
            "constants": [constant._asdict() for constant in model.constants],
            "reduced_chi_square": schemas.finite(model.reduced_chi_square),
            "covariance": spread and SavedCovariance.model_validate(spread),
            **dict(scored(model)),
        }
    )


def scored(model: Model | Baseline) -> schemas.Scored:
    held = {f"holdout_{k}": v for k, v in asdict(model.holdout).items()} if model.holdout else {}
    numbers = {name: schemas.finite(value) for name, value in (asdict(model.scores) | held).items()}
    return schemas.Scored.model_validate({"size": model.size, **numbers})


def restored(record: SavedModel, names: tuple[str, ...]) -> Model:
    """The inverse of `saved`."""
    formula = Formula.from_tokens(record.tokens, names)
    leaves = (node.column for node in postfix(formula.tree) if node.op == VARIABLE)
    is_longer = sum(len(names[leaf]) for leaf in leaves) > len(record.formula)  # even unprinted
    if is_longer or str(formula) != record.formula:
        raise InputError("model", f"{record.formula[:60]!r} is not what its tokens say")
    uncertainty = None
    if spread := record.covariance:
        errors = [_or_infinite(constant.standard_error) for constant in record.constants]
        count = len(parameters_of(formula.tree))
        if {len(errors), len(spread.factor)} != {count} or len({*map(len, spread.factor)}) > 1:
            raise InputError("model", "a covariance in it does not match its formula")
        chi_square = record.reduced_chi_square
        uncertainty = Uncertainty(errors, spread.factor, spread.scatter, spread.freedom, chi_square)
    holdout = None if record.holdout_rmse is None else _scores(record, "holdout_")
    return Model(formula, _scores(record), record.recommended, holdout, record.typed, uncertainty)


def _scores(record: SavedModel, prefix: str = "") -> Scores:
    rmse, mae, r2 = (getattr(record, prefix + name) for name in ("rmse", "mae", "r2"))
    rmse = _or_infinite(rmse)
    return Scores(rmse, rmse * rmse, _or_infinite(mae), -math.inf if r2 is None else r2)


def _or_infinite(value: float | None) -> float:
    return value if value is not None and value >= 0 else math.inf
