"""An evaluation of one system on one set of pairs, and a threshold calibrated on it."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target
from faceval_gui.core.provenance import Provenance, Skipped
from faceval_gui.core.target import Target
from faceval_gui.stats import curves, thresholds
from faceval_gui.stats.comparisons import Comparisons
from faceval_gui.stats.guarantee import Guarantee
from faceval_gui.stats.rates import Rates, rates_at
from faceval_gui.stats.verdict import Verdict, judge


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`fta` is the share of attempts that gave no usable face."""

    comparisons: Comparisons = field(repr=False)
    provenance: Provenance = field(default_factory=Provenance, repr=False)
    fta: float = 0.0
    fold_accuracies: tuple[float, ...] = ()

    @property
    def genuine_pairs(self) -> int:
        return self.comparisons.genuine_pairs

    @property
    def impostor_pairs(self) -> int:
        return self.comparisons.impostor_pairs

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.provenance.skipped

    @cached_property
    def people(self) -> int | None:
        return None if self.comparisons.people is None else len(np.unique(self.comparisons.people))

    @property
    def fold_accuracy(self) -> float | None:
        return float(np.mean(self.fold_accuracies)) if self.fold_accuracies else None

    @cached_property
    def auc(self) -> float:
        return curves.auc(self.comparisons)

    @cached_property
    def eer(self) -> float:
        return curves.eer(self.comparisons)

    @cached_property
    def curve(self) -> curves.Curve:
        return curves.curve(self.comparisons, self.fta)

    @cached_property
    def distributions(self) -> curves.Distributions:
        return curves.distributions(self.comparisons)

    @cached_property
    def guarantee(self) -> Guarantee:
        return Guarantee(self.comparisons)

    def prepare(self) -> "Evaluation":
        """Work out now all that the views show, so that they never wait for it."""
        _ = self.people, self.auc, self.eer, self.curve, self.distributions
        return self

    def at(self, threshold: float) -> Rates:
        """The exact counts and rates when `score >= threshold` accepts."""
        if not math.isfinite(threshold):
            raise FaceValError(f"The threshold must be a finite number; it is {threshold}.")
        return rates_at(self.comparisons, float(threshold), self.fta)

    def snap(self, threshold: float) -> float:
        """A nearby threshold that is short to write and instant to count at: where a dragged marker lands."""
        inside = min(max(threshold, self.curve.thresholds[0]), self.curve.thresholds[-1])
        return float(self.comparisons.ready_near(round(float(inside), self.curve.decimals))) + 0.0

    def calibrate(
        self,
        *,
        preset: str | Path | Target | None = None,
        fmr: float | str | None = None,
        fnmr: float | str | None = None,
        threshold: float | None = None,
    ) -> "Calibration":
        """Choose the threshold for a `preset` (by default `door-access`), or for a target `fmr` and optional `fnmr`.

        With `threshold`, judge that one against the target instead.
        """
        target = choose_target(preset, fmr, fnmr)
        chosen = threshold is None
        rates = self.at(self.guarantee.threshold_for(target.fmr) if threshold is None else threshold)
        matches = self.guarantee.false_matches(rates.threshold)
        non_matches = self.guarantee.false_non_matches(rates.threshold)
        judgement = judge(rates, target, matches, non_matches, self.people, chosen)
        return Calibration(
            **vars(rates),
            evaluation=self,
            target=target,
            chosen=chosen,
            fmr_bound=matches.upper(),
            fnmr_bound=non_matches.upper(),
            observed=self.at(thresholds.at_fmr(self.comparisons, target.fmr)),
            **vars(judgement),
        )


@dataclass(frozen=True, kw_only=True)
class Calibration(Rates):
    """The rates at a threshold, their 95% upper bounds for new people, and the verdict against a target."""

    evaluation: Evaluation = field(repr=False)
    target: Target
    chosen: bool  # by FaceVal, rather than given by the user
    fmr_bound: float
    fnmr_bound: float
    observed: Rates  # at the threshold that only just meets the target FMR on this data, with no margin
    verdict: Verdict
    sentence: str
    more_needed: int | None

    @property
    def fmr_supported(self) -> bool:
        return self.fmr_bound <= self.target.fmr
