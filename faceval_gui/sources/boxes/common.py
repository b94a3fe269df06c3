"""What the readers of boxes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import read_text
from faceval_gui.core.progress import Progress
from faceval_gui.stats.boxes import Boxes
from faceval_gui.stats.comparisons import Floats

LIMIT_MB = 200
MOST_BOXES = 2_000_000
LARGEST = 1e9  # of a coordinate or a score
CUT_SHORT = "ends too soon. It was probably cut short while it was written or copied."

FROM_68 = (range(36, 42), range(42, 48), [30], [48], [54])  # iBUG's points that are averaged for each of the five


@dataclass(frozen=True, eq=False)
class Reported:
    """Detections that still name each one's photo and class as their file does. A class may be "" for none."""

    path: Path
    boxes: Boxes
    photos: Sequence[str]
    classes: Sequence[str]
    photos_are_ids: bool = False
    classes_are_ids: bool = False


def check_file(path: Path, limit_mb: int = LIMIT_MB) -> None:
    with explained(f"read {path}"):
        status = path.stat()
    if not S_ISREG(status.st_mode):
        raise FaceValError(f"Cannot read {path}: it is not a regular file.")
    if status.st_size > limit_mb * 1_000_000:
        raise FaceValError(f"{path} is larger than the limit of {limit_mb:,} MB for such a file.")


def opening(path: Path) -> str:
    """The first character that is not blank, which is enough to tell JSON and XML from other files."""
    check_file(path)
    Progress.current().report(f"Reading {path.name}")
    with explained(f"read {path}"), path.open("rb") as file:
        return file.read(4096).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1].decode("latin-1")


def text_of(path: Path, limit_mb: int = LIMIT_MB) -> str:
    check_file(path, limit_mb)
    return read_text(path, limit_mb).lstrip("\ufeff")


def file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def check_count(count: int, path: Path) -> None:
    if count > MOST_BOXES:
        raise FaceValError(f"{path} holds more than the limit of {MOST_BOXES:,} boxes.")


def check_boxes(boxes: Boxes, where: Callable[[int], str]) -> None:
    """`where` names a box's place in its file, to start a sentence."""
    numbers = np.column_stack([boxes["box"], boxes["score"], np.nan_to_num(boxes["landmarks"]).reshape(-1, 10)])
    for wrong, fault in (
        (~(np.abs(numbers) <= LARGEST).all(1), f"a number that is missing, or beyond {LARGEST:,.0f}"),
        ((boxes["box"][:, 2:] < 0).any(1), "a box with a negative width or height"),
    ):
        if wrong.any():
            raise FaceValError(f"{where(int(wrong.argmax()))} has {fault}.")


def five_points(points: Floats) -> Floats | None:
    """From [5, 2] or [68, 2]. No other scheme is known."""
    if len(points) == 68:
        return np.array([points[list(some)].mean(0) for some in FROM_68])
    return points if len(points) == 5 else None


def unknown_points(count: int) -> tuple[str, ...]:
    return (f"The landmarks of {count:,} of the marked boxes are left out: they are not 5 or 68 points.",) * bool(count)
