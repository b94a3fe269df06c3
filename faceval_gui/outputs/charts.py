"""What each chart shows, apart from how it is drawn. The window and the report both draw these."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.text import metric_name
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation

# From Okabe and Ito's colour-blind-safe set.
GENUINE = "#0072b2"
IMPOSTOR = "#d55e00"
COLOURS = (GENUINE, IMPOSTOR, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#666666")
MARKER = "#222222"
IMPOSTOR_TEXT = "#b44f00"  # dark enough to read


@dataclass(frozen=True)
class Series:
    """`x` and `y` are positions. `filled` is a histogram's outline, and a `band` runs from `y` up to `y_high`."""

    name: str
    colour: str
    x: Floats
    y: Floats
    style: Literal["line", "dashed", "filled", "band", "dots"] = "line"
    y_high: Floats | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series]


def roc(evaluation: Evaluation) -> Chart:
    curve = evaluation.curve
    x = Axis("Strangers accepted (FAR)", _least_rate(evaluation, evaluation.impostor_pairs), 1, "log_rate")
    y = Axis("Genuine users accepted (1 \u2212 FRR)", 0, 1, "rate")
    return Chart("ROC curve", x, y, [Series("", GENUINE, x.position(curve.far), 1 - curve.frr)])


def error_rates(evaluation: Evaluation) -> Chart:
    curve = evaluation.curve
    y = Axis(
        "Error rate", _least_rate(evaluation, max(evaluation.impostor_pairs, evaluation.genuine_pairs)), 1, "log_rate"
    )
    series = [
        # A line ends where no error was seen, rather than dropping to a rate that was not measured.
        Series(name, colour, curve.thresholds[rate > 0], y.position(rate[rate > 0]))
        for name, colour, rate in (
            ("FAR", IMPOSTOR, curve.far),
            ("FRR", GENUINE, curve.frr),
        )
    ]
    return Chart("Errors at each threshold", score_axis(evaluation, "Threshold"), y, series)


def distributions(evaluation: Evaluation) -> Chart:
    shares = evaluation.distributions
    series = [
        Series(name, colour, np.repeat(shares.edges, 2), np.pad(np.repeat(share, 2), 1), "filled")
        for name, colour, share in (("Strangers", IMPOSTOR, shares.impostor), ("Same person", GENUINE, shares.genuine))
    ]
    y = Axis("Share of pairs", 0, 1.08 * float(max(shares.impostor.max(), shares.genuine.max())), "rate")
    return Chart("Score distributions", score_axis(evaluation, "Score"), y, series)


def dot(x: Floats | float, y: Floats | float, colour: str = MARKER) -> Series:
    return Series("", colour, np.atleast_1d(x), np.atleast_1d(y), "dots")


def fmr_axis(evaluation: Evaluation) -> Axis:
    return Axis("Strangers accepted (FMR)", 0.4 / evaluation.impostor_pairs, 1, "log_rate")


def score_axis(evaluation: Evaluation, label: str) -> Axis:
    thresholds, edges, metric = evaluation.curve.thresholds, evaluation.distributions.edges, metric_name(evaluation)
    low, high = float(min(thresholds[0], edges[1])), float(max(thresholds[-1], edges[-2]))
    return Axis(label if metric == "score" else f"{label} ({metric})", low, high)


def _least_rate(evaluation: Evaluation, pairs: int) -> float:
    """Somewhat below one error in all the pairs."""
    return (1 - evaluation.fta) / pairs / 2.5
