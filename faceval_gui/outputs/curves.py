"""The six charts that a threshold can be placed on."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from faceval_gui.core.target import Target
from faceval_gui.core.words import number, percent
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, GREY, IMPOSTOR, TARGET, Chart, Pin, Series, score_axis
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.intervals import Band, RateBands
from faceval_gui.stats.measures import precision
from faceval_gui.stats.rates import Rates, with_failures
from faceval_gui.stats.rules import Rule

BAND, ZONE, UNRESOLVED = "95% band", "Target", "Too little data"

Locate = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From FMR and FNMR to positions."""


@dataclass(frozen=True)
class Scene:
    """What is drawn. Whatever is None is left out."""

    evaluation: Evaluation
    target: Target | None = None
    rule: Rule | None = None
    band: Band | None = None
    rate_bands: RateBands | None = None


@dataclass(frozen=True, kw_only=True)
class ThresholdChart(Chart):
    """Without `locate`, x is the threshold itself. With it, x falls as the threshold rises."""

    evaluation: Evaluation = field(repr=False)
    locate: Locate | None = None

    def pin(self, name: str, rates: Rates) -> Pin:
        if not self.locate:
            return Pin(name, rates.cut)
        return Pin(name, *map(float, self.locate(np.array(rates.fmr), np.array(rates.fnmr))))

    def marked(self, rates: Rates) -> "ThresholdChart":
        return replace(self, pins=(*self.pins, self.pin("", rates)))

    def threshold_at(self, x: float) -> float:
        """What a pointer there means. On a curve, that is the lowest threshold which is not to the right of it."""
        if not self.locate:
            return x
        return float(self.evaluation.curve.cuts[np.argmax(self._xs <= max(x, self._xs[-1]))])

    @cached_property
    def _xs(self) -> Floats:
        assert self.locate
        return self.locate(self.evaluation.curve.fmr, self.evaluation.curve.fnmr)[0]


def roc(scene: Scene) -> ThresholdChart:
    fta = scene.evaluation.fta
    x = Axis("Strangers accepted (FAR)", 0.4 * (1 - fta) / scene.evaluation.impostor_pairs, 1, "log_rate")
    y = Axis("Genuine accepted (1 \u2212 FRR)", 0, 1, "rate")
    return _curve(
        "ROC curve", scene, x, y, lambda fmr, fnmr: (x.position(fmr * (1 - fta)), 1 - with_failures(fnmr, fta))
    )


def det(scene: Scene) -> ThresholdChart:
    x = Axis("Strangers accepted (FMR)", 0.4 / scene.evaluation.impostor_pairs, 0.6, "probit_rate")
    y = Axis("Genuine rejected (FNMR)", 0.4 / scene.evaluation.genuine_pairs, 0.9, "probit_rate")
    return _curve("DET curve", scene, x, y, lambda fmr, fnmr: (x.position(fmr), y.position(fnmr)))


def precision_recall(scene: Scene) -> ThresholdChart:
    genuine, impostor = scene.evaluation.genuine_pairs, scene.evaluation.impostor_pairs

    def locate(fmr: Floats, fnmr: Floats) -> tuple[Floats, Floats]:
        return 1 - fnmr, precision((1 - fnmr) * genuine, fmr * impostor)

    return _curve("Precision and recall", scene, Axis("Recall", 0, 1, "rate"), Axis("Precision", 0, 1, "rate"), locate)


def error_rates(scene: Scene) -> ThresholdChart:
    evaluation, curve, fta = scene.evaluation, scene.evaluation.curve, scene.evaluation.fta
    y = Axis("Error rate", 0.4 * (1 - fta) / max(evaluation.impostor_pairs, evaluation.genuine_pairs), 1, "log_rate")
    series = [
        # A line ends where no error was seen, rather than dropping to a rate that was not measured.
        Series(name, colour, curve.cuts[rate > 0], y.position(rate[rate > 0]))
        for name, colour, rate in (("FAR", IMPOSTOR, curve.far), ("FRR", GENUINE, curve.frr))
    ]
    if bands := scene.rate_bands:
        series += [
            _band("", IMPOSTOR, np.tile(bands.thresholds, (2, 1)), y.position(bands.fmr * (1 - fta))),
            _band(BAND, GENUINE, np.tile(bands.thresholds, (2, 1)), y.position(with_failures(bands.fnmr, fta))),
        ]
    return _by_threshold("FAR and FRR", scene, "Threshold", y, series)


