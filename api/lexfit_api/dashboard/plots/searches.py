"""What a search found, and how it got there."""

from itertools import pairwise
from typing import Any

from lexfit.schemas import Metric, Model, Scored, Series
from lexfit_api.dashboard.plots.parts import (
    ACCENT,
    CONTRAST,
    INK,
    MUTED,
    ErrorAxis,
    Figure,
    axis,
    colour,
    figure,
    label,
    log_axis,
    with_legend,
)
from lexfit_api.dashboard.wording import duration, number, words
from lexfit_services.browsing.curves import RunCurve
from lexfit_services.browsing.fronts import Front

SERIES_POINTS = 500
_HOVER = {"hovertemplate": "%{text}<extra></extra>"}


def front(found: Front, baseline: Scored | None) -> Figure | None:
    """A point's `customdata` is the query that a click on it goes to."""
    models = [model for model in found.models if model.rmse is not None]
    if not models:
        return None
    scored = [*models, *filter(None, [baseline])]
    errors = ErrorAxis(error for one in scored for error in (one.rmse, one.holdout_rmse))
    sizes, picks = [model.size for model in models], [{"model": str(m.id)} for m in models]

    def trace(name: str, values: list[float | None], **style: Any) -> dict[str, Any]:
        points = {"x": sizes, "y": errors.placed(values), "text": [*map(_described, models)]}
        return {"name": name, "mode": "markers", "customdata": picks, **points, **_HOVER, **style}

    rmse = [model.rmse for model in models]
    steps = {"mode": "lines+markers", "line": {"shape": "hv", "color": ACCENT, "width": 1.5}}
    traces = [trace("All rows", rmse, marker={"color": ACCENT, "size": 9}, **steps)]
    if any(model.holdout_rmse is not None for model in models):
        hollow = {"color": CONTRAST, "size": 8, "symbol": "diamond-open"}
        traces.append(trace("Holdout", [model.holdout_rmse for model in models], marker=hollow))
    if baseline and baseline.rmse is not None:
        traces.append(_baseline(baseline, errors))
    ring = {"color": INK, "size": 19, "symbol": "circle-open", "line": {"width": 1.5}}
    only_chosen = [model.rmse if model.id == found.chosen.id else None for model in models]
    traces.append(trace("Shown", only_chosen, marker=ring, showlegend=False))
    x = axis("Size", rangemode="tozero", **({"dtick": 1} if max(sizes) < 6 else {}))
    return figure(traces, x, errors.layout, showlegend=True)


def _described(model: Model) -> str:
    held = "" if model.holdout_rmse is None else f", holdout {number(model.holdout_rmse)}"
    return f"≈ {label(model.rounded)}<br>Size {model.size}, RMSE {number(model.rmse)}{held}"


def _baseline(baseline: Scored, errors: ErrorAxis) -> dict[str, Any]:
    return {
        "name": "Linear fit",
        "mode": "markers",
        "x": [baseline.size],
        "y": errors.placed([baseline.rmse]),
        "text": [f"A linear fit on every input<br>RMSE {number(baseline.rmse)}"],
        "marker": {"color": MUTED, "size": 9, "symbol": "x"},
        **_HOVER,
    }


def convergence(points: list[Metric]) -> Figure | None:
    """Each stage has its colour, and runs on to where the next begins."""
    if all(point.rmse is None for point in points):
        return None
    errors, traces = ErrorAxis(point.rmse for point in points), []
    stages = list(dict.fromkeys(point.stage for point in points))
    for index, stage in enumerate(stages):
        steps = pairwise([points[0], *points])
        values = [now.rmse if stage in (last.stage, now.stage) else None for last, now in steps]
        line = _line([point.work for point in points], errors.placed(values), index)
        sizes = [5 * (point.stage == stage and len(points) < 60) for point in points]
        dots = {"mode": "lines+markers", "marker": {"size": sizes, "line": {"width": 0}}}
        traces.append(line | dots | {"name": words(stage), "text": [*map(_reached, points)]})
    return figure(traces, _work_axis(points), errors.layout, showlegend=len(stages) > 1)


def _work_axis(points: list[Metric]) -> dict[str, Any]:
    """Logarithmic if the error is all but final within the first tenth of the work."""
    first, last = points[0], points[-1]
    settled = next(p for p in points if p is last or (p.rmse or 0) <= 1.05 * (last.rmse or 0))
    is_early = first.work > 0 and settled.work < last.work / 10
    x = log_axis("Work", first.work, last.work) if is_early else axis("Work", rangemode="tozero")
    return x | {"exponentformat": "SI"}


def _reached(point: Metric) -> str:
    return f"RMSE {number(point.rmse)}, size {point.size}<br>after {duration(point.seconds)}"


def overlaid(curves: list[RunCurve], configs: list[str]) -> Figure | None:
    """A curve for each run, as in the MGP paper's Figures 7 and 9."""
    if not curves:
        return None
    errors = ErrorAxis(point.rmse for curve in curves for point in curve.points)
    by_work = len({curve.run.method for curve in curves}) == 1  # Each method has its own unit.
    traces, named = [], set()
    for curve in curves:
        run, values = curve.run, [point.rmse for point in curve.points]
        spent = [point.work if by_work else point.seconds for point in curve.points]
        line = _line(spent, errors.placed(values), configs.index(run.config))
        legend = {"name": label(run.config), "legendgroup": str(configs.index(run.config))}
        end = {"mode": "lines+markers", "marker": {"size": [0] * (len(values) - 1) + [6]}}
        style = {"opacity": 0.75, "showlegend": run.config not in named}
        traces.append(line | legend | end | style | {"text": f"{legend['name']}, seed {run.seed}"})
        named.add(run.config)
    x = axis("Work", exponentformat="SI") if by_work else axis("Seconds of search")
    return figure(traces, x | {"rangemode": "tozero"}, errors.layout, **with_legend(len(named)))


def _line(x: list[Any], y: list[float | None], index: int) -> dict[str, Any]:
    return {"x": x, "y": y, "line": {"shape": "hv", "color": colour(index), "width": 1.5}, **_HOVER}


def own_curves(series: list[Series]) -> dict[str, Figure]:
    """By title: MGP's workspace (the paper's Figures 8 and 10), or else each curve by itself."""
    by_name = {one.name: one.points for one in series if one.points}
    generations = by_name.pop("generation", None)

    def trace(index: int, name: str) -> dict[str, Any]:
        stride = 1 + len(by_name[name]) // SERIES_POINTS
        x = list(generations or range(len(by_name[name])))
        points = {"x": x[::stride], "y": by_name[name][::stride]}
        return points | {"mode": "lines", "name": words(name), "line": {"color": colour(index)}}

    if "total" in by_name:
        traces = [trace(index, name) for index, name in enumerate(by_name)]
        x, y = axis("Step of the best derivation"), axis("Objects", rangemode="tozero")
        return {"Workspace composition": figure(traces, x, y, showlegend=True)}
    x = axis("Generation" if generations else "Step")
    return {words(name): figure([trace(0, name)], x, axis(words(name))) for name in by_name}
