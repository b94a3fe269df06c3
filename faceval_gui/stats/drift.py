"""Whether new data has moved away from the data that a threshold was calibrated on. See docs/monitoring.md."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import stdtr

from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, Pairs
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.evidence import Evidence, Trials
from faceval_gui.stats.guarantee import evened_pair_weights
from faceval_gui.stats.rejection import Model, quality

LEVEL = 0.001  # of each check. There are up to a dozen, and up to twice that with timestamps.
LEAST_SHIFT = 0.2  # standard deviations: less does not matter, however sure it is
LEAST_GAP = 0.05  # between two distributions' cumulative shares, or two accept rates
LEAST_UNITS = 5  # people, or else photos or scores
OUTAGE_ATTEMPTS = 100
SHARES = np.linspace(0, 1, 201)


@dataclass(frozen=True)
class Mean:
    """Over people where they are known, each counting once. `spread` is among the single values."""

    value: float
    error: float
    spread: float
    units: int

    @classmethod
    def of(cls, values: Floats, people: Ints | None = None, weights: Floats | None = None) -> "Mean":
        means = values = values.astype(float)
        if people is not None:
            totals = np.bincount(people, weights)
            means = (
                np.bincount(people, values if weights is None else values * weights)[totals > 0] / totals[totals > 0]
            )
        spread = math.sqrt(np.average((values - np.average(values, weights=weights)) ** 2, weights=weights))
        error = float(means.std(ddof=1)) / math.sqrt(len(means)) if len(means) > 1 else 0.0
        return cls(float(means.mean()), error, spread, len(means))

    def moved_from(self, before: "Mean") -> bool:
        shift, units = abs(self.value - before.value), min(self.units, before.units)
        if units < LEAST_UNITS or shift <= LEAST_SHIFT * before.spread:
            return False
        error = math.hypot(self.error, before.error)
        return not error or bool(2 * stdtr(units - 1, -shift / error) < LEVEL)


@dataclass(frozen=True)
class Rate:
    value: float
    low: float  # one-sided, at `LEVEL`
    high: float  # one-sided, at 95%

    @classmethod
    def of(cls, value: float, evidence: Evidence) -> "Rate":
        return cls(value, min(view.lower(1 - LEVEL) for view in evidence.views), evidence.upper())

    @classmethod
    def counted(cls, share: float, count: float) -> "Rate":
        return cls.of(share, Evidence((Trials(share, count),)))

    def rose_from(self, before: "Rate") -> bool:
        return self.low > before.high


@dataclass(frozen=True)
class Profile:
    """Summaries of a data set, which name nobody. `quantiles` has each kind of score at `SHARES`."""

    means: dict[str, Mean] = field(default_factory=dict)
    rates: dict[str, Rate] = field(default_factory=dict)
    quantiles: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    name: str
    before: float | None
    now: float
    alert: bool
    since: str = ""  # the first day, if it covers only the latest scores


@dataclass(frozen=True)
class Period:
    start: str
    attempts: int
    accept_rate: float
    failed_captures: float
    fmr: float | None
    fnmr: float | None


@dataclass(frozen=True)
class Drift:
    name: str
    labelled: bool
    checks: list[Check]
    before: Profile = field(repr=False)
    now: Profile = field(repr=False)
    periods: list[Period] = field(default_factory=list)
    accept_rate: float | None = None  # of a log

    @property
    def alerts(self) -> list[Check]:
        return [check for check in self.checks if check.alert]

    @property
    def drift(self) -> bool:
        return bool(self.alerts)


def profile(evaluation: Evaluation, threshold: float) -> Profile:
    comparisons, guarantee, at = evaluation.comparisons, evaluation.guarantee, evaluation.at_cut(threshold)
    attempts = (evaluation.provenance.photos or at.genuine_pairs + at.impostor_pairs) / (1 - at.fta)
    rates = {
        "fmr": Rate.of(at.fmr, guarantee.false_matches(threshold)),
        "fnmr": Rate.of(at.fnmr, guarantee.false_non_matches(threshold)),
        "failed_captures": Rate.counted(at.fta, attempts),
    }
    means, quantiles = {}, {}
    for kind, (mean, pairs, weights) in _scores(comparisons).items():
        means[kind] = mean
        quantiles[kind] = np.quantile(pairs.scores, SHARES, weights=weights, method="inverted_cdf").tolist()
    return Profile(means | quality_means(evaluation.looks, comparisons.people), rates, quantiles)


def quality_means(looks: Model | None, people: Ints | None) -> dict[str, Mean]:
    if not looks or not len(looks["box"]):
        return {}
    return {
        name: Mean.of(values, people) for name, values in zip(quality.MEASURES, quality.measures(looks).T, strict=True)
    }


def checks(before: Profile, now: Profile) -> list[Check]:
    """Scores alert in either direction. Error rates and quality alert only when they get worse."""
    found = [
        Check(name, before.rates[name].value, rate.value, rate.rose_from(before.rates[name]))
        for name, rate in now.rates.items()
    ]
    for name, mean in now.means.items():
        if old := before.means.get(name):
            matters = name not in quality.MEASURES or mean.value > old.value
            found.append(Check(name, old.value, mean.value, matters and mean.moved_from(old)))
    return found


def mixture_check(before: Profile, scores: Floats) -> Check:
    """Without labels: how far the scores lie from the nearest mix of the baseline's genuine and impostor scores."""
    points = np.quantile(scores, SHARES, method="inverted_cdf")
    seen = np.searchsorted(np.sort(scores), points, "right") / len(scores)
    genuine, impostor = (
        np.searchsorted(before.quantiles[kind], points, "right") / len(SHARES) for kind in ("genuine", "impostor")
    )
    gaps = np.abs(SHARES[:, None] * genuine + (1 - SHARES[:, None]) * impostor - seen).max(1)
    share, gap = SHARES[gaps.argmin()], float(gaps.min())
    # Kolmogorov and Smirnov's limit, with the baseline's own uncertainty added.
    variance = (
        1 / len(scores) + share**2 / before.means["genuine"].units + (1 - share) ** 2 / before.means["impostor"].units
    )
    return Check("scores", None, gap, gap > max(LEAST_GAP, math.sqrt(-math.log(LEVEL / 2) / 2 * variance)))


