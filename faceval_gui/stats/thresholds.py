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


def at_fnmr(comparisons: Comparisons, fnmr: float) -> float:
    """The strictest threshold whose observed FNMR does not exceed `fnmr`, which is below 1."""
    return just_below(comparisons, float(comparisons.genuine_scores[allowed_errors(fnmr, comparisons.genuine_pairs)]))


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
    return between(score, min(higher, default=score + _room(comparisons)))


def just_below(comparisons: Comparisons, score: float) -> float:
    """A threshold that accepts `score` and rejects every lower score of either kind."""
    lower = []
    if rejected := int(comparisons.false_non_matches(score)):
        lower.append(float(comparisons.genuine_scores[rejected - 1]))
    if (accepted := int(comparisons.false_matches(score))) < comparisons.impostor_pairs:
        lower.append(comparisons.impostor_score(accepted))
    return just_above(comparisons, max(lower)) if lower else between(score - _room(comparisons), float(score))


def _room(comparisons: Comparisons) -> float:
    """How far past the last score a threshold may go."""
    low, high = comparisons.score_range
    return max(high - low, abs(high) * 1e-9) / 1000 or 0.001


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
