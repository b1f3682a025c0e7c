"""The parameters that pages share. A form sends an empty text for a choice that was not made."""

from typing import Annotated

from fastapi import Query
from pydantic import BeforeValidator

from lexfit.schemas import JobState

_UNLESS_EMPTY = BeforeValidator(lambda text: text or None)

Search = Annotated[str, Query(max_length=200)]
State = Annotated[JobState | None, _UNLESS_EMPTY]
Name = Annotated[str | None, _UNLESS_EMPTY]
