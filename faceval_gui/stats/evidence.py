"""What a sample says about an error rate among new people. docs/guarantee.md gives the reasoning."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv

CONFIDENCE = 0.95
EACH_SIDE = (1 + CONFIDENCE) / 2


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Trials:
    """An error rate seen in, or worth as much as, `count` independent trials. The bounds are Clopper and Pearson's."""

    rate: float
    count: float
    power: int = 1  # the count grows as this power of the people
    where: str = ""  # how this view differs from the plain count, in words

    def upper(self, confidence: float = CONFIDENCE, growth: float = 1) -> float:
        """With `growth`, the bound if that many times the people had shown the same rate."""
        count = self.count * growth**self.power
        return 1.0 if self.rate >= 1 else float(betaincinv(self.rate * count + 1, (1 - self.rate) * count, confidence))

    def lower(self, confidence: float = CONFIDENCE) -> float:
        errors = self.rate * self.count
        return float(betaincinv(errors, self.count - errors + 1, 1 - confidence)) if errors > 0 else 0.0


@dataclass(frozen=True)
class Clustered:
    """A false match rate, with how unevenly its errors fall on people. The bounds are Fay and Feuer's gamma bounds."""

    rate: float
    variance: float  # from each person's errors above or below their share
    worst_person: float  # the most that one person adds to the rate, above their share
    look_alikes: float  # what an average pair of people adds if all their photos match
    power: int  # pairs of people grow as this power of the people
    where: str = ""

    def upper(self, confidence: float = CONFIDENCE, growth: float = 1) -> float:
        """As if the sample missed a pair of people: look-alikes, or two like its worst, whichever costs more."""
        look_alikes = self.look_alikes / growth**self.power
        unseen = max(look_alikes, 2 * self.worst_person / growth)
        variance = max(self.variance / growth, self.rate * look_alikes)
        return _gamma_quantile(self.rate + unseen, variance + unseen**2, confidence)

    def lower(self, confidence: float = CONFIDENCE) -> float:
        variance = max(self.variance, self.rate * self.look_alikes)
        return _gamma_quantile(self.rate, variance, 1 - confidence) if self.rate else 0.0


@dataclass(frozen=True)
class Evidence:
    """Several views of one rate. A bound has to hold in all of them."""

    views: tuple[Trials | Clustered, ...]

    def upper(self, confidence: float = CONFIDENCE, growth: float = 1) -> float:
        return max(view.upper(confidence, growth) for view in self.views)

    @property
    def highest_rate(self) -> float:
        return max(view.rate for view in self.views)

    @property
    def interval(self) -> Interval:
        return Interval(min(view.lower(EACH_SIDE) for view in self.views), self.upper(EACH_SIDE))

    def above(self, target: float) -> Trials | Clustered | None:
        """The first view whose measured rate exceeds `target`."""
        return next((view for view in self.views if view.rate > target * (1 + 1e-9)), None)

    @property
    def weakest(self) -> Trials | Clustered:
        return max(self.views, key=lambda view: view.upper())

    def joined(self, other: "Evidence", where: str) -> "Evidence":
        return Evidence((*self.views, *(replace(view, where=where + view.where) for view in other.views)))

    def after(self, refused: float) -> "Evidence":
        """The share that is lost either to a gate, which refuses this share first, or to these errors."""
        return Evidence(tuple(replace(view, rate=refused + view.rate * (1 - refused)) for view in self.views))

    def growth_needed(self, target: float) -> float:
        """How many times the people would bring the bound within `target`, if the rate stayed as seen."""
        factors = np.geomspace(1, 1e12, 2800)
        found = bisect_right(factors, False, key=lambda growth: self.upper(growth=growth) <= target)
        return float(factors[found]) if found < len(factors) else math.inf


def _gamma_quantile(mean: float, variance: float, level: float) -> float:
    return min(1.0, float(gammaincinv(mean**2 / variance, level)) * variance / mean)
