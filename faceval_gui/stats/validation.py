"""Checks a calibration on people who took no part in it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.units import DISTANCE
from faceval_gui.stats.calibration import Calibration, calibrated
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.verdict import Verdict

MOST_FOLDS = 20


@dataclass(frozen=True)
class Fold:
    photos: NDArray[np.bool_]  # which are its own
    held_out: Rates  # among those, at the threshold that was chosen on the others


@dataclass(frozen=True)
class CrossValidation:
    folds: tuple[Fold, ...]

    @property
    def pooled(self) -> Rates:
        """The held-out counts added up, at the mean threshold."""
        held = [fold.held_out for fold in self.folds]
        names = "false_matches", "impostor_pairs", "false_non_matches", "genuine_pairs"
        counts = {name: sum(getattr(rates, name) for rates in held) for name in names}
        return Rates(float(np.mean([rates.cut for rates in held])), **counts, fta=held[0].fta, unit=held[0].unit)


@dataclass(frozen=True)
class Validation:
    calibration: Calibration  # the same threshold and target, judged on the other data
    shared_people: int | None  # left out, since they were in both; None if either side has no names
    overall: Calibration  # the original, with the verdict `not_met` if the test says so


def cross_validate(calibration: Calibration, folds: int = 5) -> CrossValidation:
    """Choose the threshold again without each fold's people, and count the errors among those people alone."""
    evaluation, results = calibration.evaluation, []
    if not 2 <= folds <= MOST_FOLDS:
        raise FaceValError(f"Use between 2 and {MOST_FOLDS} folds, not {folds}.")
    if not calibration.target.every_group:
        evaluation = replace(evaluation, groups=None)
    fold_of, progress = split_people(evaluation, folds), Progress.current()
    for fold in range(folds):
        progress.report("Cross-validating", fold, folds, "folds")
        with progress.silent().active():
            choice = calibration.rule or calibration.cut
            cut = calibrated(evaluation.among(fold_of != fold), calibration.target, choice).cut
            results.append(Fold(own := fold_of == fold, evaluation.among(own).at_cut(cut)))
    return CrossValidation(tuple(results))


@dataclass(frozen=True)
class TestSet:
    evaluation: Evaluation
    shared_people: int | None

    @classmethod
    def apart_from(cls, own: Evaluation, other: Evaluation) -> "TestSet":
        """`other`, without the people whose names are also in `own`."""
        ours, theirs = own.provenance, other.provenance
        if ours.pipeline and theirs.pipeline and ours.pipeline.fingerprint != theirs.pipeline.fingerprint:
            raise FaceValError(
                f"{theirs.name} was embedded with other weights or settings than {ours.name}, "
                "and a threshold does not carry from one to the other."
            )
        if (ours.metric == DISTANCE.name) != (theirs.metric == DISTANCE.name):
            raise FaceValError(f"One of {ours.name} and {theirs.name} has distances, and the other similarities.")
        shared = None
        if own.identities is not None and other.identities is not None:
            seen = np.isin(other.identities, own.identities)
            if shared := len(np.unique(other.identities[seen])):
                other = other.among(~seen, f"Without the {shared:,} names that are also in {ours.name}, {theirs.name}")
        return cls(other, shared)

    def judge(self, calibration: Calibration) -> Validation:
        target = calibration.target if self.evaluation.groups else replace(calibration.target, every_group=False)
        test = calibrated(self.evaluation, target, calibration.cut)
        if test.verdict == Verdict.NOT_MET and calibration.verdict != Verdict.NOT_MET:
            sentence = f"It failed on a separate test set. {test.sentence}"
            calibration = replace(calibration, verdict=test.verdict, sentence=sentence, more_needed=None)
        if target.fmr and test.evaluation.guarantee.false_matches(test.cut).above(target.fmr):
            calibration = replace(calibration, fmr_holds=False)
        return Validation(test, self.shared_people, calibration)


def validate(calibration: Calibration, other: Evaluation) -> Validation:
    """Judge the calibrated threshold on other data. People whose names are in both are left out of it."""
    return TestSet.apart_from(calibration.evaluation, other).judge(calibration)


def split_people(evaluation: Evaluation, folds: int) -> Ints:
    """Each photo's fold. People are dealt out at random, but those with genuine pairs evenly."""
    if (people := evaluation.comparisons.people) is None:
        raise FaceValError("Splitting by person needs identities, and these scores came without them.")
    has_pairs = np.bincount(evaluation.comparisons.owners, minlength=int(people.max()) + 1) > 0
    if has_pairs.sum() < 2 * folds:
        raise FaceValError(
            f"Splitting the people {folds} ways takes at least {2 * folds} with two or more photos, "
            f"and there are {has_pairs.sum()}."
        )
    order = np.lexsort((np.random.default_rng(0).random(len(has_pairs)), has_pairs))
    return np.argsort(order)[people] % folds
