"""Charts as vector figures for the report."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure

from faceval_gui.outputs.charts import MARKER, Chart


def svg(
    chart: Chart,
    size: tuple[float, float],
    line: float | None = None,
    points: Sequence[tuple[float, float]] = (),
) -> str:
    """`line` is an upright marker at that x; `points` are dots. Both are values, not positions."""
    figure = Figure(figsize=size, layout="constrained")
    plot = figure.subplots()
    for series in chart.series:
        plot.plot(series.x, series.y, color=series.colour, label=series.name, linewidth=1.4)
        if series.style == "filled":
            plot.fill_between(series.x, series.y, color=series.colour, alpha=0.25, linewidth=0)
    if line is not None:
        plot.axvline(line, color=MARKER, linestyle="--", linewidth=1, label="Threshold")
    for x, y in points:
        plot.plot(chart.x.position(x), chart.y.position(y), "o", color=MARKER, markersize=5, clip_on=False)
    plot.set(xlim=chart.x.span, ylim=chart.y.span)
    for drawn, axis in ((plot.xaxis, chart.x), (plot.yaxis, chart.y)):
        drawn.set_label_text(axis.label, fontsize=9)
        drawn.set_ticks(ticks := axis.ticks(9), [axis.tick_label(tick) for tick in ticks])
    plot.tick_params(labelsize=8)
    plot.set_axisbelow(True)
    plot.grid(color="#e4e4e4", linewidth=0.6)
    plot.spines[["top", "right"]].set_visible(False)
    if chart.series[0].name:
        figure.legend(loc="outside upper center", ncols=3, fontsize=8, frameon=False)
    figure.savefig(text := io.StringIO(), format="svg")
    return text.getvalue()
