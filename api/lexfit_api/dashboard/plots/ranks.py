"""The critical-difference diagram."""

from math import ceil
from typing import Any

from lexfit.experiments.schemas import Group
from lexfit_api.dashboard.plots.parts import INK, MUTED, Figure, figure, label

ROW = 26  # pixels, and the unit of the vertical axis, on which the ranks' own axis is at 0
BAR = 0.4  # rows between two bars


def cliques(ranks: list[float], difference: float) -> list[tuple[int, int]]:
    """The longest stretches of ascending ranks that Nemenyi's test cannot tell apart."""
    stretches: list[tuple[int, int]] = []
    for first, rank in enumerate(ranks):
        last = sum(other - rank < difference for other in ranks) - 1
        if last > max(first, stretches[-1][1] if stretches else 0):
            stretches.append((first, last))
    return stretches


def critical_difference(group: Group) -> Figure | None:
    """The better half is named on the left, and the rest on the right."""
    if group.comparison is None:
        return None
    ranked = sorted((s.mean_rank or 0.0, label(s.config)) for s in group.standings)
    count, difference = len(ranked), group.comparison.critical_difference
    joined = cliques([rank for rank, _ in ranked], difference)
    half, margin = ceil(count / 2), 0.03 * count
    left, right = 1 - margin, max(count, 1 + difference) + margin
    rows = [-(BAR * len(joined) + 0.9 + row) for row in range(half)]

    traces, sides = _scale(count, difference), []
    for members, edge in (ranked[:half], left), (ranked[half:][::-1], right):
        for (rank, _), y in zip(members, rows, strict=False):
            traces.append(_stroke([rank, rank, edge], [0, y, y], MUTED, 1))
        names = [f"{name} ({rank:.2f})" for rank, name in members]
        sides.append(_names(names, rows, span=[rows[-1] - 0.6, 2.4]))
    for place, (first, last) in enumerate(joined, 1):
        ends = [ranked[first][0] - margin / 3, ranked[last][0] + margin / 3]
        traces.append(_stroke(ends, [-BAR * place] * 2, INK, 4))
    traces.append({"x": [], "y": [], "yaxis": "y2"})  # An axis with no trace is not drawn.
    return figure(
        traces,
        {"visible": False, "range": [left, right]},
        sides[0],
        yaxis2=sides[1] | {"overlaying": "y", "side": "right"},
        height=round(ROW * (3 - rows[-1]) + 24),
        hovermode=False,
    )


def _scale(count: int, difference: float) -> list[dict[str, Any]]:
    """The axis of ranks, and over it a ruler as long as the critical difference."""
    marks = list(range(1, count + 1, ceil(count / 20)))
    ends = [1, 1 + difference]
    return [
        _stroke([1, count], [0, 0]),
        *(_stroke([mark, mark], [0, 0.2]) for mark in marks),
        _text(marks, 0.6, [*map(str, marks)]),
        _stroke(ends, [1.45, 1.45]),
        *(_stroke([end, end], [1.3, 1.6]) for end in ends),
        _text([1 + difference / 2], 1.95, [f"CD = {difference:.2f}"]),
    ]


def _stroke(x: list[float], y: list[float], colour: str = INK, width: float = 1.2) -> Any:
    return {"mode": "lines", "x": x, "y": y, "line": {"color": colour, "width": width}}


def _text(x: list[Any], y: float, texts: list[str]) -> dict[str, Any]:
    return {"mode": "text", "x": x, "y": [y] * len(x), "text": texts, "textfont": {"color": INK}}


def _names(names: list[str], rows: list[float], span: list[float]) -> dict[str, Any]:
    """As an axis's labels, for which Plotly makes room however long they are."""
    bare = {"showgrid": False, "showline": False, "ticks": "", "ticklabelstandoff": 6}
    font = {"tickfont": {"color": INK, "size": 13}}
    return {"tickvals": rows[: len(names)], "ticktext": names, "range": span, **bare, **font}
