"""Settings that name operators take their choices from the one table."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from pydantic import AfterValidator

if TYPE_CHECKING:
    from lexfit.formula.operators import Operator


def operator_name(suits: Callable[[Operator], object], *others: str) -> AfterValidator:
    """Accepts the name of any operator that suits, and these other names."""

    def checked(name: str) -> str:
        from lexfit.formula.operators import OPERATORS  # It loads Numba.

        known = [*others, *(one.name for one in OPERATORS.values() if suits(one))]
        if name not in known:
            raise ValueError(f"{name!r:.40} is not one of {', '.join(known)}")
        return name

    return AfterValidator(checked)
