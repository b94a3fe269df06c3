"""COCO JSON: a data set, or a list of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.boxes.common import CUT_SHORT, Reported, check_boxes, check_count, five_points, unknown_points
from faceval_gui.stats.boxes import Annotations, Boxes, blank_boxes

T = TypeVar("T")
Id = int | str
Many = Annotated[list[T], Field(fail_fast=True)]


@dataclass(slots=True)
class _Image:
    id: Id
    file_name: str | None = None
    width: float | None = None
    height: float | None = None


@dataclass(slots=True)
class _Category:
    id: Id
    name: str | None = None


@dataclass(slots=True)
class _Box:
    image_id: Id
    bbox: Annotated[list[float], Field(min_length=4, max_length=4)]
    category_id: Id | None = None
    score: float | None = None
    iscrowd: bool | None = None
    ignore: bool | None = None
    keypoints: Many[float] | None = None


@dataclass(slots=True)
class _DataSet:
    annotations: Many[_Box]
    images: Many[_Image] | None = None
    categories: Many[_Category] | None = None


def read_annotations(path: Path, text: str) -> Annotations:
    """Photos and classes are put in the order of their ids, which settles ties as pycocotools does."""
    if text.lstrip().startswith("["):
        raise FaceValError(
            f"{path} is a list, as a detector's results are. Give the marked boxes first, and this as the detections."
        )
    data = _parsed(_DataSet, path, text)
    if not data.images:
        raise FaceValError(f"{path} lists no 'images', which COCO annotations need.")
    entries = data.annotations
    categories = data.categories or [_Category(key) for key in {_class_id(each) for each in entries}]
    images, categories = sorted(data.images, key=_id_order), sorted(categories, key=_id_order)
    boxes, unknown = _boxes(entries, path, marked=True)
    photo_ids, class_ids = [str(each.id) for each in images], [str(each.id) for each in categories]
    boxes["photo"] = _places([str(each.image_id) for each in entries], photo_ids, "image", path)
    alone = class_ids[0] if len(class_ids) == 1 else ""
    boxes["label"] = _places([_class_id(each) or alone for each in entries], class_ids, "category", path)
    boxes["crowd"] = [bool(each.iscrowd) for each in entries]
    notes = unknown_points(unknown)
    if flagged := sum(bool(each.ignore and not each.iscrowd) for each in entries):
        notes += (f"As in pycocotools, 'ignore' does not excuse a box ({flagged:,} here). Only 'iscrowd' does.",)
    return Annotations(
        path,
        [each.file_name or str(each.id) for each in images],
        [(each.width or 0, each.height or 0) for each in images],
        [each.name or str(each.id) or "face" for each in categories],
        boxes,
        photo_ids=photo_ids,
        class_ids=class_ids,
        notes=notes,
    )


def read_results(path: Path, text: str) -> Reported:
    """A whole data set's own ids may differ from the annotations', so its names are used where it has them."""
    data = _DataSet(_parsed(Many[_Box], path, text)) if text.lstrip().startswith("[") else _parsed(_DataSet, path, text)
    entries = data.annotations
    if (at := next((at for at, each in enumerate(entries) if each.score is None), None)) is not None:
        raise FaceValError(f"Box {at + 1:,} of {path} has no 'score'. Each detection needs its confidence.")
    photos, classes = [str(each.image_id) for each in entries], [_class_id(each) for each in entries]
    files = {str(each.id): each.file_name for each in data.images or () if each.file_name}
    names = {str(each.id): each.name for each in data.categories or () if each.name}
    has_files, has_names = files.keys() >= set(photos), names.keys() >= set(classes)
    return Reported(
        path,
        _boxes(entries, path, marked=False)[0],
        [files[key] for key in photos] if has_files else photos,
        [names[key] for key in classes] if has_names else classes,
        photos_are_ids=not has_files,
        classes_are_ids=not has_names,
    )


def _parsed(kind: type[T], path: Path, text: str) -> T:
    try:
        return TypeAdapter(kind).validate_json(text)
    except ValidationError as error:
        first: Any = error.errors(include_input=False, include_url=False)[0]
        if first["type"] == "json_invalid":
            cause = first["ctx"]["error"]
            fault = CUT_SHORT if cause.startswith("EOF") else f"is not valid JSON: {cause}."
        else:
            steps = (f"entry {step + 1:,}" if isinstance(step, int) else f"'{step}'" for step in first["loc"])
            place = " of ".join(reversed([step for step in steps if step not in ("'int'", "'str'")]))
            cause = "is missing" if first["type"] == "missing" else f"is wrong ({first['msg']})"
            fault = f"is not COCO JSON: {place} {cause}."
        raise FaceValError(f"{path} {fault}") from error


def _boxes(entries: Sequence[_Box], path: Path, marked: bool) -> tuple[Boxes, int]:
    """And how many have keypoints of an unknown scheme."""
    check_count(len(entries), path)
    boxes, unknown = blank_boxes(len(entries)), 0
    boxes["box"] = np.reshape([each.bbox for each in entries], (-1, 4))
    boxes["score"] = [0 if marked else each.score for each in entries]
    for at, each in enumerate(entries):
        if each.keypoints:
            points = np.reshape(each.keypoints if len(each.keypoints) % 3 == 0 else [], (-1, 3))
            # A detector may put anything in the third place. Only a marked point's says whether it was placed.
            absent = points[:, 2] <= 0 if marked else (points != 0).sum(1) == 0
            if (five := five_points(np.where(absent[:, None], np.nan, points[:, :2]))) is None:
                unknown += 1
            else:
                boxes["landmarks"][at] = five
    check_boxes(boxes, lambda at: f"Box {at + 1:,} of {path}")
    return boxes, unknown


def _places(keys: list[str], ids: list[str], kind: str, path: Path) -> list[int]:
    places: dict[str, int] = {}
    for at, key in enumerate(ids):
        if places.setdefault(key, at) != at:
            raise FaceValError(f"{path} lists the {kind} id '{key[:40]}' twice.")
    for at, key in enumerate(keys):
        if key not in places:
            raise FaceValError(
                f"Box {at + 1:,} of {path} has the {kind}_id '{key[:40]}', which the file does not list."
            )
    return [places[key] for key in keys]


def _class_id(box: _Box) -> str:
    return "" if box.category_id is None else str(box.category_id)


def _id_order(each: _Image | _Category) -> tuple[bool, Id]:
    return isinstance(each.id, str), each.id
