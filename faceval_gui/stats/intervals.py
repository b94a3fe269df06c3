"""95% intervals for the AUC, the EER and the ROC curve."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.evidence import Evidence, Interval, Trials
from faceval_gui.stats.resampling import resample

REPLICATES = 1000
BAND_POINTS = 60


@dataclass(frozen=True)
class Band:
    """FNMR, with an interval for each point, at each of the ascending FMRs that the data resolves."""

    fmr: Floats
    fnmr: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Intervals:
    auc: Interval
    eer: Interval
    band: Band


def intervals(evaluation: Evaluation, replicates: int = REPLICATES) -> Intervals:
    """From a bootstrap that draws people or, where identities are unknown, pairs."""
    if not 100 <= replicates <= 10_000:
        raise FaceValError(f"Use between 100 and 10,000 replicates, not {replicates:,}.")
    curve, guarantee = evaluation.curve, evaluation.guarantee
    (drawn,) = resample([(evaluation.comparisons, curve.thresholds)], replicates)
    worth = min(guarantee.genuine_worth, guarantee.impostor_worth)
    misranked = _interval(1 - evaluation.auc, 1 - drawn.auc(), worth, 0.5)

    targets = np.geomspace(guarantee.resolved_fmr, 0.5, BAND_POINTS) if guarantee.resolved_fmr < 0.5 else np.empty(0)
    fnmr = curve.fnmr[np.searchsorted(-curve.fmr, -targets)]
    ends = [
        _interval(rate, own, guarantee.genuine_worth) for rate, own in zip(fnmr, drawn.fnmr_at(targets).T, strict=True)
    ]
    return Intervals(
        Interval(1 - misranked.high, 1 - misranked.low),
        _interval(evaluation.eer, drawn.eer(), worth),
        Band(targets, fnmr, *np.reshape(ends, (-1, 2)).T),
    )


def _interval(rate: float, replicates: Floats, worth: float, unseen: float = 1) -> Interval:
    """The binomial interval that has the replicates' variance, and room for one more failing pair.

    Percentiles of the replicates would miss too often: a sample that lacks the rare bad pairs has both a low rate and
    little spread, and with no errors none at all. `unseen` is how much of an error such a pair makes.
    """
    variance = float(np.var(replicates, ddof=1))
    count = min(worth / unseen, rate * (1 - rate) / variance) if variance and 0 < rate < 1 else worth / unseen
    return Evidence((Trials(rate, count),)).interval
