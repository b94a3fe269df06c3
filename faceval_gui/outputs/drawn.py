"""The boxes to draw on one photo, each with what became of it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from faceval_gui.stats.boxes import overlap
from faceval_gui.stats.detection import Detection

MOST_DRAWN = 3_000

Kind = Literal["Marked", "Found", "Missed", "False", "Ignored"]


@dataclass(frozen=True)
class Drawn:
    kind: Kind
    box: list[float]
    landmarks: list[list[float]]
    words: str


def drawn_boxes(found: Detection, photo: int) -> list[Drawn]:
    matching, classes = found.matching, found.annotations.classes
    kept = np.flatnonzero((matching.found["photo"] == photo) & (matching.found["score"] >= found.confidence))
    own = matching.marked[places := np.flatnonzero(matching.marked["photo"] == photo)[:MOST_DRAWN]]

    def drawn(kind: Kind, box: np.void, detail: str = "") -> Drawn:
        points = box["landmarks"][~np.isnan(box["landmarks"]).any(1)]
        return Drawn(kind, box["box"].tolist(), points.tolist(), f"{kind}: {classes[box['label']][:40]}{detail}")

    boxes = [
        drawn("Ignored" if box["crowd"] else "Marked" if taken else "Missed", box)
        for box, taken in zip(own, np.isin(places, matching.match[kept]), strict=True)
    ]
    for at in kept[:MOST_DRAWN]:
        box = matching.found[at]
        rivals = own[own["label"] == box["label"]] if matching.wrong[at] else matching.marked[[matching.match[at]]]
        iou = overlap(box["box"][None], rivals["box"]).max(initial=0)
        kind: Kind = "Found" if matching.right[at] else "False" if matching.wrong[at] else "Ignored"
        boxes.append(drawn(kind, box, f", confidence {box['score']:.6g}, IoU {iou:.2f}"))
    return boxes
