"""A formula beside the data."""

from typing import Any

import numpy as np

from lexfit.arrays import Floats
from lexfit_api.dashboard.plots.parts import (
    ACCENT,
    CONTRAST,
    FAINT,
    MUTED,
    Figure,
    axis,
    figure,
    finite,
    label,
    log_axis,
)
from lexfit_services.browsing.fronts import Fit

FEW_POINTS = 150
WIDE = 50  # Positive values whose ends differ by this factor get a logarithmic axis.
_GUIDE = {"color": MUTED, "width": 1, "dash": "dot"}


def fitted_curve(fit: Fit, target: str) -> Figure | None:
    if fit.curve is None or not len(fit.rows):
        return None
    points = _points(fit, fit.curve.at_rows, fit.observed) | {"name": "Observed"}
    line = {
        "mode": "lines",
        "name": "Formula",
        "x": finite(fit.curve.grid),
        "y": finite(fit.curve.values),
        "line": {"color": CONTRAST, "width": 2},
        "hoverinfo": "skip",
    }
    y = _scaled(label(target), fit.observed)
    if y["type"] == "linear":  # A pole between two rows must not flatten the data.
        low, high = float(fit.observed.min()), float(fit.observed.max())
        limits = finite([low - (high - low) / 2, high + (high - low) / 2])
        if low < high and np.nanmax(np.abs(fit.curve.values - low), initial=0) > 3 * (high - low):
            y["range"] = limits
    x = _scaled(label(fit.curve.input), fit.curve.at_rows)
    return figure([points | _bars(fit, "error_y"), line], x, y, showlegend=True)


def predicted_against_observed(fit: Fit, target: str) -> Figure | None:
    if not len(fit.rows):
        return None
    ends = finite([fit.observed.min(), fit.observed.max()])
    diagonal = {"mode": "lines", "x": ends, "y": ends, "line": _GUIDE, "hoverinfo": "skip"}
    points = _points(fit, fit.observed, fit.predicted) | _bars(fit, "error_x")
    both = np.concatenate([fit.observed, fit.predicted])
    x, y = (_scaled(f"{kind} {label(target)}", both) for kind in ("Observed", "Predicted"))
    return figure([diagonal, points], x, y)


def residuals(fit: Fit, target: str) -> Figure | None:
    if not len(fit.rows):
        return None
    along = fit.curve.at_rows if fit.curve else fit.predicted
    with np.errstate(over="ignore"):
        points = _points(fit, along, fit.observed - fit.predicted)
    zero = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 0, "line": _GUIDE}
    x = _scaled(label(fit.curve.input) if fit.curve else f"Predicted {label(target)}", along)
    return figure([points | _bars(fit, "error_y")], x, axis("Observed − predicted"), shapes=[zero])


def _points(fit: Fit, x: Floats, y: Floats) -> dict[str, Any]:
    size, opacity = (8, 1) if len(x) <= 30 else (6, 0.7) if len(x) <= FEW_POINTS else (4, 0.5)
    return {
        "mode": "markers",
        "x": finite(x),
        "y": finite(y),
        "customdata": fit.rows.tolist(),
        "marker": {"color": ACCENT, "size": size, "opacity": opacity},
        "hovertemplate": "Row %{customdata}<br>%{x:.5~g}, %{y:.5~g}<extra></extra>",
    }


def _bars(fit: Fit, key: str) -> dict[str, Any]:
    """Among many points they would hide the points."""
    if fit.error_bars is None or len(fit.rows) > FEW_POINTS:
        return {}
    return {key: {"array": finite(fit.error_bars), "color": FAINT, "thickness": 1, "width": 0}}


def _scaled(title: str, values: Floats) -> dict[str, Any]:
    """Logarithmic only if most of the points would otherwise crowd against zero."""
    values = values[np.isfinite(values)]
    is_wide = len(values) and 0 < values.min() < values.max() / WIDE
    if is_wide and np.median(values) < values.max() / 8:
        return log_axis(title, values.min(), values.max())
    return axis(title, type="linear")
