"""Photos of one person that are the same picture. docs/health.md gives the reasoning and the measurements."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceval_gui.stats.comparisons import Ints, Pairs

SAME_VECTOR = 1 - 1e-6
BITS_APART = 80  # of a picture hash's 1,024
SAME_PICTURE_SCORE = 0.85  # a fixed camera gives like pictures, so the faces must be alike too
MIRRORED = 0b01010101  # a mirror flips the sign of every other term in a row
# As shares of the usual distance between two photos of a person.
COPY_DISTANCE = 0.08
DOUBTFUL_DISTANCE = 0.2
LEAST_DIMENSIONS = 64  # in fewer, different photos come that close by chance


@dataclass(frozen=True)
class Copies:
    original: Ints  # per photo, the one that it is a copy of, or else itself
    doubtful: Pairs  # nearly close enough to be copies


def find_copies(
    genuine: Pairs, dimensions: int, hashes: NDArray[np.uint8] | None, rank: Ints, exempt: NDArray[np.bool_]
) -> Copies:
    """Of each set of copies, the photo with the lowest `rank` is the original. An `exempt` photo is never a copy."""
    assert genuine.photos is not None
    scores, doubtful = genuine.scores, np.zeros(len(genuine), bool)
    same = scores >= SAME_VECTOR
    if hashes is not None:
        (alike,) = np.nonzero(scores >= SAME_PICTURE_SCORE)
        for some in np.array_split(alike, 1 + len(alike) // 100_000):
            differing = hashes[genuine.photos[0, some]] ^ hashes[genuine.photos[1, some]]
            plain, mirrored = (np.bitwise_count(bits).sum(1) for bits in (differing, differing ^ MIRRORED))
            same[some] |= np.minimum(plain, mirrored) <= BITS_APART
    if dimensions >= LEAST_DIMENSIONS and not same.all():
        usual = 1 - float(np.median(scores[~same]))
        same |= scores > 1 - COPY_DISTANCE * usual
        doubtful = scores > 1 - DOUBTFUL_DISTANCE * usual

    def by_rank(pairs: Pairs) -> Pairs:
        assert pairs.photos is not None
        first, second = ordered = np.take_along_axis(pairs.photos, rank[pairs.photos].argsort(0), 0)
        order = np.lexsort((rank[second], rank[first]))
        return Pairs(pairs.scores, ordered)[order[~exempt[second[order]]]]

    # A copy of a copy stays, so that a slowly changing run of frames does not shrink to one.
    original, itself = np.arange(len(rank)), np.arange(len(rank))
    firsts, seconds = np.asarray(by_rank(genuine[same]).photos)
    (starts,) = np.nonzero(np.diff(firsts, prepend=-1))
    for first, its_copies in zip(firsts[starts], np.split(seconds, starts[1:]), strict=False):
        if original[first] == first:
            original[its_copies[original[its_copies] == its_copies]] = first
    close = by_rank(genuine[doubtful & ~same])
    return Copies(original, close[(original == itself)[close.photos].all(0)])
