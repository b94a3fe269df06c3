"""A guess at FMRs below those that the data resolves. No verdict ever uses it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import boxcox

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.evaluation import Evaluation

LEAST_EXCESSES = 300
MOST_EXCESSES = 20_000
REACH = 100  # times below the resolved FMR


@dataclass(frozen=True)
class Extrapolation:
    """A generalised Pareto tail: a `share` of impostor scores exceed `start`. It speaks down to `least_fmr`."""

    start: float
    share: float
    shape: float
    scale: float
    least_fmr: float

    def threshold(self, fmr: Floats | float) -> Floats:
        """The score that about this share of strangers would exceed."""
        if np.min(fmr) < self.least_fmr * (1 - 1e-9) or np.max(fmr) > self.share * (1 + 1e-9):
            raise FaceValError(f"The extrapolation covers FMRs from {self.least_fmr:.2g} to {self.share:.2g} only.")
        return np.asarray(self.start + self.scale * boxcox(self.share / np.asarray(fmr), self.shape))


def extrapolate(evaluation: Evaluation) -> Extrapolation:
    """Fitted by maximum likelihood to the highest 1% of impostor scores: at least 300, and at most 20,000."""
    from scipy.stats import genpareto

    pairs, scores = evaluation.impostor_pairs, evaluation.comparisons.tail_scores
    count = min(max(pairs // 100, LEAST_EXCESSES), MOST_EXCESSES)
    if pairs < 10 * count or len(scores) <= count:
        raise FaceValError(f"Extrapolating takes at least {10 * LEAST_EXCESSES:,} impostor pairs.")
    start = float(scores[-count - 1])
    excesses = scores[scores > start].astype(float) - start
    if len(np.unique(excesses)) < 30:
        raise FaceValError("The highest impostor scores take too few different values to extrapolate from.")
    unit = float(excesses.mean())
    shape, _, scale = genpareto.fit(excesses / unit, 0, floc=0, scale=1)
    share = len(excesses) / pairs
    least = min(evaluation.guarantee.resolved_fmr, share) / REACH
    return Extrapolation(start, share, float(shape), float(scale) * unit, least)
