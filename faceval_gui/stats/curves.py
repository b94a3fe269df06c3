"""The ROC curve, its summaries, and points to draw."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from faceval_gui.core.units import SCORE, Unit
from faceval_gui.stats.comparisons import Comparisons, Floats
from faceval_gui.stats.rates import with_failures

POINTS = 600  # of each of the three kinds in `curve`
BINS = 100


def auc(comparisons: Comparisons) -> float:
    """The chance that a genuine pair outscores an impostor pair, with ties counting half."""
    return 1 - comparisons.impostor_wins() / (2 * comparisons.genuine_pairs * comparisons.impostor_pairs)


def runs_backwards(comparisons: Comparisons, area: float | None = None) -> bool:
    """Whether the AUC, which may be given as `area`, is below 0.5 by more than chance explains (Mann and Whitney)."""
    area, genuine, impostor = (
        auc(comparisons) if area is None else area,
        comparisons.genuine_pairs,
        comparisons.impostor_pairs,
    )
    spread = math.sqrt((genuine + impostor + 1) / (12 * genuine * impostor))
    return area < 0.5 - 3 * spread or (area == 0 and genuine * impostor > 4)


def eer(comparisons: Comparisons) -> float:
    """Where the ROC curve crosses FMR = FNMR. Ties make a straight stretch of it; separable scores give 0."""
    scores = comparisons.genuine_scores

    def point(threshold: float) -> tuple[float, float]:
        return (
            int(comparisons.false_matches(threshold)) / comparisons.impostor_pairs,
            int(comparisons.false_non_matches(threshold)) / len(scores),
        )

    def just_above(index: int) -> tuple[float, float]:
        return point(np.nextafter(scores[index], np.inf))

    crossing = bisect_left(range(len(scores)), True, key=lambda index: (p := just_above(index))[0] <= p[1])
    (fmr, fnmr), (next_fmr, next_fnmr) = point(scores[crossing]), just_above(crossing)
    if fmr <= fnmr:  # FMR fell past FNMR between two genuine scores
        return fnmr
    return fnmr + (next_fnmr - fnmr) * (fmr - fnmr) / (fmr - fnmr + next_fnmr - next_fmr)


@dataclass(frozen=True)
class Curve:
    """Exact rates at ascending `cuts`, from accepting everything to rejecting everything."""

    cuts: Floats
    fmr: Floats
    fnmr: Floats
    far: Floats
    frr: Floats
    decimals: int  # enough to tell about 2,000 to 20,000 thresholds apart
    unit: Unit = field(default=SCORE, repr=False)

    @property
    def thresholds(self) -> Floats:
        """In the source's own unit."""
        return np.asarray(self.unit.of(self.cuts))


def curve(comparisons: Comparisons, fta: float, unit: Unit = SCORE) -> Curve:
    """Points spread evenly in score, and evenly in the logarithm of each error rate."""
    low, high = comparisons.score_range
    span = high - low or 1.0
    parts = [np.linspace(low - span / 100, high + span / 100, POINTS)]
    for worst_first in (comparisons.genuine_scores, comparisons.tail_scores[::-1]):
        if len(worst_first):
            scores = worst_first[np.geomspace(1, len(worst_first), POINTS // 2).astype(int) - 1]
            parts += [scores, np.nextafter(scores, np.inf)]
    thresholds = np.unique(comparisons.ready_near(np.concatenate([*parts, [low - 1e-3 * min(1, span * 1e3)]])))
    fmr = comparisons.false_matches(thresholds) / comparisons.impostor_pairs
    fnmr = comparisons.false_non_matches(thresholds) / comparisons.genuine_pairs
    decimals = math.ceil(math.log10(2000 / span))
    return Curve(thresholds, fmr, fnmr, fmr * (1 - fta), with_failures(fnmr, fta), decimals, unit)


@dataclass(frozen=True)
class Distributions:
    """The share of each kind of pair between neighbouring `edges`."""

    edges: Floats
    genuine: Floats
    impostor: Floats


def distributions(comparisons: Comparisons) -> Distributions:
    low, high = comparisons.score_range
    bins = np.clip(2 * math.isqrt(comparisons.genuine_pairs), 20, BINS)
    # A round width keeps the bins equal after `ready_near`, and whole-number scores evenly shared out.
    rough = (high - low or 1.0) / bins
    unit = 10.0 ** math.floor(math.log10(rough))
    width = unit * math.ceil(rough / unit)
    edges = np.unique(comparisons.ready_near(np.arange(math.floor(low / width) - 1, high / width + 2) * width))
    return Distributions(
        edges,
        np.diff(comparisons.false_non_matches(edges)) / comparisons.genuine_pairs,
        -np.diff(comparisons.false_matches(edges)) / comparisons.impostor_pairs,
    )
