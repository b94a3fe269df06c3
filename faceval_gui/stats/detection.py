"""A detector's precision and recall, and its average precision as COCO defines it."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import Skipped
from faceval_gui.stats.boxes import LANDMARKS, Annotations, Boxes, Overlaps, overlap, ranked
from faceval_gui.stats.comparisons import Floats, Ints
from faceval_gui.stats.regression import QualityScores, Regression, regression

# Made as COCO makes them: a recall of 35 in 100 falls just short of this 0.35.
IOUS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
MOST_PER_PHOTO = 100
MOST_BETA = 100


@dataclass(frozen=True)
class Counts:
    found: int
    false: int
    missed: int
    beta: float = 1

    @property
    def precision(self) -> float | None:
        return self.found / (self.found + self.false) if self.found + self.false else None

    @property
    def recall(self) -> float | None:
        return self.found / (self.found + self.missed) if self.found + self.missed else None

    @property
    def f_beta(self) -> float:
        return float(_f_beta(self.found, self.false, self.found + self.missed, self.beta)) if self.found else 0.0


@dataclass(frozen=True, eq=False)
class Curve:
    """The counts at each distinct confidence, from the highest down. `score >= confidence` keeps a detection."""

    confidences: Floats
    found: Ints
    false: Ints
    marked: int

    @property
    def precision(self) -> Floats:
        return self.found / (self.found + self.false)

    @property
    def recall(self) -> Floats:
        return self.found / self.marked

    def place(self, confidence: float) -> int:
        """The last point that `confidence` keeps, or -1."""
        return len(self.confidences) - 1 - int(np.searchsorted(self.confidences[::-1], confidence))

    def at(self, confidence: float, beta: float) -> Counts:
        place = self.place(confidence)
        found, false = (int(counts[place]) if place >= 0 else 0 for counts in (self.found, self.false))
        return Counts(found, false, self.marked - found, beta)

    def confidence(self, place: int) -> float:
        """For the nearest point to `place`, with no more decimals than it takes to keep the same detections."""
        if not len(self.confidences):
            return 0.0
        place = min(max(place, 0), len(self.confidences) - 1)
        exact = float(self.confidences[place])
        for decimals in range(2, 13):
            short = float(Decimal(repr(exact)).quantize(Decimal(10) ** -decimals, ROUND_FLOOR))
            if self.place(short) == place:
                return short
        return exact

    def best(self, beta: float) -> float:
        """The highest confidence that gives the best F-beta."""
        f_beta = _f_beta(self.found, self.false, self.marked, beta)
        return self.confidence(int(f_beta.argmax()) if len(f_beta) else 0)


@dataclass(frozen=True, eq=False)
class Matching:
    """At one IoU. A detection on a crowd is neither `right` nor `wrong`."""

    iou: float
    found: Boxes
    marked: Boxes
    match: Ints  # each detection's marked box, or -1

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        return self.match < 0

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(~self.wrong & ~self.marked["crowd"][self.match])

    def curve(self, label: int | None = None) -> Curve:
        counted, marked = self.right | self.wrong, ~self.marked["crowd"]
        if label is not None:
            counted, marked = counted & (self.found["label"] == label), marked & (self.marked["label"] == label)
        scores = self.found["score"][counted]
        last = np.flatnonzero(np.diff(scores, append=-np.inf))
        found = np.cumsum(self.right[counted].astype(int))[last]
        return Curve(scores[last], found, last + 1 - found, int(marked.sum()))

    def tally(self, by: str, count: int, confidence: float) -> Ints:
        """Found, false and missed [count, 3], for each "photo" or "label"."""
        kept = self.found["score"] >= confidence
        found, false = (np.bincount(self.found[by][kept & kind], minlength=count) for kind in (self.right, self.wrong))
        marked = np.bincount(self.marked[by][~self.marked["crowd"]], minlength=count)
        return np.column_stack([found, false, marked - found])


@dataclass(frozen=True)
class LandmarkErrors:
    """Of x and y alike, in pixels from the marked box's corner, so that a face's place flatters nothing."""

    faces: int
    overall: Regression
    points: dict[str, Regression]
    nme: float | None  # the mean distance, as a share of that between the eyes
    mirrored: bool  # the errors would be far smaller with left and right swapped


@dataclass(frozen=True, eq=False)
class Detection:
    """A detector against marked boxes. AP takes in every confidence; the counts are at `confidence` and `iou`."""

    annotations: Annotations
    detector: str
    ap: Floats  # [classes, IOUS], and NaN for a class with nothing to find
    matching: Matching
    curve: Curve
    confidence: float
    beta: float = 1
    notes: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    quality: QualityScores | None = None

    @property
    def iou(self) -> float:
        return self.matching.iou

    @property
    def ap_by_iou(self) -> Floats:
        means: Floats = np.nanmean(self.ap, axis=0)
        return means

    @property
    def ap50(self) -> float:
        return float(self.ap_by_iou[0])

    @property
    def ap75(self) -> float:
        return float(self.ap_by_iou[5])

    @property
    def ap50_95(self) -> float:
        return float(self.ap_by_iou.mean())

    @property
    def counts(self) -> Counts:
        return self.curve.at(self.confidence, self.beta)

    @property
    def by_class(self) -> list[Counts]:
        tally = self.matching.tally("label", len(self.annotations.classes), self.confidence)
        return [Counts(found, false, missed, self.beta) for found, false, missed in tally.tolist()]

    @property
    def by_photo(self) -> Ints:
        """Found, false and missed [photos, 3]."""
        return self.matching.tally("photo", len(self.annotations.photos), self.confidence)

    @property
    def worst_photos(self) -> Ints:
        """Their places, with the most misses and false detections first."""
        return np.argsort(-self.by_photo[:, 1:].sum(1), kind="stable")

    def extent(self, photo: int) -> tuple[float, float]:
        """The photo's width and height or, if the annotations do not say, enough to hold its boxes."""
        size = self.annotations.sizes[photo]
        if all(0 < side < math.inf for side in size):
            return size
        boxes = np.vstack([each["box"][each["photo"] == photo] for each in (self.matching.found, self.matching.marked)])
        width, height = 1.1 * (boxes[:, :2] + boxes[:, 2:]).max(0, initial=100)
        return float(width), float(height)

    @property
    def pairs(self) -> tuple[Boxes, Boxes]:
        """The right detections, and the marked boxes that they found."""
        matching = self.matching
        kept = matching.right & (matching.found["score"] >= self.confidence)
        return matching.found[kept], matching.marked[matching.match[kept]]

    @property
    def mean_iou(self) -> float | None:
        found, marked = self.pairs
        return float(overlap(found["box"], marked["box"]).mean()) if len(found) else None

    @property
    def landmarks(self) -> LandmarkErrors | None:
        found, marked = self.pairs
        theirs, true = (each["landmarks"] - marked["box"][:, None, :2] for each in (found, marked))
        if not (overall := regression(estimates=theirs, references=true)):
            return None
        points = {
            name: regression(estimates=theirs[:, at], references=true[:, at]) for at, name in enumerate(LANDMARKS)
        }
        gaps, eyes = np.linalg.norm(theirs - true, axis=2), np.linalg.norm(true[:, 0] - true[:, 1], axis=1)
        measured = ~np.isnan(gaps).all(1)
        scaled = measured & (eyes > 0.01)
        swapped = regression(estimates=theirs[:, [1, 0, 2, 4, 3]], references=true)
        return LandmarkErrors(
            int(measured.sum()),
            overall,
            {name: errors for name, errors in points.items() if errors},
            float((np.nanmean(gaps[scaled], axis=1) / eyes[scaled]).mean()) if scaled.any() else None,
            bool(swapped and swapped.mae < overall.mae / 2),
        )

    def at(
        self, confidence: float | None = None, *, iou: float | None = None, beta: float | None = None
    ) -> "Detection":
        """At another confidence or, given None, at the one with the best F-beta. Only a new `iou` takes time."""
        iou, beta = self.iou if iou is None else iou, self.beta if beta is None else beta
        check_settings(confidence, iou, beta)
        matching, curve = self.matching, self.curve
        if iou != self.iou:
            matching = replace(matching, iou=iou, match=Overlaps(matching.found, matching.marked, iou).match(iou))
            curve = matching.curve()
        confidence = curve.best(beta) if confidence is None else confidence
        return replace(self, matching=matching, curve=curve, confidence=confidence, beta=beta)


