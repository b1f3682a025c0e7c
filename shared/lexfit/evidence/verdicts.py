"""What intervals say of a formula, as the API returns it. This loads no numeric library."""

from typing import Literal

from pydantic import BaseModel, Field

Trend = Literal["rises", "falls", "both", "unproven"]


class InputBehaviour(BaseModel):
    name: str
    range: tuple[float, float] = Field(description="In training.")
    domain: tuple[float | None, float | None] | None = Field(
        description="The formula is defined between these, with the other inputs in their ranges. "
        "An end is null if there is no limit within a million times the range."
    )
    trend: Trend = Field(description="What the formula does as this input grows, over the ranges.")


class Behaviour(BaseModel):
    """What interval arithmetic proves of a formula."""

    defined: bool = Field(description="Whether it is proven so throughout the training ranges.")
    bounds: tuple[float, float] | None = Field(description="Its values there lie within these.")
    inputs: list[InputBehaviour] = Field(description="Those that it uses.")
