"""Configurations side by side, as SRBench and the TIR paper show them."""

from collections.abc import Iterable
from typing import Any

from lexfit.experiments.schemas import Group, Standing
from lexfit_api.dashboard.plots.parts import (
    Figure,
    axis,
    colour,
    figure,
    label,
    symbol,
    with_legend,
)
from lexfit_api.dashboard.wording import number, score

LOWEST = -1.0  # R² has no lower bound. Whatever is worse, or undefined, is drawn here.


def error_bars(group: Group) -> Figure | None:
    """Each median with its 95% bootstrap interval, the best at the top."""
    judged = sorted(_judged(group), key=lambda one: _placed(one[1].score))
    if not judged:
        return None
    traces = []
    for row, (index, standing) in enumerate(judged):
        middle = _placed(standing.score)
        bar = {"color": colour(index), "thickness": 1.5, "width": 5, "symmetric": False}
        reach = {
            "array": [max(0.0, _placed(standing.high) - middle)],
            "arrayminus": [max(0.0, middle - _placed(standing.low))],
        }
        point = _point(index, standing, "triangle-left") | {"x": [middle], "y": [row]}
        traces.append(point | ({"error_x": bar | reach} if group.datasets > 1 else {}))
    rows = {
        "tickvals": list(range(len(judged))),
        "ticktext": [label(standing.config) for _, standing in judged],
        "range": [-0.6, len(judged) - 0.4],
        "ticks": "",
    }
    x = axis(_title(standing.low for _, standing in judged), nticks=6)
    return figure(traces, x, rows, height=max(300, 70 + 30 * len(judged)))


def accuracy_against_size(group: Group) -> Figure | None:
    traces = [
        _point(index, standing, "triangle-down")
        | {"x": [standing.size], "y": [_placed(standing.score)]}
        for index, standing in _judged(group)
        if standing.size is not None
    ]
    x = axis("Size, median of medians", rangemode="tozero")
    y = axis(_title(standing.score for _, standing in _judged(group) if standing.size))
    return figure(traces, x, y, **with_legend(len(traces))) if traces else None


def _judged(group: Group) -> list[tuple[int, Standing]]:
    return [(i, one) for i, one in enumerate(group.standings) if one.succeeded + one.failed]


def _title(scores: Iterable[float | None]) -> str:
    """A downloaded plot has no caption to say that it is cut."""
    is_cut = any(_placed(r2) != r2 for r2 in scores)
    return "R², median of medians" + f" (cut at {number(LOWEST)})" * is_cut


def _placed(r2: float | None) -> float:
    return LOWEST if r2 is None else max(r2, LOWEST)


def _point(index: int, standing: Standing, off_scale: str) -> dict[str, Any]:
    is_off = standing.score is None or standing.score < LOWEST
    name, shape = label(standing.config), off_scale if is_off else symbol(index)
    point = {
        "mode": "markers+text" if is_off else "markers",
        "name": name,
        "marker": {"color": colour(index), "size": 11, "symbol": shape},
        "hovertemplate": f"{name}<br>R² {score(standing.score)}<extra></extra>",
        "cliponaxis": False,
    }
    return point | (
        {"text": [number(standing.score)], "textposition": "top right"} if is_off else {}
    )
