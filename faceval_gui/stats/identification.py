"""1:N search: one face against a gallery of enrolled people."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Floats, Ints, raised_to
from faceval_gui.stats.crossed import Crossed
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
    """Each person's first photo is enrolled or, with probes, the best of their gallery photos counts.

    Every search is also made as a stranger, with its own person left out.
    Rates for a smaller gallery are the exact mean over all galleries of that size. A tie ranks the stranger first.
    """
    comparisons = calibration.evaluation.comparisons
    if not isinstance(comparisons, AllPairs | Crossed):
        raise FaceValError("1:N search is measured on a photo folder or on embeddings, without a pair list.")
    blocks = comparisons.blocks
    people, threshold = blocks.people[blocks.order], raised_to(calibration.cut, blocks.unit)
    if isinstance(comparisons, Crossed):
        searching, gallery = np.flatnonzero(comparisons.probes), np.flatnonzero(~comparisons.probes)
    else:
        searching, gallery = np.arange(len(people)), np.cumsum(blocks.sizes) - blocks.sizes
    enrolled, starts = np.unique(people[gallery], return_index=True)
    if len(enrolled) < 2:
        raise FaceValError("1:N search needs a gallery of at least two people.")
    own_place = np.searchsorted(enrolled, people[searching]).clip(max=len(enrolled) - 1)
    has_own = enrolled[own_place] == people[searching]
    # Someone who is not enrolled has one person too many to search, so a random one is left out as their "own".
    own_place[~has_own] = np.random.default_rng(0).integers(len(enrolled), size=int((~has_own).sum()))
    matched, outranked, passes = (np.empty(len(searching), kind) for kind in (int, int, bool))
    for first in range(0, len(searching), step := max(1, SCORES_AT_ONCE // len(gallery))):
        Progress.current().report("Searching the gallery", first, len(searching))
        scores = blocks.between(searching[rows := slice(first, first + step)], gallery)
        scores = np.maximum.reduceat(scores, starts, axis=1) if len(starts) < len(gallery) else scores
        own = scores[place := (np.arange(len(scores)), own_place[rows])]
        scores[place] = -np.inf
        matched[rows], outranked[rows] = (scores >= threshold).sum(1), (scores >= own[:, None]).sum(1)
        passes[rows] = own >= threshold

    weights, others = evened_weights(people[searching]), len(enrolled) - 1
    mated = weights * (has_own & ~np.isin(searching, gallery))
    return Identification(
        len(enrolled),
        int(np.count_nonzero(mated)),
        np.cumsum(np.bincount(outranked, mated, len(enrolled))) / mated.sum(),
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
