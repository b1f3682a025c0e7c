"""What plots are made of. A colour is the name of a CSS variable, which the page looks up."""

import html
import math
from collections.abc import Iterable
from typing import Any

Figure = dict[str, Any]

INK, MUTED, FAINT = "--ink", "--muted", "--edge"
ACCENT, CONTRAST = "--series-0", "--series-1"
LONGEST_LABEL = 36
_COLOURS = 8
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "star")


def label(text: str) -> str:
    """Users' text. Plotly reads tags in a label, and %{...} in a hover text."""
    short = text if len(text) <= LONGEST_LABEL else f"{text[:20]}…{text[21 - LONGEST_LABEL :]}"
    return html.escape(short, quote=False).replace("%", "&#37;")


def colour(index: int) -> str:
    return f"--series-{index % _COLOURS}"


def symbol(index: int) -> str:
    """So that series differ in black and white too."""
    return _SYMBOLS[index % len(_SYMBOLS)]


def finite(values: Iterable[float | None]) -> list[float | None]:
    """JSON has no NaN, and Plotly leaves a gap at null."""
    return [float(v) if v is not None and math.isfinite(v) else None for v in values]


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def figure(traces: list[dict[str, Any]], x: Any, y: Any, **layout: Any) -> Figure:
    return {"data": traces, "layout": {"xaxis": x, "yaxis": y, **layout}}


def with_legend(names: int) -> dict[str, Any]:
    """The layout of a plot that grows to hold its legend."""
    return {"showlegend": True, "height": min(280 + 10 * names, 600)}


def log_axis(title: str, low: float, high: float) -> dict[str, Any]:
    """With ticks only at whole decades, and not too many."""
    decades = math.log10(high) - math.log10(low)
    return axis(title, type="log", dtick=max(1, math.ceil(decades / 6)))


class ErrorAxis:
    """An axis of RMSE. If it is logarithmic, an exact fit stands a decade below all the others."""

    def __init__(self, errors: Iterable[float | None]) -> None:
        positive = [error for error in errors if error] or [0.0]
        low, high = min(positive), max(positive)
        is_wide = high > 30 * low
        self._floor = low / 10 if is_wide else 0.0
        self.layout = log_axis("RMSE", low, high) if is_wide else axis("RMSE", type="linear")

    def placed(self, errors: Iterable[float | None]) -> list[float | None]:
        return [None if error is None else error or self._floor for error in errors]
