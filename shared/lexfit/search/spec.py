"""A request for a search, checked before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from lexfit.errors import InputError
from lexfit.evidence.holdout import SMALL_TABLE
from lexfit.search.methods import DEFAULT_METHOD, METHODS
from lexfit.search.protocol import MethodSettings

LARGEST_INTEGER = 2**53 - 1  # JavaScript clients round anything larger.
DEFAULT_HOLDOUT = 0.2
FEWEST_WITHHELD = 5  # rows


class _Request(BaseModel):
    seed: Annotated[int, Field(ge=0, le=LARGEST_INTEGER)]
    max_time: Annotated[float, Field(gt=0, le=30 * 86400, allow_inf_nan=False)] | None
    max_work: Annotated[int, Field(ge=0, le=LARGEST_INTEGER)] | None
    holdout: Annotated[float, Field(ge=0, le=0.5, allow_inf_nan=False)] | None
    formulas: Annotated[tuple[str, ...], Field(max_length=20)]


@dataclass(frozen=True)
class Spec:
    """With the data, everything that decides a search's result. Make one with `checked`."""

    method: str
    seed: int
    max_time: float | None
    max_work: int | None
    settings: dict[str, Any] = field(default_factory=dict)  # every one, defaults filled in
    holdout: float | None = None  # the share of rows to withhold; None leaves it to `withheld`
    formulas: tuple[str, ...] = ()  # typed by the user, to be fitted and set on the front

    @classmethod
    def checked(
        cls,
        method: str = DEFAULT_METHOD,
        *,
        seed: int = 0,
        max_time: float | None = None,
        max_work: int | None = None,
        settings: dict[str, Any] | None = None,
        holdout: float | None = None,
        formulas: Sequence[str] = (),
    ) -> Self:
        """Validate a request, or raise an InputError that names the field and the cause."""
        if method not in METHODS:
            raise InputError("method", f"{method!r} is not one of {', '.join(METHODS)}")
        try:
            asked = _Request(
                seed=seed,
                max_time=max_time,
                max_work=max_work,
                holdout=holdout,
                formulas=(formulas,) if isinstance(formulas, str) else tuple(formulas),
            )
        except ValidationError as error:
            raise _first_fault(error) from None
        if asked.max_work == 0 and not asked.formulas:
            raise InputError("max_work", "it must be greater than 0, unless a formula is typed")
        complete = _method_settings(method, settings or {}).model_dump(mode="json")
        return cls(method, settings=complete, **dict(asked))

    def check_memory(self, rows: int, inputs: int, most_mb: float) -> None:
        """Refuse settings that could take more than this on a table of this shape."""
        size, remedy = self.method_settings.memory(rows, inputs)
        if size > most_mb * 10**6:
            need = f"on this table they could take {size / 10**6:,.0f} MB"
            limit = f"the limit is {most_mb:,.0f} (LEXFIT_MAX_SEARCH_MB)"
            raise InputError("settings", f"{need}, and {limit}; lower {remedy}")

    @property
    def domains(self) -> dict[str, Sequence[float]]:
        """Where the settings say that formulas must hold, by input."""
        return self.settings.get("domains") or {}

    def withheld(self, rows: int) -> tuple[int, str]:
        """How many of a table's rows are kept from the search, and a sentence that says so."""
        count = round(rows * (DEFAULT_HOLDOUT if self.holdout is None else self.holdout))
        if self.holdout == 0:
            why = "as asked"
        elif self.holdout is None and self.formulas:
            why = "as a formula was typed"
        elif self.holdout is None and self.settings.get("preset", "default") != "default":
            why = "as in the method's paper"
        elif count < FEWEST_WITHHELD or (self.holdout is None and rows < SMALL_TABLE):
            why = f"as {rows} rows are too few to spare any"
        else:
            return count, (
                f"Withheld {count:,} of {rows:,} rows from the search and the choice. Holdout "
                "scores are on those rows, from before the constants were refitted with them."
            )
        return 0, f"No rows were withheld, {why}: scores are on the rows that were fitted."

    @property
    def method_settings(self) -> MethodSettings:
        return _method_settings(self.method, self.settings)


def share_spent(*budgets: tuple[float, float | None]) -> float:
    """From 0 to 1, of whichever budget is most used. Each is what is spent, and its limit."""
    return min(1.0, max((spent / limit for spent, limit in budgets if limit), default=0.0))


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
