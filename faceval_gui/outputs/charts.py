"""What a chart is, apart from how it is drawn. The window and the report both draw these."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from faceval_gui.core.units import Unit
from faceval_gui.outputs.axes import Axis
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation

# From Okabe and Ito's colour-blind-safe set.
GENUINE = "#0072b2"
IMPOSTOR = "#d55e00"
TARGET = "#009e73"
GREY = "#666666"
COLOURS = (GENUINE, IMPOSTOR, TARGET, "#cc79a7", "#e69f00", "#56b4e9", GREY)
MARKER = "#222222"
OPACITY = {"filled": 0.27, "band": 0.27, "zone": 0.2, "hatched": 0.3}


@dataclass(frozen=True)
class Series:
    """`x` and `y` are positions. For the styles in `OPACITY` they are the outline of an area."""

    name: str
    colour: str
    x: Floats
    y: Floats
    style: Literal["line", "dashed", "dots", "filled", "band", "zone", "hatched"] = "line"


@dataclass(frozen=True)
class Pin:
    """A threshold's position: a point or, without `y`, an upright line. The one in use has no name."""

    name: str
    x: float
    y: float | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series]
    pins: tuple[Pin, ...] = ()

    def in_unit(self, unit: Unit) -> Self:
        return replace(self, x=self.x.in_unit(unit))


def dot(x: Floats | float, y: Floats | float, colour: str = MARKER) -> Series:
    return Series("", colour, np.atleast_1d(x), np.atleast_1d(y), "dots")


def fmr_axis(evaluation: Evaluation) -> Axis:
    return Axis("Strangers accepted (FMR)", 0.4 / evaluation.impostor_pairs, 1, "log_rate")


def score_axis(evaluation: Evaluation, name: str) -> Axis:
    thresholds, edges = evaluation.curve.cuts, evaluation.distributions.edges
    low, high = float(min(thresholds[0], edges[1])), float(max(thresholds[-1], edges[-2]))
    return Axis(name, low, high, unit=evaluation.unit)
