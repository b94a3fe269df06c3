"""Labels that the scores contradict: one person under two names, and photos under the wrong name.

Every level here is a share of the way from a typical stranger's score (0) to a typical genuine one (1), so that it
suits any model. docs/health.md gives the reasoning and the measurements.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faceval_gui.core.progress import Progress
from faceval_gui.stats.comparisons import Floats, Ints

LOOK_ALIKES = 10
SAME_PERSON = 0.65  # the least level of a mean score between two parts of one person
LIKELY_SAME = 0.8  # below this they are more often look-alikes, however they stand out in a small crowd
STRANGER = 0.45  # a photo below this among its own person's is out of place
# A match must stand this far above the look-alikes' level, and further where there is one photo a side.
CLEAR, CLEAR_FOR_ONE = 0.05, 0.15
VERY_CLEAR = 0.1  # further still
SCORES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Split:
    people: tuple[int, int]
    score: float  # the mean over all pairs between them
    likely: bool  # or else merely possible: most of those are look-alikes


@dataclass(frozen=True)
class Misplaced:
    """`rival` is the other of a person's last two photos, if nothing says which of them is the wrong one."""

    photo: int
    score: float  # its mean with the person's other photos
    fits: int | None = None  # the person whom it matches instead
    rival: int | None = None


class Labels:
    """`unit` vectors [n, d] in order of person, and how many photos each person has.

    The dot product of two people's mean vectors is the mean score of all pairs between them.
    """

    def __init__(self, unit: Floats, sizes: Ints) -> None:
        self._unit, self._sizes, self._starts = unit, sizes, np.cumsum(sizes) - sizes
        self._means = means = np.add.reduceat(unit, self._starts) / sizes[:, None].astype(np.float32)
        lengths, total, several = np.einsum("ij,ij->i", means, means), means.sum(0, dtype=float), sizes > 1
        self._stranger = float(total @ total - lengths.sum()) / (len(sizes) * (len(sizes) - 1))
        self._span = float(np.median((sizes * lengths - 1)[several] / (sizes[several] - 1))) - self._stranger

    def splits(self) -> list[Split]:
        """The clearest first."""
        if self._span <= 0:
            return []
        best, scores, crowd = self._neighbours
        margins = self._margins(scores, crowd, self._sizes, best)
        found = sorted(np.flatnonzero(margins > 0).tolist(), key=lambda person: -margins[person])
        splits: dict[tuple[int, int], Split] = {}
        for person in found:
            both = min(person, int(best[person])), max(person, int(best[person]))
            likely = margins[person] > VERY_CLEAR and scores[person] >= self._level(LIKELY_SAME)
            splits.setdefault(both, Split(both, float(scores[person]), bool(likely)))
        return list(splits.values())

    def misplaced(self) -> list[Misplaced]:
        """The clearest first."""
        if self._span <= 0:
            return []
        people = np.repeat(np.arange(len(self._sizes)), self._sizes)
        sizes = self._sizes[people]
        own = (sizes * np.einsum("ij,ij->i", self._unit, self._means[people]) - 1) / np.maximum(sizes - 1, 1)
        (suspects,) = np.nonzero((sizes > 1) & (own < self._level(SAME_PERSON)))
        best, scores, crowd = self._nearest(self._unit[suspects], people[suspects])
        clear = self._margins(scores, crowd, np.ones(len(best), int), best) > VERY_CLEAR
        clear &= scores - own[suspects] > STRANGER * self._span
        # Two photos that disagree do not say whose folder that is. One may be this photo's own lost partner.
        clear &= ~np.isin(best, people[(sizes == 2) & (own < self._level(STRANGER))])
        fits = dict(zip(suspects[clear].tolist(), best[clear].tolist(), strict=True))
        found = [each for person in np.unique(people[suspects]) for each in self._misplaced_in(person, fits)]
        return sorted(found, key=lambda each: (each.fits is None, each.score))

    def _misplaced_in(self, person: int, fits: dict[int, int]) -> list[Misplaced]:
        """One wrong photo drags down the others' means, so the worst is set aside before the next is judged."""
        rows, found = self._starts[person] + np.arange(self._sizes[person]), []
        while len(rows) > 1:
            vectors = self._unit[rows]
            own = (vectors @ vectors.sum(0) - 1) / (len(rows) - 1)
            elsewhere = np.isin(rows, list(fits)) & (own < self._level(SAME_PERSON))
            worst = int(np.argmin(own - 4 * elsewhere))
            if not elsewhere[worst] and own[worst] >= self._level(STRANGER):
                break
            photo, rows = int(rows[worst]), np.delete(rows, worst)
            rival = int(rows[0]) if len(rows) == 1 and photo not in fits else None
            found.append(Misplaced(photo, float(own[worst]), fits.get(photo), rival))
        return found

    @cached_property
    def _neighbours(self) -> tuple[Ints, Floats, Floats]:
        return self._nearest(self._means, np.arange(len(self._sizes)))

    def _nearest(self, vectors: Floats, own: Ints) -> tuple[Ints, Floats, Floats]:
        """Per vector: the nearest person other than its `own`, their score, and the mean score of the next few."""
        count = min(LOOK_ALIKES + 1, len(self._sizes) - 1)
        best, top = np.empty(len(vectors), int), np.empty((len(vectors), count), np.float32)
        for first in range(0, len(vectors), step := max(1, SCORES_AT_ONCE // len(self._sizes))):
            Progress.current().report("Checking the labels", first, len(vectors))
            rows = slice(first, first + step)
            scores = vectors[rows] @ self._means.T
            scores[np.arange(len(scores)), own[rows]] = -np.inf
            best[rows] = scores.argmax(1)
            scores.partition(-count, axis=1)
            top[rows] = np.sort(scores[:, -count:])
        return best, top[:, -1], top[:, :-1].mean(1) if count > 1 else np.full(len(top), self._stranger)

    def _margins(self, scores: Floats, crowd: Floats, sizes: Ints, best: Ints) -> Floats:
        """Above 0 for a match that stands out. Some faces are near many others, so each side's crowd sets the bar."""
        above = (scores - (crowd + self._neighbours[2][best]) / 2) / self._span
        margins = above - CLEAR - CLEAR_FOR_ONE * (1 / sizes + 1 / self._sizes[best]) / 2
        return np.where(scores >= self._level(SAME_PERSON), margins, -1)

    def _level(self, share: float) -> float:
        return self._stranger + share * self._span
