"""Each person's errors at one threshold."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.stats.comparisons import Floats, Ints, raised_to
from faceval_gui.stats.evaluation import Evaluation

LEAST_ERRORS = 3  # fewer single nobody out


@dataclass(frozen=True)
class People:
    """One entry per person. An impostor pair counts for both of its people."""

    names: NDArray[np.str_]
    photos: Ints
    false_matches: Ints
    impostor_pairs: Ints
    false_non_matches: Ints
    genuine_pairs: Ints

    @property
    def fmr(self) -> Floats:
        return self.false_matches / np.maximum(1, self.impostor_pairs)

    @property
    def fnmr(self) -> Floats:
        return self.false_non_matches / np.maximum(1, self.genuine_pairs)

    @property
    def easily_imitated(self) -> NDArray[np.bool_]:
        overall = self.false_matches.sum() / self.impostor_pairs.sum()
        return np.asarray((self.false_matches >= LEAST_ERRORS) & (self.fmr >= 5 * overall))

    @property
    def often_rejected(self) -> NDArray[np.bool_]:
        overall = self.false_non_matches.sum() / self.genuine_pairs.sum()
        return np.asarray((self.false_non_matches >= LEAST_ERRORS) & (self.fnmr >= min(0.5, 3 * overall)))


def by_person(evaluation: Evaluation, threshold: float) -> People:
    comparisons = evaluation.comparisons
    if (people := comparisons.people) is None:
        raise FaceValError("These scores came without identities, so there are no people to list.")
    photos, ones, scores = np.bincount(people), np.ones(len(people)), comparisons.genuine.scores
    numbered = np.array([f"Person {number + 1}" for number in range(len(photos))])
    loads = comparisons.false_match_load(threshold, ones), comparisons.impostor_load(ones)
    owners = comparisons.owners[scores < raised_to(threshold, scores)], comparisons.owners
    return People(
        numbered if evaluation.identities is None else np.unique(evaluation.identities),
        photos,
        *(np.bincount(people, load).round().astype(int) for load in loads),
        *(np.bincount(some, minlength=len(photos)) for some in owners),
    )
