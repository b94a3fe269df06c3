"""Summaries over all thresholds, other than those of the ROC curve."""

import math

import numpy as np

from faceval_gui.stats.comparisons import Comparisons, Floats, Ints


def precision(true_matches: Floats | Ints, false_matches: Floats | Ints) -> Floats:
    """Where nothing is accepted, it is 1."""
    accepted = true_matches + false_matches
    return np.divide(true_matches, accepted, out=np.ones(np.shape(accepted)), where=accepted > 0)


def average_precision(comparisons: Comparisons) -> float:
    """The mean, over genuine pairs, of the precision at that pair's score. Nothing is interpolated."""
    scores = comparisons.genuine_scores
    return float(
        precision(len(scores) - comparisons.false_non_matches(scores), comparisons.false_matches(scores)).mean()
    )


def d_prime(comparisons: Comparisons) -> float | None:
    """The gap between the two mean scores, in pooled standard deviations. None if no score varies."""
    mean, variance = comparisons.impostor_moments()
    spread = math.sqrt((comparisons.genuine_scores.var(dtype=float) + variance) / 2)
    return float(comparisons.genuine_scores.mean(dtype=float) - mean) / spread if spread else None
