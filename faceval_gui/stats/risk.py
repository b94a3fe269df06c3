"""What a threshold means over a year."""

from dataclasses import dataclass

import numpy as np
from scipy.special import binom, xlog1py

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Floats, raised_to
from faceval_gui.stats.guarantee import evened_weights
from faceval_gui.stats.rates import with_failures

DAYS = 365
MOST_TRIES = 100
PEOPLE_FOR_RETRIES = 10


@dataclass(frozen=True)
class Usage:
    """An attempt is one visit, of up to `tries` photos. With a `gallery` above 1, each photo is searched against it."""

    attempts_per_day: float = 100
    strangers_per_day: float = 1
    gallery: int = 1
    tries: int = 1

    def __post_init__(self) -> None:
        limits = {"attempts_per_day": (0, 1e10), "strangers_per_day": (0, 1e10), "gallery": (1, 1e10)}
        for name, (least, most) in (limits | {"tries": (1, MOST_TRIES)}).items():
            if not least <= (value := getattr(self, name)) <= most:
                raise FaceValError(f"The {name.replace('_', ' ')} must be from {least} to {most:,.0f}; it is {value}.")

    def strangers_let_in(self, fmr: Floats) -> Floats:
        """In a year."""
        return np.asarray(-DAYS * self.strangers_per_day * np.expm1(xlog1py(self.gallery * self.tries, -fmr)))


@dataclass(frozen=True)
class YearlyRisk:
    """Each `_bound` uses the rate's 95% upper bound. A count is None where no error was seen to base it on."""

    usage: Usage
    false_accepts: float | None
    false_accepts_bound: float
    lockouts: float | None
    lockouts_bound: float  # as if retries never helped
    retries_measured: bool  # if not, `lockouts` gives them no credit either


def yearly_risk(calibration: Calibration, usage: Usage) -> YearlyRisk:
    """A stranger's tries and gallery entries count as independent chances, which can only overstate the risk."""

    def false_accepts(fmr: float) -> float:
        return float(usage.strangers_let_in(np.array(fmr)))

    attempts, fta = DAYS * usage.attempts_per_day, calibration.failed_captures
    measured = _every_try_fails(calibration, usage.tries)
    guarantee, threshold = calibration.evaluation.guarantee, calibration.cut
    fnmr = min(calibration.fnmr_bound, measured or guarantee.false_non_matches(threshold).highest_rate)
    return YearlyRisk(
        usage,
        false_accepts(guarantee.false_matches(threshold).highest_rate) or None,
        false_accepts(calibration.fmr_bound),
        attempts * with_failures(fnmr, fta) or None,
        attempts * with_failures(calibration.fnmr_bound, fta),
        bool(measured),
    )


def _every_try_fails(calibration: Calibration, tries: int) -> float | None:
    """How often `tries` different photos of a person all fail against one enrolled photo.

    One person's failures go together, so FNMR to the power of the tries would be far too hopeful. Credit goes only
    to as many tries as most people have photos for, and as some were seen to fail.
    """
    people, genuine = calibration.evaluation.comparisons.people, calibration.evaluation.comparisons.genuine
    if people is None or genuine.photos is None or calibration.evaluation.provenance.is_sample:
        return None
    failed = genuine.photos[:, genuine.scores < raised_to(calibration.cut, genuine.scores)]
    partners, failures = (np.bincount(photos.ravel(), minlength=len(people)) for photos in (genuine.photos, failed))
    least = max(PEOPLE_FOR_RETRIES, len(np.unique(people[partners > 0])) / 2)
    for count in range(min(tries, int(failures.max())), 1, -1):
        if len(np.unique(people[enough := partners >= count])) >= least:
            chances = np.where(failures >= count, binom(failures, count), 0)[enough] / binom(partners[enough], count)
            return float(np.average(chances, weights=evened_weights(people)[enough]))
    return None
