"""95% intervals for the AUC, the EER and the ROC curve."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.evidence import Evidence, Interval, Trials
from faceval_gui.stats.resampling import resample

REPLICATES = 1000
BAND_POINTS = 60
MANY_FALSE_MATCHES = 200_000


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


@dataclass(frozen=True)
class RateBands:
    """The low and high ends [2, n] of each rate's interval, at ascending `thresholds`."""

    thresholds: Floats
    fmr: Floats
    fnmr: Floats


def rate_bands(evaluation: Evaluation) -> RateBands:
    """The intervals that a calibration gives. Among very many false matches, FMR's is thinner than a line."""
    curve, guarantee, comparisons = evaluation.curve, evaluation.guarantee, evaluation.comparisons
    evenly = np.searchsorted(curve.cuts, np.linspace(curve.cuts[0], curve.cuts[-1], BAND_POINTS))
    points = np.union1d(evenly, np.linspace(0, len(curve.cuts) - 1, BAND_POINTS).astype(int))
    fmr, fnmr = [], []
    for threshold, rate in zip(curve.cuts[points], curve.fmr[points], strict=True):
        Progress.current().check()
        wide = threshold > comparisons.floor and rate * comparisons.impostor_pairs <= MANY_FALSE_MATCHES
        fmr.append(guarantee.false_matches(threshold).interval if wide else Interval(rate, rate))
        fnmr.append(guarantee.false_non_matches(threshold).interval)
    return RateBands(curve.cuts[points], np.transpose(fmr), np.transpose(fnmr))


def intervals(evaluation: Evaluation, replicates: int = REPLICATES) -> Intervals:
    """From a bootstrap that draws people or, where identities are unknown, pairs."""
    if not 100 <= replicates <= 10_000:
        raise FaceValError(f"Use between 100 and 10,000 replicates, not {replicates:,}.")
    curve, guarantee = evaluation.curve, evaluation.guarantee
    (drawn,) = resample([(evaluation.comparisons, curve.cuts)], replicates)
    least_worth = min(guarantee.genuine_worth, guarantee.impostor_worth)
    targets = np.geomspace(guarantee.resolved_fmr, 0.5, BAND_POINTS) if guarantee.resolved_fmr < 0.5 else np.empty(0)
    fnmr = curve.fnmr[np.searchsorted(-curve.fmr, -targets)]

    # A genuine pair that scores like a stranger's is misranked against half of them, so it is half an error of AUC.
    rates, worths = [1 - evaluation.auc, evaluation.eer, *fnmr], [2 * least_worth, least_worth]
    worths += [guarantee.genuine_worth] * len(targets)
    views = [
        np.column_stack([1 - each.auc(), each.eer(), each.fnmr_at(targets)]).T for each in (drawn, drawn.evened) if each
    ]
    misranked, eer, *band = map(_interval, rates, worths, *views)
    return Intervals(
        Interval(1 - misranked.high, 1 - misranked.low), eer, Band(targets, fnmr, *np.reshape(band, (-1, 2)).T)
    )


def _interval(rate: float, worth: float, replicates: Floats, *evened: Floats) -> Interval:
    """The binomial interval that has the replicates' variance, on no more than `worth` trials.

    Percentiles of the replicates would miss too often: a sample that lacks the rare bad pairs has both a low rate and
    little spread, and with no errors none at all.
    """

    def trials(centre: float, draws: Floats) -> Trials:
        variance = float(np.var(draws, ddof=1))
        return Trials(centre, min(worth, centre * (1 - centre) / variance) if variance and 0 < centre < 1 else worth)

    return Evidence((trials(rate, replicates), *(trials(float(draws.mean()), draws) for draws in evened))).interval
