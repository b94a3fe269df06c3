"""Users' own metrics: functions of the weighted confusion counts."""

import math
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.target import parse_rate
from faceval_gui.stats.rates import Rates

ENTRY_POINTS = "faceval.metrics"


@dataclass(frozen=True)
class Counts:
    """Each is a sum of weights. A pair weighs 1 unless it is told otherwise."""

    true_matches: float = 0.0
    false_non_matches: float = 0.0
    false_matches: float = 0.0
    true_non_matches: float = 0.0

    @classmethod
    def of(cls, rates: Rates) -> "Counts":
        return cls(*(float(getattr(rates, name)) for name in cls.__annotations__))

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
    elif not (callable(metric) and 0 < len(name.strip()) <= 60):
        raise FaceValError("A metric needs a name of up to 60 letters, and a function of the counts.")
    elif impostor_prior is None:
        _registered[name] = metric
    else:
        prior = parse_rate(impostor_prior, "The impostor prior")
        _registered[name] = lambda counts: metric(counts.mixed(prior))


def custom_metrics(counts: Counts) -> dict[str, float | str]:
    """Each metric's value, or words on why it has none. A faulty one never stops a calibration."""
    values: dict[str, float | str] = {}
    for name, metric in (_installed() | _registered).items():
        try:
            with np.errstate(all="ignore"):
                value = float(metric(counts))
            values[name] = value if math.isfinite(value) else "undefined"
        except ZeroDivisionError:
            values[name] = "undefined"
        except Exception as error:
            values[name] = f"failed ({type(error).__name__})"
    return values


@cache
def _installed() -> dict[str, Metric]:
    from importlib.metadata import EntryPoint, entry_points

    def lazily(point: EntryPoint) -> Metric:
        load = cache(point.load)
        return lambda counts: load()(counts)

    return {point.name: lazily(point) for point in entry_points(group=ENTRY_POINTS)}


class Tally:
    """The counts at one threshold, as scores stream in. It keeps no scores."""

    def __init__(self, threshold: float, *, distances: bool = False) -> None:
        if not math.isfinite(threshold):
            raise FaceValError(f"The threshold must be a finite number; it is {threshold}.")
        self.threshold, self.distances, self.counts = threshold, distances, Counts()

    def update(self, scores: ArrayLike, genuine: ArrayLike, weights: ArrayLike = 1) -> dict[str, float | str]:
        """Add pairs, and give every metric so far. `genuine` is true or false. A NaN score is not counted."""
        with explained("read the scores, labels and weights as lists of one length", ValueError, TypeError):
            given = (np.atleast_1d(np.asarray(each, float)) for each in (scores, genuine, weights))
            values, labels, weight = (each.ravel() for each in np.broadcast_arrays(*given))
        if not (np.isin(labels, (1, 0, -1)).all() and np.isfinite(weight).all() and (weight >= 0).all()):
            raise FaceValError("Labels must be true or false, and weights finite and not negative.")
        accepted = values <= self.threshold if self.distances else values >= self.threshold
        added = np.bincount(2 * (labels != 1) + ~accepted, weight * ~np.isnan(values), 4)
        self.counts = Counts(*(added + astuple(self.counts)).tolist())
        return custom_metrics(self.counts)
