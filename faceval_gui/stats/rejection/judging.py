"""How good an uncertainty score is: at telling non-faces from faces, and at picking the photos that cause errors."""

from dataclasses import dataclass

import numpy as np

from faceval_gui.stats import curves
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, Pairs, raised_to
from faceval_gui.stats.rates import Rates, rates_at
from faceval_gui.stats.thresholds import at_fmr, at_fnmr

STARTING_FNMR = 0.05
STARTING_FMR = 1e-3
DISCARD_LIMIT = 0.2
FACES_KEPT = 0.95
LEAST_MATCHED = 5  # people, for a black hole


@dataclass(frozen=True)
class Separation:
    """Non-faces are the positive class here, so `comparisons` has them as its genuine scores."""

    comparisons: Comparisons

    @classmethod
    def of(cls, faces: Floats, non_faces: Floats) -> "Separation":
        return cls(Comparisons(Pairs(non_faces.astype(float)), Pairs(faces.astype(float))))

    @property
    def auroc(self) -> float:
        return curves.auc(self.comparisons)

    @property
    def tnr_at_95_tpr(self) -> float:
        """By the field's custom this one takes faces as positive: the non-faces refused while 95% of faces pass."""
        return rates_at(self.comparisons, at_fmr(self.comparisons, round(1 - FACES_KEPT, 9))).recall

    def at(self, limit: float) -> Rates:
        """`recall` is the share of non-faces refused, and `fmr` that of faces."""
        return rates_at(self.comparisons, np.nextafter(limit, np.inf))


@dataclass(frozen=True)
class Discard:
    """Error against discard: the error rate among the pairs left, from each share `discarded` up to the next."""

    discarded: Floats
    errors: Floats

    def at(self, share: float) -> float:
        return float(self.errors[np.searchsorted(self.discarded, share, "right") - 1])

    @property
    def pauc(self) -> float | None:
        """The area up to 20% discarded, from 0 for the best possible order to 1 for a random one."""
        start, widths = self.errors[0], np.diff(np.minimum(self.discarded, DISCARD_LIMIT), append=DISCARD_LIMIT)
        best = (start**2 - max(0, start - DISCARD_LIMIT) ** 2) / 2
        return float((self.errors @ widths - best) / (start * DISCARD_LIMIT - best)) if start else None


class Discarding:
    """Photos are discarded from the most uncertain down, tied ones together. A pair goes with its first photo to go."""

    def __init__(self, comparisons: AllPairs) -> None:
        assert comparisons.genuine.photos is not None
        self._genuine, scores = comparisons.genuine.photos, comparisons.genuine.scores
        self._rejected = self._genuine[:, scores < raised_to(at_fnmr(comparisons, STARTING_FNMR), scores)]
        fmr = min(0.5, max(STARTING_FMR, 30 / comparisons.impostor_pairs))
        self._accepted = comparisons.ranked_tail[: int(comparisons.false_matches(at_fmr(comparisons, fmr)))].photos

    def curves(self, scores: Floats) -> tuple[Discard, Discard]:
        """For FNMR, and for FMR."""
        _, step, photos = np.unique(-scores, return_inverse=True, return_counts=True)

        def left(pairs: Ints | None) -> Ints:
            return np.cumsum(np.bincount(step[pairs].min(0), minlength=len(photos))[::-1])[::-1]

        def curve(errors: Ints, pairs: Ints) -> Discard:
            return Discard(1 - pairs[pairs > 0] / pairs[0], errors[pairs > 0] / pairs[pairs > 0])

        genuine, staying = left(self._genuine), np.cumsum(photos[::-1])[::-1]
        return curve(left(self._rejected), genuine), curve(left(self._accepted), staying * (staying - 1) // 2 - genuine)


def black_holes(comparisons: Comparisons, threshold: float) -> tuple[Ints, Ints]:
    """Photos that match five times as many other people as is usual, and at least five: worst first, with counts."""
    pairs, people = comparisons.ranked_tail[: int(comparisons.false_matches(threshold))].photos, comparisons.people
    assert pairs is not None and people is not None
    matches = np.unique(pairs.ravel().astype(np.int64) * len(people) + people[pairs[::-1].ravel()])
    counts = np.bincount(matches // len(people), minlength=len(people))
    (photos,) = np.nonzero(counts >= max(LEAST_MATCHED, 5 * counts.mean()))
    photos = photos[np.argsort(-counts[photos], kind="stable")]
    return photos, counts[photos]
