"""Summaries over all thresholds, other than those of the ROC curve."""

import math

import numpy as np

from faceval_gui.stats.comparisons import Comparisons, Floats


def precision_recall(comparisons: Comparisons, thresholds: Floats) -> tuple[Floats, Floats]:
    """At each threshold. Where nothing is accepted, precision is 1."""
    true = comparisons.genuine_pairs - comparisons.false_non_matches(thresholds)
    accepted = true + comparisons.false_matches(thresholds)
    return np.where(accepted > 0, true / np.maximum(accepted, 1), 1), true / comparisons.genuine_pairs


def average_precision(comparisons: Comparisons) -> float:
    """The mean, over genuine pairs, of the precision at that pair's score. Nothing is interpolated."""
    return float(precision_recall(comparisons, comparisons.genuine_scores)[0].mean())


def d_prime(comparisons: Comparisons) -> float | None:
    """The gap between the two mean scores, in pooled standard deviations. None if no score varies."""
    mean, variance = comparisons.impostor_moments()
    spread = math.sqrt((comparisons.genuine_scores.var(dtype=float) + variance) / 2)
    return float(comparisons.genuine_scores.mean(dtype=float) - mean) / spread if spread else None
