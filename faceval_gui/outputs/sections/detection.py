"""A detector's boxes and landmarks, and quality scores."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from faceval_gui.core.words import counted, number, percent, rounded
from faceval_gui.outputs import charts
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GENUINE, GREY, Chart, Pin, Series
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.detection import IOUS, Counts, Curve, Detection
from faceval_gui.stats.regression import QualityScores, Regression

MOST_POINTS = 2_000
MOST_CLASSES = 100
NONE = "\u2013"
MEASURES = ["MAE", "MSE", "RMSE", "MAPE", "R-squared"]


def sentence(found: Detection) -> str:
    counts, classes = found.counts, found.annotations.classes
    noun = ("face", "faces") if len(classes) == 1 and "face" in classes[0].lower() else ("marked box", "marked boxes")
    return (
        f"At confidence {number(found.confidence)}, it finds {counts.found:,} of "
        f"{counted(counts.found + counts.missed, *noun)}, with {counted(counts.false, 'false detection')}."
    )


def figures(found: Detection) -> list[tuple[str, str]]:
    """Only those that are instant, whatever the size of the data."""
    precision, recall, f_beta = _rates(found.counts)
    return [
        ("Precision", precision),
        ("Recall", recall),
        (f"F{found.beta:g}", f_beta),
        ("mAP 0.5", _ap(found.ap50)),
        ("mAP 0.5:0.95", _ap(found.ap50_95)),
    ]


def subject(found: Detection) -> str:
    photos = len(found.annotations.photos) - len(found.skipped)
    return f"{found.detector} against {found.annotations.path.absolute().name}, {counted(photos, 'photo')}."


def drawn_points(curve: Curve) -> Ints:
    """Spread evenly along the line, so that a long tail of doubtful detections does not take them all.

    The first comes twice, since the line starts level with it at no recall.
    """
    if len(curve.found) <= MOST_POINTS:
        return np.arange(-bool(len(curve.found)), len(curve.found)).clip(min=0)
    along = np.cumsum(np.hypot(np.diff(curve.recall, prepend=0), np.diff(curve.precision, prepend=1)))
    return np.append(0, np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS))))


def curve_chart(found: Detection) -> Chart:
    points = drawn_points(curve := found.curve)
    recall = curve.recall[points]
    recall[:1] = 0
    return Chart(
        "Detector's precision and recall",
        Axis("Marked boxes found (recall)", 0, 1, "rate"),
        Axis("Detections that are right (precision)", 0, 1, "rate"),
        [Series("", GENUINE, recall, curve.precision[points])],
    )


def pin(found: Detection) -> Pin:
    counts = found.counts
    return Pin("", counts.recall or 0, 1 if counts.precision is None else counts.precision)


def boxes_section(found: Detection) -> Section:
    table = [["Class", "Found", "Missed", "False", "Precision", "Recall", f"F{found.beta:g}", "AP 0.5", "AP 0.5:0.95"]]
    classes = []
    for name, counts, ap in zip(found.annotations.classes, found.by_class, found.ap.tolist(), strict=True):
        known = not math.isnan(ap[0])
        ap50, ap50_95 = (ap[0], float(np.mean(ap))) if known else (None, None)
        classes.append({"name": name, "ap50": ap50, "ap50_95": ap50_95, **_values(counts)})
        if known or counts.false:
            table.append(_row(name, counts, ap50, ap50_95))
    more = len(table) - 1 - MOST_CLASSES
    if len(table) > 2:
        table[MOST_CLASSES + 1 :] = []
        table.append(_row("All (mAP)", found.counts, found.ap50, found.ap50_95))
    mean_iou = found.mean_iou
    note = f"{subject(found)} A detection is right if its IoU with a marked box is {found.iou:g} or more"
    note += f"; the right ones average {mean_iou:.2f}." if mean_iou else "."
    note += (
        " AP is COCO's, over every confidence. At 0.5:0.95 it also asks for boxes drawn just as the marked ones are."
    )
    note += f" {more:,} more classes are listed only in JSON." * (more > 0)
    values = {"ap50": found.ap50, "ap50_95": found.ap50_95, "ap75": found.ap75, "detector": found.detector}
    values |= {"confidence": found.confidence, "iou": found.iou, "beta": found.beta, **_values(found.counts)}
    values |= {"mean_iou": mean_iou, "photos": len(found.annotations.photos) - len(found.skipped), "classes": classes}
    values |= {"notes": found.notes, "skipped": [{"path": each.path, "reason": each.reason} for each in found.skipped]}
    line = [Series("", GENUINE, IOUS, found.ap_by_iou), charts.dot(IOUS, found.ap_by_iou, GENUINE)]
    chart = Chart("mAP by IoU", Axis("Overlap asked for (IoU)", 0.5, 0.95), Axis("mAP", 0, 1), line)
    return Section("Detection", sentence(found), table, " ".join([note, *found.notes]), values, [chart])


def landmarks_section(found: Detection) -> Section | None:
    if not (errors := found.landmarks):
        return None
    rows = {name.replace("_", " ").capitalize(): each for name, each in errors.points.items()} | {"All": errors.overall}
    lead = f"On {counted(errors.faces, 'face')}, x and y are off by {_size(errors.overall.mae)} pixels on average."
    note = "Only right detections count. "
    if errors.nme is not None:
        note += f"On average, a point misses its mark by {percent(errors.nme)} of the distance between the eyes. "
    note += "MAPE and R-squared take positions from the marked box's corner. "
    note += "Left and right are as the viewer sees them."
    note += " They seem to be swapped in one of the files." * errors.mirrored
    values = asdict(errors.overall) | {"faces": errors.faces, "nme": errors.nme, "mirrored": errors.mirrored}
    values["points"] = {name: asdict(each) for name, each in errors.points.items()}

    theirs, marked = (each[:: max(1, len(each) * 5 // MOST_POINTS)] for each in found.pairs)
    gaps = np.linalg.norm(theirs["landmarks"] - marked["landmarks"], axis=2)
    gaps = np.sort(gaps[~np.isnan(gaps)])
    within = Series("", GENUINE, gaps, np.arange(1, len(gaps) + 1) / max(len(gaps), 1))
    x = Axis("Distance from the mark, in pixels", 0, max(1.0, float(gaps.max(initial=0))))
    chart = Chart("Landmarks within a distance", x, Axis("Share of landmarks", 0, 1, "rate"), [within])
    table = [["Landmark", *MEASURES], *([name, *_measures(each)] for name, each in rows.items())]
    return Section("Landmarks", lead, table, note, {"landmarks": values}, [chart], beside=True)


def quality_section(quality: QualityScores) -> Section:
    errors, scores, references = quality.errors, quality.scores, quality.references
    lead = f"On {counted(errors.count, 'photo')}, the quality score is off by {_size(errors.mae)} on average."
    worst = int(np.abs(scores - references).argmax())
    note = f"From {quality.name}."
    if errors.mae:
        note += f" The furthest off is {quality.photos[worst][:80]}: {scores[worst]:g} against {references[worst]:g}."
    if errors.r2 is not None and errors.r2 < 0:
        note += " R-squared is below 0, so a constant would do better. Are both columns on the same scale?"
    if zeros := int((references == 0).sum()):
        note += f" MAPE leaves out {counted(zeros, 'reference')} of zero."
    if quality.left_out:
        note += f" Left out: {counted(quality.left_out, 'row')} with no score or no reference."
    low, high = float(min(scores.min(), references.min())), float(max(scores.max(), references.max()))
    ends = np.array([low, high if high - low > 1e-6 * max(abs(low), 1) else low + max(abs(low), 1)])
    some = slice(None, None, math.ceil(len(scores) / MOST_POINTS))
    series = [Series("No error", GREY, ends, ends, "dashed"), charts.dot(references[some], scores[some], GENUINE)]
    chart = Chart("Scores against references", Axis("Reference", *ends), Axis("Score", *ends), series)
    table = [["Measure", "Value"], *map(list, zip(MEASURES, _measures(errors), strict=True))]
    values = {"quality": asdict(errors) | {"left_out": quality.left_out}}
    return Section("Quality scores", lead, table, note, values, [chart], beside=True)


def _row(name: str, counts: Counts, ap50: float | None, ap50_95: float | None) -> list[str]:
    numbers = (f"{count:,}" for count in (counts.found, counts.missed, counts.false))
    return [" ".join(name.split())[:40], *numbers, *_rates(counts), _ap(ap50), _ap(ap50_95)]


def _values(counts: Counts) -> dict[str, Any]:
    return {name: getattr(counts, name) for name in ("found", "missed", "false", "precision", "recall", "f_beta")}


def _rates(counts: Counts) -> list[str]:
    shares = (NONE if rate is None else percent(rate) for rate in (counts.precision, counts.recall))
    return [*shares, f"{counts.f_beta:.3f}"]


def _ap(value: float | None) -> str:
    return NONE if value is None else f"{value:.3f}"


def _size(value: float) -> str:
    return number(rounded(round(value, 12), 3))


def _measures(errors: Regression) -> list[str]:
    mape = NONE if errors.mape is None else percent(errors.mape)
    return [*map(_size, (errors.mae, errors.mse, errors.rmse)), mape, _ap(errors.r2)]
