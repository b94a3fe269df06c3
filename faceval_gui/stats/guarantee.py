"""Upper bounds on the error rates among people who were not in the data, and the threshold that keeps to one.

docs/guarantee.md gives the reasoning, the assumptions and the measured miss rates.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, gammaincinv

from faceval_gui.stats.comparisons import Comparisons, Floats, raised_to
from faceval_gui.stats.thresholds import allowed_errors, allowing

CONFIDENCE = 0.95
PHOTOS_THAT_COUNT = 10  # nobody weighs more than this many photos


@dataclass(frozen=True)
class Trials:
    """An error rate seen in, or worth as much as, `count` independent trials."""

    rate: float
    count: float

    def upper(self, confidence: float = CONFIDENCE, growth: float = 1) -> float:
        """Clopper and Pearson's bound, had the same rate been seen in `growth` times the data."""
        count = self.count * growth
        return 1.0 if self.rate == 1 else float(betaincinv(self.rate * count + 1, (1 - self.rate) * count, confidence))


@dataclass(frozen=True)
class Clustered:
    """A false match rate, with how unevenly its errors fall on people."""

    rate: float
    variance: float  # the jackknife's, leaving out one person at a time
    worst_person: float  # the most that one person adds to the rate, above their share
    look_alikes: float  # what one pair of people adds if all their photos match
    pairs: Trials  # the plain count, whose bound is never undercut
    pair_growth: int  # pairs of people grow as this power of the people

    def upper(self, confidence: float = CONFIDENCE, growth: float = 1) -> float:
        """Fay and Feuer's gamma bound, with one more pair of look-alikes and one more worst person than were seen."""
        look_alikes, worst_person = self.look_alikes / growth**self.pair_growth, self.worst_person / growth
        mean = self.rate + look_alikes + worst_person
        variance = max(self.variance / growth, self.rate * look_alikes) + look_alikes**2 + worst_person**2
        bound = float(gammaincinv(mean**2 / variance, confidence)) * variance / mean
        return min(1.0, max(bound, self.pairs.upper(confidence, growth**self.pair_growth)))


Evidence = Trials | Clustered


def growth_needed(evidence: Evidence, target: float) -> float:
    """How many times the data would bring the bound within `target`, if the rate stayed as seen."""
    factors = np.geomspace(1, 1e12, 2800)
    found = bisect_right(factors, False, key=lambda growth: evidence.upper(growth=growth) <= target)
    return float(factors[found]) if found < len(factors) else math.inf


class Guarantee:
    """Without identities, it can only treat the pairs as independent."""

    def __init__(self, comparisons: Comparisons) -> None:
        self._comparisons = comparisons
        if (people := comparisons.people) is not None:
            self._weights: Floats = np.minimum(1, PHOTOS_THAT_COUNT / np.bincount(people)[people])
            self._load = np.bincount(people, comparisons.impostor_load(self._weights))

    def false_matches(self, threshold: float) -> Evidence:
        comparisons = self._comparisons
        pairs = Trials(
            int(comparisons.false_matches(threshold)) / comparisons.impostor_pairs, comparisons.impostor_pairs
        )
        if comparisons.people is None:
            return pairs
        errors = np.bincount(comparisons.people, comparisons.false_match_load(threshold, self._weights))
        rate = errors.sum() / self._load.sum()
        excess = (errors - rate * self._load) / (self._load.sum() / 2)  # each pair is in two people's sums
        everyone = comparisons.person_pairs == math.comb(int(np.count_nonzero(self._load)), 2)
        return Clustered(
            float(rate), float(excess @ excess), float(excess.max()), 1 / comparisons.person_pairs, pairs, 1 + everyone
        )

    def false_non_matches(self, threshold: float) -> Trials:
        """The genuine pairs, as the number of independent ones that they are worth."""
        comparisons, genuine = self._comparisons, self._comparisons.genuine
        rate = int(comparisons.false_non_matches(threshold)) / len(genuine)
        if comparisons.people is None or genuine.photos is None:
            return Trials(rate, len(genuine))
        person = comparisons.people[genuine.photos[0]]
        pairs = np.bincount(person).astype(float)
        excess = np.bincount(person, genuine.scores < raised_to(threshold, genuine.scores)) - rate * pairs
        # A person's m photos make m (m - 1) / 2 pairs, but are worth no more than m - 1 independent ones.
        worth = (np.sqrt(8 * pairs + 1) - 1) / 2
        count = len(genuine) ** 2 / (pairs**2 / np.maximum(worth, 1)).sum()
        if 0 < rate < 1 and (spread := excess @ excess):
            count = min(count, rate * (1 - rate) * len(genuine) ** 2 / spread)
        return Trials(rate, float(count))

    def threshold_for(self, fmr: float, confidence: float = CONFIDENCE) -> float:
        """The most lenient threshold whose bound is within `fmr`; failing that, one above every impostor score."""
        comparisons, pairs = self._comparisons, self._comparisons.impostor_pairs
        most = allowed_errors(fmr, pairs)
        if comparisons.people is None:
            passing = bisect_right(range(most + 1), fmr, key=lambda k: Trials(k / pairs, pairs).upper(confidence))
            return allowing(comparisons, max(0, passing - 1))

        def bound(false_matches: int) -> float:
            threshold = math.nextafter(comparisons.impostor_score(false_matches), math.inf)
            return self.false_matches(threshold).upper(confidence)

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