def check_settings(confidence: float | None, iou: float, beta: float, most: int = MOST_PER_PHOTO) -> None:
    if confidence is not None and not math.isfinite(confidence):
        raise FaceValError("The confidence must be a number, such as 0.9.")
    if not 0 < iou <= 1:
        raise FaceValError(f"The IoU must be above 0 and at most 1, such as 0.5; it is {iou:g}.")
    if not 1 / MOST_BETA <= beta <= MOST_BETA:
        raise FaceValError(f"Beta must be from {1 / MOST_BETA:g} to {MOST_BETA}, such as 1; it is {beta:g}.")
    if most < 1:
        raise FaceValError(f"At least 1 detection must count in each photo; the limit given is {most}.")


def judge(annotations: Annotations, found: Boxes, detector: str, most: int = MOST_PER_PHOTO) -> Detection:
    """At an IoU of 0.5 and the best F1. Only the `most` surest detections of each photo and class count."""
    marked, kept = annotations.boxes, ranked(found, most)
    wanted = np.bincount(marked["label"][~marked["crowd"]], minlength=len(annotations.classes))
    if not wanted.any():
        raise FaceValError(f"{annotations.path} marks no box to find, apart from any that it says to ignore.")
    overlaps, ap = Overlaps(kept, marked, IOUS[0]), np.full((len(wanted), len(IOUS)), np.nan)
    matchings = [Matching(float(iou), kept, marked, overlaps.match(iou)) for iou in IOUS]
    by_label = np.argsort(kept["label"], kind="stable")
    for label, own in enumerate(np.split(by_label, np.searchsorted(kept["label"][by_label], range(1, len(wanted))))):
        if wanted[label]:
            ap[label] = [_ap(each.right[own][(each.right[own] | each.wrong[own])], wanted[label]) for each in matchings]
    notes = annotations.notes
    if len(kept) < len(found):
        notes += (f"Only a photo's {most:,} surest detections of a class count: {len(found) - len(kept):,} do not.",)
    curve = matchings[0].curve()
    return Detection(annotations, detector, ap, matchings[0], curve, curve.best(1), notes=notes)


def _ap(right: NDArray[np.bool_], wanted: int) -> float:
    """The best precision at or beyond each of `RECALLS`, averaged. Tied detections enter one by one."""
    found = np.cumsum(right)
    precision = np.append(found / np.arange(1, len(found) + 1), 0)
    return float(np.maximum.accumulate(precision[::-1])[::-1][np.searchsorted(found / wanted, RECALLS)].mean())


def _f_beta(found: Ints | int, false: Ints | int, marked: int, beta: float) -> Floats:
    return np.asarray((1 + beta**2) * found / (beta**2 * marked + found + false))
