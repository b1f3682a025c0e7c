"""The workers' throughput."""

from lexfit_api.dashboard.plots.parts import ACCENT, Figure, axis, figure


def throughput(batches: list[int]) -> Figure | None:
    if not any(batches):
        return None
    bars = {
        "type": "bar",
        "x": list(reversed(range(len(batches)))),
        "y": batches,
        "marker": {"color": ACCENT},
        "hovertemplate": "%{y:,} batches<extra></extra>",
    }
    minutes = axis("Minutes ago", autorange="reversed", showgrid=False)
    return figure([bars], minutes, axis("Batches a minute", rangemode="tozero"))
