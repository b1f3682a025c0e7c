"""The default search's few settings."""

from typing import Annotated

from pydantic import Field, field_validator

from lexfit.search.protocol import MethodSettings
from lexfit.search.vocabulary import operator_name

ALWAYS = ("add", "sub", "mul")
USUAL = ("div", "pow", "sqrt", "exp", "log", "sin", "cos", "tanh", "asin", "acos", "atan")


class AutoSettings(MethodSettings):
    operators: tuple[Annotated[str, operator_name(lambda _: True)], ...] = Field(
        USUAL,
        description="What a formula may use besides +, - and *. Whole powers count as products, "
        "so `pow` means the other powers, and negative ones need `div`.",
    )
    max_size: int = Field(80, ge=1, le=300, description="The most nodes that a formula may have.")

    @field_validator("operators")
    @classmethod
    def _in_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        from lexfit.formula.operators import OPERATORS  # It loads Numba.

        return tuple(name for name in OPERATORS if name in names and name not in ALWAYS)
