"""The evidence at a threshold, counted by person, and the threshold whose bound keeps to a target."""

import math
from bisect import bisect_right
from functools import cached_property

import numpy as np

from faceval_gui.core.edits import PHOTOS_THAT_COUNT
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, raised_to
from faceval_gui.stats.evidence import Clustered, Evidence, Trials
from faceval_gui.stats.thresholds import allowed_errors, allowing, just_below

EVENED = f" when nobody counts for more than {PHOTOS_THAT_COUNT} photos"
FALSE_MATCHES_TO_RESOLVE = 10


def evened_weights(people: Ints) -> Floats:
    """A weight per photo, so that a person with very many photos cannot speak for everyone."""
    weights: Floats = np.minimum(1, PHOTOS_THAT_COUNT / np.bincount(people)[people])
    return weights


def evened_pair_weights(pairs: Floats | Ints) -> Floats:
    """The same for genuine pairs: the weight of each of a person's, given how many each person has."""
    weights: Floats = np.minimum(1, math.comb(PHOTOS_THAT_COUNT, 2) / np.maximum(pairs, 1))
    return weights


class Guarantee:
    """Each bound holds for the pairs as they are, and with evened weights. Without identities, each pair is a trial."""

    def __init__(self, comparisons: Comparisons) -> None:
        self._comparisons = comparisons
        self._weights: dict[str, Floats] = {}
        if (people := comparisons.people) is not None:
            self._weights[""] = np.ones(len(people))
            if (evened := evened_weights(people)).min() < 1:
                self._weights[EVENED] = evened
            self._loads = [np.bincount(people, comparisons.impostor_load(w)) for w in self._weights.values()]
            self._stacked = np.stack(list(self._weights.values()))

    def false_matches(self, threshold: float) -> Evidence:
        comparisons, pairs = self._comparisons, self._comparisons.impostor_pairs
        counted = int(comparisons.false_matches(threshold)) / pairs
        if comparisons.people is None:
            return Evidence((Trials(counted, pairs),))
        power = 1 + (comparisons.person_pairs == math.comb(int(np.count_nonzero(self._loads[0])), 2))
        views: list[Trials | Clustered] = [Trials(counted, pairs, power)]
        accepted = comparisons.false_match_load(threshold, self._stacked)
        for where, load, by_photo in zip(self._weights, self._loads, accepted, strict=True):
            errors = np.bincount(comparisons.people, by_photo)
            rate = float(errors.sum() / load.sum()) if where else counted
            excess = (errors - rate * load) / (load.sum() / 2)  # each pair is in two people's sums
            spread = float(excess @ excess), max(0.0, float(excess.max()))
            views.append(Clustered(rate, *spread, 1 / comparisons.person_pairs, power, where))
        return Evidence(tuple(views))

    def false_non_matches(self, threshold: float) -> Evidence:
        """The genuine pairs, as the number of independent ones that they are worth."""
        comparisons, scores = self._comparisons, self._comparisons.genuine.scores
        if comparisons.people is None:
            return Evidence((Trials(int(comparisons.false_non_matches(threshold)) / len(scores), len(scores)),))
        failures, views = np.bincount(comparisons.owners, scores < raised_to(threshold, scores)), []
        for where, pairs, weight, count in self._genuine_views:
            rate, total = float(weight @ failures / (weight @ pairs)), weight @ pairs
            excess = weight * (failures - rate * pairs) / total
            if 0 < rate < 1 and (variance := float(excess @ excess) + float(excess.max()) ** 2):
                count = min(count, rate * (1 - rate) / variance)
            views.append(Trials(rate, count, where=where))
        return Evidence(tuple(views))

    @property
    def genuine_worth(self) -> float:
        """How many independent pairs the genuine pairs are worth, at most."""
        return self._comparisons.genuine_pairs if self._comparisons.people is None else self._genuine_views[0][3]

    @property
    def largest_share(self) -> float:
        """Of the genuine pairs, from one person. 0 without identities."""
        comparisons = self._comparisons
        return (
            0
            if comparisons.people is None
            else float(np.bincount(comparisons.owners).max() / comparisons.genuine_pairs)
        )

    @property
    def impostor_worth(self) -> int:
        comparisons = self._comparisons
        return comparisons.impostor_pairs if comparisons.people is None else comparisons.person_pairs

    @property
    def resolved_fmr(self) -> float:
        """Below this FMR, the data has too few errors or too few people to place a point of the ROC curve."""
        return max(FALSE_MATCHES_TO_RESOLVE / self._comparisons.impostor_pairs, 3 / self.impostor_worth)

    def threshold_for_fmr(self, fmr: float) -> float:
        """The most lenient threshold whose bound is within `fmr`; failing that, one above every impostor score."""
        comparisons, pairs = self._comparisons, self._comparisons.impostor_pairs
        most = allowed_errors(fmr, pairs)
        if comparisons.people is None:
            passing = bisect_right(range(most + 1), fmr, key=lambda errors: Trials(errors / pairs, pairs).upper())
            return allowing(comparisons, max(0, passing - 1))

        def bound(false_matches: int) -> float:
            comparisons.expect(false_matches, self._stacked)
            return self.false_matches(math.nextafter(comparisons.impostor_score(false_matches), math.inf)).upper()

        # A bound can cost a pass over all pairs. It is nearly straight in the count, so interpolate, and stop within
        # 0.2% of the target. Every third step halves the range, in case it is not.
        low, high, at_low = 0, most + 1, bound(0)
        at_high, step = max(bound(most), fmr * 1.001), 0
        while high - low > 1 and at_low < fmr * 0.998:
            step += 1
            share = (fmr * 0.999 - at_low) / (at_high - at_low) if step % 3 else 0.5
            guess = min(high - 1, max(low + 1, low + int(share * (high - low))))
            if (at_guess := bound(guess)) <= fmr:
                low, at_low = guess, at_guess
            else:
                high, at_high = guess, at_guess
        return allowing(comparisons, low)

    def threshold_for_fnmr(self, fnmr: float, refused: float = 0) -> float:
        """The strictest threshold whose bound is within `fnmr`; failing that, one below every genuine score."""
        scores = self._comparisons.genuine_scores[: allowed_errors(fnmr, self._comparisons.genuine_pairs) + 1]
        passing = bisect_right(scores, fnmr, key=lambda score: self.false_non_matches(score).after(refused).upper())
        return just_below(self._comparisons, float(scores[max(0, passing - 1)]))

    @cached_property
    def _genuine_views(self) -> list[tuple[str, Floats, Floats, float]]:
        """Per weighting: each person's pairs, the weight of each of those, and what all of them are worth."""
        pairs, views = np.bincount(self._comparisons.owners).astype(float), []
        # A person's m photos make m (m - 1) / 2 pairs, but are worth no more than m - 1 independent ones.
        worth = np.maximum(1, (np.sqrt(8 * pairs + 1) - 1) / 2)
        for where in self._weights:
            weight = evened_pair_weights(pairs) if where else np.ones(len(pairs))
            views.append((where, pairs, weight, float((weight @ pairs) ** 2 / ((weight * pairs) ** 2 / worth).sum())))
        return views
