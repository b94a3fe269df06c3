"""1:N search: one face against a gallery of enrolled people."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Floats, Ints, raised_to
from faceval_gui.stats.guarantee import evened_weights

SCORES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Identification:
    """Entry k of each array is for rank, or gallery size, k + 1."""

    people: int
    searches: int  # by enrolled people
    cmc: Floats  # the right person is within this rank, in the whole gallery, with no threshold
    fpir: Floats  # a stranger is matched with someone
    fnir: Floats  # an enrolled person is not the top match, at or above the threshold


def identify(calibration: Calibration) -> Identification:
    """Each person's first photo is enrolled. Every photo also searches as a stranger, with its own person left out.

    Rates for a smaller gallery are the exact mean over all galleries of that size. A tie ranks the stranger first.
    """
    comparisons = calibration.evaluation.comparisons
    if not isinstance(comparisons, AllPairs):
        raise FaceValError("1:N search is measured on all pairs of a photo folder or of embeddings.")
    unit, sizes = comparisons.blocks.unit, comparisons.blocks.sizes
    people, enrolled = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    gallery, threshold = unit[enrolled], raised_to(calibration.threshold, unit)
    matched, outranked, passes = np.empty(len(unit), int), np.empty(len(unit), int), np.empty(len(unit), bool)
    for first in range(0, len(unit), step := max(1, SCORES_AT_ONCE // len(gallery))):
        Progress.current().report("Searching the gallery", first, len(unit))
        rows = slice(first, first + step)
        scores = unit[rows] @ gallery.T
        own = scores[place := (np.arange(len(scores)), people[rows])]
        scores[place] = -np.inf
        matched[rows], outranked[rows] = (scores >= threshold).sum(1), (scores >= own[:, None]).sum(1)
        passes[rows] = own >= threshold

    weights, others = evened_weights(people), len(gallery) - 1
    mated = weights.copy()
    mated[enrolled] = 0
    return Identification(
        len(gallery),
        len(unit) - len(gallery),
        np.cumsum(np.bincount(outranked, mated, len(gallery))) / mated.sum(),
        (1 - _none_drawn(matched, weights, others)[1:] / weights.sum()).round(14),
        (1 - _none_drawn(outranked, mated * passes, others)[:-1] / mated.sum()).round(14),
    )


def _none_drawn(rivals: Ints, weights: Floats, others: int) -> Floats:
    """For n from 0 to `others`: the weight of the searches that meet none of their rivals among n of the others."""
    total, left = np.zeros(others + 1), np.arange(others, 0, -1)
    by_count = np.bincount(rivals, weights)
    for count in np.flatnonzero(by_count):
        total += by_count[count] * np.append(1, np.cumprod(np.maximum(left - count, 0) / left))
    return total