def distributions(scene: Scene) -> ThresholdChart:
    shares = scene.evaluation.distributions
    series = [
        Series(name, colour, np.repeat(shares.edges, 2), np.pad(np.repeat(share, 2), 1), "filled")
        for name, colour, share in (("Strangers", IMPOSTOR, shares.impostor), ("Same person", GENUINE, shares.genuine))
    ]
    y = Axis("Share of pairs", 0, 1.08 * float(max(shares.impostor.max(), shares.genuine.max())), "rate")
    return _by_threshold("Distributions", scene, "Score", y, series)


def cost(scene: Scene) -> ThresholdChart:
    curve, rule = scene.evaluation.curve, scene.rule if scene.rule and scene.rule.name == "cost" else Rule()
    costs = rule.cost(curve.fmr, curve.fnmr)
    y = Axis("Cost per attempt", float(costs[costs > 0].min()) / 3, float(costs.max()) * 1.2, "log")
    prices = f"Accept {number(rule.false_accept_cost)}, reject {number(rule.false_reject_cost)}"
    series = [Series(f"{prices}, {percent(rule.impostor_prior)} strangers", GENUINE, curve.cuts, y.position(costs))]
    if bands := scene.rate_bands:
        series += [
            _band(BAND, GENUINE, np.tile(bands.thresholds, (2, 1)), y.position(rule.cost(bands.fmr, bands.fnmr)))
        ]
    return _by_threshold("Cost", scene, "Threshold", y, series)


CURVES = {
    "ROC curve": roc,
    "DET curve": det,
    "FAR and FRR": error_rates,
    "Distributions": distributions,
    "Precision and recall": precision_recall,
    "Cost": cost,
}


def _curve(title: str, scene: Scene, x: Axis, y: Axis, locate: Locate) -> ThresholdChart:
    curve = scene.evaluation.curve
    series = [Series("", GENUINE, *locate(curve.fmr, curve.fnmr))]
    if band := scene.band:
        series.append(_band(BAND, GENUINE, *locate(np.tile(band.fmr, (2, 1)), np.array([band.low, band.high]))))
    if target := scene.target:
        steps = np.linspace(0, 3, 61)  # along three sides of the rectangle of rates that are good enough
        fmr, fnmr = np.interp(steps, range(4), (0, 1, 1, 0)), np.interp(steps, range(4), (1, 1, 0, 0))
        series.append(Series(ZONE, TARGET, *locate(fmr * (target.fmr or 1), fnmr * (target.fnmr or 1)), "zone"))
    least, first = _unresolved(scene.evaluation)
    edge = locate(np.array(least), np.array(curve.fnmr[first]))[0]
    series.append(Series(UNRESOLVED, GREY, *_upright(x.span[0], float(edge), y), "hatched"))
    return ThresholdChart(title, x, y, series, evaluation=scene.evaluation, locate=locate)


def _by_threshold(title: str, scene: Scene, name: str, y: Axis, series: list[Series]) -> ThresholdChart:
    curve, x = scene.evaluation.curve, score_axis(scene.evaluation, name)
    if target := scene.target:
        within = curve.cuts[(curve.fmr <= (target.fmr or 1)) & (curve.fnmr <= (target.fnmr or 1))]
        if len(within):
            series.append(Series(ZONE, TARGET, *_upright(within[0], within[-1], y), "zone"))
    edge = curve.cuts[_unresolved(scene.evaluation)[1]]
    series.append(Series(UNRESOLVED, GREY, *_upright(edge, x.high, y), "hatched"))
    return ThresholdChart(title, x, y, series, evaluation=scene.evaluation)


def _unresolved(evaluation: Evaluation) -> tuple[float, int]:
    """The least FMR that the data resolves, and the first of the curve's points below it."""
    least = min(1.0, evaluation.guarantee.resolved_fmr)
    return least, int(np.argmax(evaluation.curve.fmr < least))


def _band(name: str, colour: str, x: Floats, y: Floats) -> Series:
    """Between two lines, [2, n] in each of `x` and `y`."""
    return Series(name, colour, np.append(x[0], x[1, ::-1]), np.append(y[0], y[1, ::-1]), "band")


def _upright(left: float, right: float, y: Axis) -> tuple[Floats, Floats]:
    return np.array([left, left, right, right]), np.array([*y.span, *y.span[::-1]])
