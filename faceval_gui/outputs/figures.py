"""Charts as figures, for the report and as files of their own."""

import io
import threading
from pathlib import Path
from typing import IO, Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import replacing
from faceval_gui.outputs import fonts
from faceval_gui.outputs.axes import Span
from faceval_gui.outputs.charts import GREY, MARKER, OPACITY, Chart

_SETTINGS_IN_USE = threading.Lock()  # matplotlib has one set for all threads


def svg(chart: Chart, size: tuple[float, float]) -> str:
    """Its words stay text, which a reader of the report can select."""
    _draw(chart, size, text := io.StringIO(), "svg")
    return text.getvalue()


def save_chart(chart: Chart, path: Path, view: tuple[Span, Span] | None = None) -> None:
    """As PNG or SVG, by the file's name. `view` is the part to show, as positions."""
    if (kind := path.suffix.lower()[1:]) not in ("png", "svg"):
        raise FaceValError(f"A plot is saved as .png or .svg, and {path.name} is neither.")
    with replacing(path) as file:
        _draw(chart, (7, 4.5), file, kind, chart.title, view)


def _draw(
    chart: Chart,
    size: tuple[float, float],
    file: IO[Any],
    kind: str,
    title: str = "",
    view: tuple[Span, Span] | None = None,
) -> None:
    fonts.bundled()
    with (
        _SETTINGS_IN_USE,
        rc_context({"font.family": fonts.FAMILIES, "svg.fonttype": "none", "text.parse_math": False}),
    ):
        _figure(chart, size, title, view).savefig(file, format=kind)


def _figure(chart: Chart, size: tuple[float, float], title: str, view: tuple[Span, Span] | None) -> Figure:
    figure = Figure(figsize=size, dpi=200, layout="constrained")
    plot, keys = figure.subplots(), {}
    for series in filter(lambda series: len(series.x), chart.series):
        x, y, colour = series.x, series.y, series.colour
        drawn: Any
        if series.style == "hatched":
            (drawn,) = plot.fill(x, y, fill=False, hatch="////", edgecolor=(colour, OPACITY["hatched"]), linewidth=0)
        elif series.style in OPACITY:
            edge = colour if series.style == "filled" else "none"
            (drawn,) = plot.fill(x, y, facecolor=(colour, OPACITY[series.style]), edgecolor=edge)
        else:
            shape = {"line": "-", "dashed": "--", "dots": "o"}[series.style]
            (drawn,) = plot.plot(x, y, shape, color=colour, linewidth=1.4)
        keys[fonts.legible(series.name, False)] = drawn
    for index, pin in enumerate(chart.pins):
        colour = GREY if pin.name else MARKER
        if pin.y is None:
            drawn = plot.axvline(pin.x, color=colour, linestyle=":" if pin.name else "--", linewidth=1)
        else:
            (drawn,) = plot.plot(pin.x, pin.y, "D" if pin.name else "o", color=colour, markersize=5)
        keys["" if pin.name else "Threshold"] = drawn
        spot, space = ((pin.x, 0.95 - index % 6 / 14), "axes fraction") if pin.y is None else ((pin.x, pin.y), "data")
        offset: dict[str, Any] = {"xytext": (4, -10), "xycoords": ("data", space), "textcoords": "offset points"}
        plot.annotate(fonts.legible(pin.name, False), spot, fontsize=8, **offset)
    spans = view or (chart.x.span, chart.y.span)
    room = 1.3 * size[0], 2.7 * size[1]
    for side, axis, span, most in zip((plot.xaxis, plot.yaxis), (chart.x, chart.y), spans, room, strict=True):
        side.set_label_text(axis.label, fontsize=9)
        side.set_ticks(ticks := axis.ticks(most, span), [axis.tick_label(tick) for tick in ticks])
    plot.set(xlim=spans[0], ylim=spans[1])
    plot.set_title(title, fontsize=11)
    plot.tick_params(labelsize=8)
    plot.set_axisbelow(True)
    plot.grid(color="#e4e4e4", linewidth=0.6)
    plot.spines[["top", "right"]].set_visible(False)
    keys.pop("", None)
    if keys:
        figure.legend(keys.values(), keys, loc="outside lower center", ncols=int(size[0]), fontsize=8, frameon=False)
    return figure
