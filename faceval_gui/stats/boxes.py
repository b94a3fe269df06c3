"""Boxes on photos, and which detection finds which marked box, by COCO's rules."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.stats.comparisons import Floats, Ints

LANDMARKS = ("left_eye", "right_eye", "nose", "left_mouth", "right_mouth")  # left and right as the viewer sees them
PAIRS_AT_ONCE = 500_000
MOST_OVERLAPS = 10_000_000

BOX = np.dtype(
    [
        ("photo", "i8"),
        ("label", "i8"),
        ("box", "f8", 4),  # left, top, width, height, from the corner of the first pixel
        ("landmarks", "f8", (5, 2)),  # NaN where unknown
        ("score", "f8"),  # of a detection
        ("crowd", "?"),  # of a marked box: finding it is neither right nor wrong
    ]
)
Boxes = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Annotations:
    """The marked boxes. A box's `photo` and `label` are places in `photos` and `classes`."""

    path: Path
    photos: list[str]
    sizes: list[tuple[float, float]]  # the width and height on which each photo was marked, or zeros
    classes: list[str]
    boxes: Boxes
    folders: tuple[Path, ...] = ()  # where the photos may be
    photo_ids: list[str] = field(default_factory=list)  # only COCO has these two
    class_ids: list[str] = field(default_factory=list)
    notes: tuple[str, ...] = ()


def blank_boxes(count: int) -> Boxes:
    boxes = np.zeros(count, BOX)
    boxes["landmarks"] = np.nan
    return boxes


def overlap(found: Floats, marked: Floats, crowd: NDArray[np.bool_] | bool = False) -> Floats:
    """The IoU of each pair of rows [n, 4]. With a crowd, it is the share of the detection that lies inside."""
    ends = np.minimum(found[:, :2] + found[:, 2:], marked[:, :2] + marked[:, 2:])
    shared = (ends - np.maximum(found[:, :2], marked[:, :2])).clip(min=0).prod(1)
    area = found[:, 2:].prod(1)
    whole = np.where(crowd, area, area + marked[:, 2:].prod(1) - shared)
    ratio: Floats = np.divide(shared, whole, out=np.zeros_like(shared), where=(shared > 0) & (whole > 0))
    return ratio


def ranked(found: Boxes, most: int) -> Boxes:
    """The `most` surest of each photo and class, surest first. Ties go by photo, and then stay in their order."""
    order = np.lexsort((found["photo"], -found["score"]))
    groups = _groups(found)[order]
    by_group = np.argsort(groups, kind="stable")
    place = np.arange(len(found)) - np.searchsorted(groups[by_group], groups[by_group])
    return found[order[np.sort(by_group[place < most])]]


class Overlaps:
    """Every pair of a `ranked` detection and a marked box of its photo and class, with an IoU of `least` or more."""

    def __init__(self, found: Boxes, marked: Boxes, least: float) -> None:
        by_group = np.argsort(groups := _groups(marked), kind="stable")
        first, last = (np.searchsorted(groups[by_group], _groups(found), side) for side in ("left", "right"))
        ends: Ints = np.cumsum(last - first)
        parts: list[tuple[NDArray[Any], ...]] = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        kept = 0
        for start in range(0, total := int(ends[-1]) if len(ends) else 0, PAIRS_AT_ONCE):
            Progress.current().report("Measuring overlaps", start, total)
            pairs = np.arange(start, min(start + PAIRS_AT_ONCE, total))
            detection = np.searchsorted(ends, pairs, "right")
            box = by_group[pairs + last[detection] - ends[detection]]
            iou = overlap(found["box"][detection], marked["box"][box], marked["crowd"][box])
            close = iou >= _reachable(least)
            parts.append((detection[close], box[close], iou[close]))
            if (kept := kept + int(close.sum())) > MOST_OVERLAPS:
                raise FaceValError(f"More than the limit of {MOST_OVERLAPS:,} pairs of boxes overlap.")
        detection, box, iou = (np.concatenate([part[at] for part in parts]) for at in range(3))
        # Each detection's choices in order: any real box before a crowd, then the closest, then the last in the file.
        order = np.lexsort((-box, -iou, marked["crowd"][box], detection))
        self._pairs, self._iou = np.column_stack([detection, box])[order], iou[order]
        self._count, self._crowd = len(found), marked["crowd"].tolist()

    def match(self, iou: float) -> Ints:
        """The marked box that each detection finds, or -1. The surest chooses first, and only a crowd is shared."""
        Progress.current().check()
        match, taken = [-1] * self._count, [False] * len(self._crowd)
        for detection, box in zip(*self._pairs[self._iou >= _reachable(iou)].T.tolist(), strict=True):
            if match[detection] < 0 and not taken[box]:
                match[detection], taken[box] = box, not self._crowd[box]
        return np.array(match, int)


def _reachable(iou: float) -> float:
    """Rounding can keep two equal boxes just short of 1."""
    return min(iou, 1 - 1e-10)


def _groups(boxes: Boxes) -> Ints:
    groups: Ints = boxes["photo"] << 32 | boxes["label"]
    return groups
