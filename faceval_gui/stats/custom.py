"""Users' own metrics: functions of the weighted confusion counts."""

import math
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.target import parse_rate
from faceval_gui.stats.rates import Rates

ENTRY_POINTS = "faceval.metrics"
FAULTS = (Exception, SystemExit)


@dataclass(frozen=True)
class Counts:
    """Each is a sum of weights. A pair weighs 1 unless it is told otherwise."""

    true_matches: float = 0.0
    false_non_matches: float = 0.0
    false_matches: float = 0.0
    true_non_matches: float = 0.0

    @classmethod
    def of(cls, rates: Rates) -> "Counts":
        return cls(*(float(getattr(rates, each.name)) for each in fields(cls)))

    def mixed(self, impostor_prior: float) -> "Counts":
        """With the same total, of which strangers make this share."""
        kinds = np.reshape(astuple(self), (2, 2))
        shares = kinds / np.maximum(kinds.sum(1, keepdims=True), 1e-300) * [[1 - impostor_prior], [impostor_prior]]
        return Counts(*(shares * kinds.sum()).ravel().tolist())


Metric = Callable[[Counts], float]

_registered: dict[str, Metric] = {}


def register_metric(name: str, metric: Metric | None, *, impostor_prior: float | str | None = None) -> None:
    """Show `metric(counts)` in the readout, the terminal and the report. None takes it away again.

    With `impostor_prior`, the pairs are first weighted so that strangers make that share of them.
    """
    if metric is None:
        _registered.pop(name, None)
    elif not (callable(metric) and isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= 60):
        raise FaceValError("A metric needs a name of up to 60 letters on one line, and a function of the counts.")
    elif impostor_prior is None:
        _registered[name] = metric
    else:
        prior = parse_rate(impostor_prior, "The impostor prior")
        _registered[name] = lambda counts: metric(counts.mixed(prior))


def custom_metrics(counts: Counts) -> dict[str, float | str]:
    """Each metric's value, or words on why it has none. A faulty one never stops a calibration."""
    metrics = installed_metrics() | _registered
    return {name: each if isinstance(each, str) else _value(each, counts) for name, each in metrics.items()}


@cache
def installed_metrics() -> dict[str, Metric | str]:
    """Other packages' metrics, or why one did not load. The first call imports them, which can be slow."""
    from importlib.metadata import distributions

    found: dict[str, Metric | str] = {}
    for package in distributions():
        with suppress(OSError, TypeError, ValueError):  # one package's damaged metadata must not hide the others'
            for point in package.entry_points.select(group=ENTRY_POINTS):
                if point.name not in found:
                    found[point.name] = _loaded(point.load)
    return found


def _loaded(load: Callable[[], Metric]) -> Metric | str:
    try:
        metric = load()
    except FAULTS as error:
        return _failed(error)
    return metric if callable(metric) else "failed (not a function)"


def _value(metric: Metric, counts: Counts) -> float | str:
    try:
        with np.errstate(all="ignore"):
            value = metric(counts)
        if isinstance(value, str | bytes) or np.iscomplexobj(value):
            return "failed (not a real number)"
        return number if math.isfinite(number := float(value)) else "undefined"
    except ZeroDivisionError:
        return "undefined"
    except FAULTS as error:
        return _failed(error)


def _failed(error: BaseException) -> str:
    return f"failed ({' '.join(traceback.format_exception_only(error)[-1].split())[:80]})"


class Tally:
    """The counts at one threshold, as scores stream in. It keeps no scores."""

    def __init__(self, threshold: float, *, distances: bool = False) -> None:
        if not math.isfinite(threshold):
            raise FaceValError(f"The threshold must be a finite number; it is {threshold}.")
        self.threshold, self.distances, self.counts = threshold, distances, Counts()

    def update(self, scores: ArrayLike, genuine: ArrayLike, weights: ArrayLike = 1) -> dict[str, float | str]:
        """Add pairs, and give every metric so far. `genuine` is true or false. A NaN score is not counted."""
        with explained("read the scores, labels and weights as lists of one length", ValueError, TypeError):
            values, *rest = (np.asarray(each, float).ravel() for each in (scores, genuine, weights))
            labels, weight = (np.broadcast_to(each, values.shape) for each in rest)
        if not (np.isin(labels, (1, 0, -1)).all() and np.isfinite(weight).all() and (weight >= 0).all()):
            raise FaceValError("Labels must be true or false, and weights finite and not negative.")
        accepted = values <= self.threshold if self.distances else values >= self.threshold
        added = np.bincount(2 * (labels != 1) + ~accepted, weight * ~np.isnan(values), 4)
        self.counts = Counts(*(added + astuple(self.counts)).tolist())
        return custom_metrics(self.counts)
