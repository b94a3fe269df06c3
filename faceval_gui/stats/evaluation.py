"""An evaluation of one system on one set of pairs."""

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target
from faceval_gui.core.provenance import Provenance, Skipped
from faceval_gui.core.target import Target
from faceval_gui.core.units import Unit, unit_for
from faceval_gui.stats import curves, measures
from faceval_gui.stats.calibration import Calibration, calibrated
from faceval_gui.stats.comparisons import Comparisons
from faceval_gui.stats.guarantee import Guarantee
from faceval_gui.stats.rates import Rates, rates_at
from faceval_gui.stats.rules import Rule

if TYPE_CHECKING:
    from faceval_gui.stats.rejection.gate import Gate

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`fta` is the share of attempts that gave no usable face. `identities` and `paths` have one entry per photo."""

    comparisons: Comparisons = field(repr=False)
    provenance: Provenance = field(default_factory=Provenance, repr=False)
    fta: float = 0.0
    fold_accuracies: tuple[float, ...] = ()
    identities: NDArray[np.str_] | None = field(default=None, repr=False)
    paths: NDArray[np.str_] | None = field(default=None, repr=False)
    groups: "Groups | None" = field(default=None, repr=False)
    genuine_fta: float = 0.0
    names: NDArray[np.str_] | None = field(default=None, repr=False)  # what edits call each photo
    looks: dict[str, NDArray[Any]] | None = field(default=None, repr=False)  # what each photo's quality is read from
    gate: "Gate | None" = field(default=None, repr=False)
    refused: float = 0.0  # the share of faces that the gate refused, which `fta` includes

    @property
    def genuine_pairs(self) -> int:
        return self.comparisons.genuine_pairs

    @property
    def impostor_pairs(self) -> int:
        return self.comparisons.impostor_pairs

    @property
    def unit(self) -> Unit:
        """Of the source's own scores."""
        return unit_for(self.provenance.metric)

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
    def average_precision(self) -> float:
        return measures.average_precision(self.comparisons)

    @cached_property
    def d_prime(self) -> float | None:
        return measures.d_prime(self.comparisons)

    @cached_property
    def curve(self) -> curves.Curve:
        return curves.curve(self.comparisons, self.fta, self.unit)

    @cached_property
    def distributions(self) -> curves.Distributions:
        return curves.distributions(self.comparisons)

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the counts, the genuine scores and the highest impostor scores. It gives none of them back."""
        counts = np.array([self.genuine_pairs, self.impostor_pairs, self.people or 0], "<i8")
        scores = np.append(self.comparisons.genuine_scores, self.comparisons.tail_scores[-1000:]).astype("<f8")
        return hashlib.sha256(counts.tobytes() + scores.tobytes()).hexdigest()

    @cached_property
    def guarantee(self) -> Guarantee:
        return Guarantee(self.comparisons)

    def once(self, work: "Callable[[Evaluation], T]") -> T:
        """`work(self)`, kept for the next time: for what is slow, and the same at every threshold."""
        if work not in self._results:
            self._results[work] = work(self)
        return cast(T, self._results[work])

    @cached_property
    def _results(self) -> dict[object, object]:
        return {}

    def prepare(self) -> "Evaluation":
        """Work out now all that the views show, so that they never wait for it."""
        _ = self.people, self.auc, self.eer, self.curve, self.distributions
        _ = self.guarantee.largest_share, self.guarantee.resolved_fmr
        return self

    def at(self, threshold: float) -> Rates:
        """The exact counts and rates when a similarity at or above `threshold` accepts, or a distance at or below."""
        return self.at_cut(self.unit.score(threshold))

    def at_cut(self, cut: float) -> Rates:
        """The same on the inner scale, where distances are negated."""
        if not math.isfinite(cut):
            raise FaceValError(f"The threshold must be a finite number; it is {self.unit.of(cut)}.")
        return rates_at(self.comparisons, float(cut), self.fta, self.genuine_fta, self.unit)

    def snap(self, threshold: float) -> float:
        """A nearby threshold that is short to write and instant to count at: where a dragged marker lands."""
        inside = min(max(threshold, self.curve.cuts[0]), self.curve.cuts[-1])
        return float(self.comparisons.ready_near(round(float(inside), self.curve.decimals))) + 0.0

    def nudged(self, threshold: float, steps: int) -> float:
        """A step is between a 200th and a 2,000th of the scores' range, and never too small for `snap` to keep."""
        step = 10.0 ** (1 - self.curve.decimals)
        return self.snap(threshold + steps * max(step, self.comparisons.least_step))

    def among(self, photos: NDArray[np.bool_], name: str = "A share of the people") -> "Evaluation":
        """The pairs whose photos are both chosen. `name` is for the error raised if one kind of pair is missing."""
        part = Evaluation(
            self.comparisons.among(photos, name),
            replace(self.provenance, photos=int(photos.sum())),
            self.fta,
            identities=None if self.identities is None else self.identities[photos],
            paths=None if self.paths is None else self.paths[photos],
            genuine_fta=self.genuine_fta,
            gate=self.gate,
            refused=self.refused,
        )
        return part.grouped(self.groups.attribute, self.groups.labels[photos]) if self.groups else part

    def grouped(
        self, attribute: str, labels: NDArray[np.str_], failures: Mapping[str, int] | None = None
    ) -> "Evaluation":
        """With a group for each photo, or "" for none. `failures` counts each group's photos that gave no face."""
        members, too_small, plain = {}, [], replace(self, groups=None)
        for name in sorted({*labels.tolist(), *(failures or {})} - {""}):
            try:
                member = plain.among(labels == name)
            except FaceValError:
                too_small.append(name)
                continue
            if failures is not None:
                failed = failures.get(name, 0)
                member = replace(member, fta=failed / (failed + int((labels == name).sum())), genuine_fta=0)
            members[name] = member
        return replace(self, groups=Groups(attribute, labels, members, tuple(too_small)))

    def calibrate(
        self,
        *,
        preset: str | Path | Target | None = None,
        fmr: float | str | None = None,
        fnmr: float | str | None = None,
        rule: str | Rule | None = None,
        threshold: float | None = None,
        every_group: bool = False,
    ) -> Calibration:
        """Choose a threshold, and judge it against a `preset` (by default `door-access`) or your `fmr` and `fnmr`.

        It is chosen to hold the target FMR (or, given only `fnmr`, that) on new people, unless there is another
        `rule` or a `threshold` of your own. With `every_group`, the target FMR applies to each group as well.
        """
        target = choose_target(preset, fmr, fnmr)
        if threshold is not None and rule is not None:
            raise FaceValError("Give a rule or a threshold of your own, not both.")
        if not isinstance(rule, Rule):
            rule = Rule(rule or ("fmr" if target.fmr else "fnmr"))
        target = replace(target, every_group=True) if every_group else target
        return calibrated(self, target, rule if threshold is None else self.unit.score(threshold))


@dataclass(frozen=True, eq=False)
class Groups:
    attribute: str
    labels: NDArray[np.str_]  # per photo; "" for none
    members: dict[str, Evaluation]
    too_small: tuple[str, ...]  # groups that lack one kind of pair
