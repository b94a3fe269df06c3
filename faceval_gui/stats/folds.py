"""LFW's measure: accuracy on each fold, at the threshold that is best on the others."""

import numpy as np
from numpy.typing import NDArray

from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.thresholds import between


def fold_accuracies(scores: Floats, same: NDArray[np.bool_], folds: Ints) -> tuple[float, ...]:
    """A pair with a photo that gave no face has the score NaN, and counts as rejected."""
    accuracies = []
    for fold in np.unique(folds):
        held_out, training = folds == fold, (folds != fold) & ~np.isnan(scores)
        threshold = _most_accurate(scores[training], same[training])
        accuracies.append(float(np.mean((scores[held_out].astype(float) >= threshold) == same[held_out])))
    return tuple(accuracies)


def _most_accurate(scores: Floats, same: NDArray[np.bool_]) -> float:
    """The lowest of the best, midway between the scores on either side."""
    values, which = np.unique(scores, return_inverse=True)
    gain_from_rejecting = np.concatenate([[0], np.cumsum(np.bincount(which, np.where(same, -1, 1)))])
    rejected = int(gain_from_rejecting.argmax())
    if rejected in (0, len(values)):
        return np.inf if rejected else -np.inf
    return between(float(values[rejected - 1]), float(values[rejected]))
