"""Thresholds from the scores as they were observed."""

import math

import numpy as np

from faceval_gui.stats.comparisons import Comparisons


def allowed_errors(rate: float, pairs: int) -> int:
    """The most errors whose rate, as floating point gives it, does not exceed `rate`."""
    errors = min(pairs, math.floor(rate * pairs) + 1)
    while errors / pairs > rate:
        errors -= 1
    return errors


def at_fmr(comparisons: Comparisons, fmr: float) -> float:
    """The most lenient threshold whose observed FMR does not exceed `fmr`, which is below 1."""
    return allowing(comparisons, allowed_errors(fmr, comparisons.impostor_pairs))


def allowing(comparisons: Comparisons, false_matches: int) -> float:
    """The most lenient threshold with at most this many false matches."""
    return just_above(comparisons, comparisons.impostor_score(false_matches))


def just_above(comparisons: Comparisons, score: float) -> float:
    """A threshold that rejects `score` and accepts every higher score of either kind."""
    step = np.nextafter(score, np.inf)
    higher = []
    if (rejected := int(comparisons.false_non_matches(step))) < comparisons.genuine_pairs:
        higher.append(float(comparisons.genuine_scores[rejected]))
    if accepted := int(comparisons.false_matches(step)):
        higher.append(comparisons.impostor_score(accepted - 1))
    low, high = comparisons.score_range
    return between(score, min(higher, default=score + (high - low or abs(score) or 1) / 1000))


def between(low: float, high: float) -> float:
    """A short decimal above `low` and not above `high`, and well clear of both where there is room.

    It can be shown and typed in full, and a system that compares in float32 makes the same decisions with it.
    """
    middle, gap = low + (high - low) / 2, high - low
    for decimals in range(-math.ceil(math.log10(gap)), 330):
        if abs((candidate := round(middle, decimals) + 0.0) - middle) <= gap / 4:
            break
    with np.errstate(over="ignore"):
        single = np.float32(low) == np.float64(low) and np.float32(high) == np.float64(high)
        collapses = single and np.float32(candidate) <= np.float32(low)
    return high if collapses or candidate <= low else candidate