def outage_check(before: Profile, accepted: np.ndarray) -> Check:
    """A log in which no more are accepted than strangers alone would be fits a mix, and is still no working door."""
    rate = float(accepted.mean())
    return Check("nobody_accepted", None, rate, len(accepted) >= OUTAGE_ATTEMPTS and rate <= before.rates["fmr"].high)


def accept_check(earlier: np.ndarray, latest: np.ndarray) -> Check:
    """A policy cannot know a site's share of strangers, so the accept rate is held against the log's own past."""
    before, now = (Rate.counted(float(each.mean()), len(each)) for each in (earlier, latest))
    rejected = [Rate.counted(1 - float(each.mean()), len(each)) for each in (earlier, latest)]
    moved = now.rose_from(before) or rejected[1].rose_from(rejected[0])
    return Check("accept_rate", before.value, now.value, moved and abs(now.value - before.value) > LEAST_GAP)


def _scores(comparisons: Comparisons) -> dict[str, tuple[Mean, Pairs, Floats | None]]:
    genuine, people = comparisons.genuine, comparisons.people
    if people is None:
        return {
            kind: (Mean.of(pairs.scores), pairs, None)
            for kind, pairs in (("genuine", genuine), ("impostor", comparisons.tail))
        }
    sample, stands_for = comparisons.impostor_sample
    # Each impostor pair is in two people's means, so their spread gives half of the true error.
    half = Mean.of(np.tile(sample.scores, 2), people[sample.photos].ravel(), np.tile(stands_for, 2))
    evened = evened_pair_weights(np.bincount(comparisons.owners))[comparisons.owners]
    return {
        "genuine": (Mean.of(genuine.scores, comparisons.owners), genuine, evened),
        "impostor": (Mean(half.value, 2 * half.error, half.spread, half.units), sample, stands_for),
    }
