"""A request for a search, checked before any work is done."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from lexfit.errors import InputError
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit.search.protocol import MethodSettings

LARGEST_INTEGER = 2**53 - 1  # JavaScript clients round anything larger.


class _Budget(BaseModel):
    seed: Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
    max_time: Annotated[float, Field(gt=0, le=30 * 86400, allow_inf_nan=False)] | None
    max_work: Annotated[int, Field(ge=1, le=LARGEST_INTEGER)] | None


@dataclass(frozen=True)
class Spec:
    """With the data, everything that decides a search's result. Make one with `checked`."""

    method: str
    seed: int
    max_time: float | None
    max_work: int | None
    settings: dict[str, Any] = field(default_factory=dict)  # every one, defaults filled in

    @classmethod
    def checked(
        cls,
        method: str = DEFAULT_METHOD,
        *,
        seed: int = 0,
        max_time: float | None = None,
        max_work: int | None = None,
        settings: dict[str, Any] | None = None,
    ) -> Self:
        """Validate a request, or raise an InputError that names the field and the cause."""
        if method not in METHODS:
            raise InputError("method", f"{method!r} is not one of {', '.join(METHODS)}")
        try:
            budget = _Budget(seed=seed, max_time=max_time, max_work=max_work)
        except ValidationError as error:
            raise _first_fault(error) from None
        complete = _method_settings(method, settings or {}).model_dump(mode="json")
        return cls(method, budget.seed, budget.max_time, budget.max_work, complete)

    @property
    def method_settings(self) -> MethodSettings:
        return _method_settings(self.method, self.settings)


def _method_settings(method: str, given: dict[str, Any]) -> MethodSettings:
    model = METHODS[method].settings
    for name in sorted(given.keys() - model.model_fields.keys()):
        close = get_close_matches(name, model.model_fields, n=1)
        hint = f"did you mean {close[0]}?" if close else f"it has {', '.join(model.model_fields)}"
        raise InputError(f"settings.{name}", f"{method} has no such setting; {hint}")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise _first_fault(error, "settings") from None


def _first_fault(error: ValidationError, *prefix: str) -> InputError:
    fault = error.errors()[0]
    where = ".".join(map(str, (*prefix, *fault["loc"])))
    return InputError(where, fault["msg"].removeprefix("Value error, "))
