"""All that is needed to apply a calibration to new photos."""

from dataclasses import dataclass, field

import numpy as np

from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.units import Unit, unit_for
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.drift import Profile, profile
from faceval_gui.stats.rejection import Faces, Model, quality
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.verdict import Verdict

GALLERIES = (2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 10_000, 100_000, 1_000_000)
UNLIKE = 1.5  # spreads between a camera's typical face and the calibration's


@dataclass(frozen=True)
class Search:
    """The threshold against up to `gallery` people. If the data cannot support one, it is a cautious stand-in."""

    gallery: int
    threshold: float
    supported: bool


@dataclass(frozen=True, eq=False)
class Policy:
    """`usual` has the calibration photos' quality, if they came through FaceVal's own pipeline."""

    threshold: float
    metric: str
    verdict: Verdict
    pipeline: Pipeline | None = None
    gate: Gate | None = None
    searches: tuple[Search, ...] = ()
    usual: Model | None = field(default=None, repr=False)
    baseline: Profile = field(default_factory=Profile, repr=False)
    acknowledged: bool = False  # its target FMR is missed or unsupported
    from_sample: bool = False

    @property
    def unit(self) -> Unit:
        """Of the system's own scores. Here, as everywhere inside, a higher score is more alike."""
        return unit_for(self.metric)

    @classmethod
    def of(cls, calibration: Calibration) -> "Policy":
        evaluation = calibration.evaluation
        provenance, usual = evaluation.provenance, evaluation.looks and quality.fit_usual(evaluation.looks)
        about = provenance.metric, calibration.verdict, provenance.pipeline, evaluation.gate
        baseline, caveats = (
            profile(evaluation, calibration.cut),
            (not calibration.fmr_holds, provenance.is_sample),
        )
        return cls(calibration.cut, *about, _searches(calibration), usual, baseline, *caveats)

    def search(self, gallery: int) -> Search:
        """A stranger gets a chance against each enrolled person, so each chance must be that much smaller."""
        if gallery <= 1:
            return Search(1, self.threshold, True)
        fitting = [each for each in self.searches if each.gallery >= gallery]
        return (
            fitting[0]
            if fitting
            else Search(gallery, max(self.threshold, *(each.threshold for each in self.searches)), False)
        )

    def differences(self, faces: Faces) -> list[str]:
        """How these faces, taken together, are worse than those that the threshold was calibrated on."""
        if self.usual is None:
            return []
        typical: Floats = np.median(quality.deviations(self.usual, faces), axis=0)
        return [words for words, value in zip(quality.COMPARISONS, typical, strict=True) if value >= UNLIKE]


def _searches(calibration: Calibration) -> tuple[Search, ...]:
    """Each keeps the chance of matching anyone at all within the target, or else within the threshold's own bound."""
    evaluation, searches = calibration.evaluation, []
    groups = evaluation.groups.members.values() if evaluation.groups and calibration.target.every_group else ()
    guarantees = [each.guarantee for each in (evaluation, *groups)]
    for gallery in GALLERIES:
        allowed = max(calibration.target.fmr or 0, calibration.fmr_bound) / gallery
        threshold = max(calibration.cut, *(each.threshold_for_fmr(allowed) for each in guarantees))
        supported = all(each.false_matches(threshold).upper() <= allowed for each in guarantees)
        searches.append(Search(gallery, threshold, supported))
        if not supported:
            break
    return tuple(searches)
