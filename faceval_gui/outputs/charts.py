"""What each chart shows, apart from how it is drawn. The window and the report both draw these."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from faceval_gui.core.words import number, rounded
from faceval_gui.outputs.text import metric_name
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation

# From Okabe and Ito's colour-blind-safe set.
GENUINE = "#0072b2"
IMPOSTOR = "#d55e00"
MARKER = "#222222"
IMPOSTOR_TEXT = "#b44f00"  # dark enough to read


@dataclass(frozen=True)
class Axis:
    """Positions along it are the values themselves or, on a `log_rate` axis, their logarithms."""

    label: str
    low: float
    high: float
    kind: Literal["plain", "rate", "log_rate"] = "plain"

    def position(self, values: Floats | float) -> Floats:
        """A logarithm has no zero: no errors at all is put at the axis's low end."""
        return np.log10(np.maximum(values, self.low)) if self.kind == "log_rate" else np.asarray(values, float)

    def value(self, position: float) -> float:
        if self.kind != "log_rate":
            return position
        return 0.0 if position <= self.span[0] else float(10 ** min(position, 0))

    @property
    def span(self) -> tuple[float, float]:
        return float(self.position(self.low)), float(self.position(self.high))

    def tick_label(self, position: float) -> str:
        if self.kind == "plain":
            return f"{round(position, 12) + 0.0:g}"
        rate = 10.0**position if self.kind == "log_rate" else round(position, 12) + 0.0
        return f"{number(rounded(100 * rate, 6))}%"

    @property
    def decades(self) -> list[int]:
        return list(range(math.ceil(self.span[0]), 1))


@dataclass(frozen=True)
class Series:
    """`x` and `y` are positions. A `filled` series is a histogram's outline."""

    name: str
    colour: str
    x: Floats
    y: Floats
    filled: bool = False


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
    return Chart("Errors at each threshold", _score_axis(evaluation, "Threshold"), y, series)


def distributions(evaluation: Evaluation) -> Chart:
    shares = evaluation.distributions
    series = [
        Series(name, colour, np.repeat(shares.edges, 2), np.pad(np.repeat(share, 2), 1), filled=True)
        for name, colour, share in (("Strangers", IMPOSTOR, shares.impostor), ("Same person", GENUINE, shares.genuine))
    ]
    y = Axis("Share of pairs", 0, 1.08 * float(max(shares.impostor.max(), shares.genuine.max())), "rate")
    return Chart("Score distributions", _score_axis(evaluation, "Score"), y, series)


def _score_axis(evaluation: Evaluation, label: str) -> Axis:
    thresholds, metric = evaluation.curve.thresholds, metric_name(evaluation)
    return Axis(label if metric == "score" else f"{label} ({metric})", float(thresholds[0]), float(thresholds[-1]))


def _least_rate(evaluation: Evaluation, pairs: int) -> float:
    """Somewhat below one error in all the pairs."""
    return (1 - evaluation.fta) / pairs / 2.5
