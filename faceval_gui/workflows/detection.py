"""A face detector, FaceVal's own or another's results, against marked boxes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.words import counted
from faceval_gui.sources.boxes import locate, read_annotations, read_detections
from faceval_gui.sources.boxes.table import read_quality
from faceval_gui.sources.folders import read_photo
from faceval_gui.stats.boxes import Annotations
from faceval_gui.stats.detection import MOST_PER_PHOTO, Detection, check_settings, judge
from faceval_gui.stats.regression import QualityScores

if TYPE_CHECKING:
    from faceval_gui.vision.scene import Scene

OWN_DETECTOR = "FaceVal's detector (MTCNN)"
NOT_FOUND = Failure("photo not found")


class WhichClass(FaceValError):
    """FaceVal's detector finds only faces, and the annotations do not say which of their `classes` that is."""

    classes: list[str]


class NoPhotos(FaceValError):
    def __init__(self, fact: str) -> None:
        super().__init__(f"{fact} Give their folder with --photos, or another detector's results with --detections.")
        self.fact = fact


def detection(
    annotations: str | Path,
    detections: str | Path | None = None,
    *,
    photos: str | Path | None = None,
    confidence: float | None = None,
    iou: float = 0.5,
    beta: float = 1,
    face_class: str | None = None,
    max_detections: int = MOST_PER_PHOTO,
    quality: str | Path | None = None,
    device: str = "auto",
    progress: Progress | None = None,
) -> Detection:
    """Judge the `detections` in a file or, without one, FaceVal's own detector.

    `annotations` is COCO JSON, dlib XML, or a Pascal VOC file or folder. Without a `confidence`, the one with the best
    F-beta is taken. A photo that FaceVal's detector cannot read is left out, and listed in the result's `skipped`.
    """
    check_settings(confidence, iou, beta, max_detections)
    if detections and face_class:
        raise FaceValError("The face class is for FaceVal's own detector. Imported detections name their classes.")
    with (progress or Progress.current()).active():
        marked = read_annotations(Path(annotations).expanduser(), Path(photos).expanduser() if photos else None)
        scores = quality_scores(quality) if quality else None
        if not len(marked.boxes):
            raise FaceValError(f"{marked.path} marks no boxes, so there is nothing to find.")
        if detections:
            boxes, notes = read_detections(path := Path(detections).expanduser(), marked)
            found = judge(replace(marked, notes=marked.notes + notes), boxes, path.name, max_detections)
        else:
            found = _own(_faces_only(marked, face_class), device, max_detections)
        return replace(found.at(confidence, iou=iou, beta=beta), quality=scores)


def quality_scores(table: str | Path) -> QualityScores:
    """From a table with the columns path, score and reference. The result's `errors` has MAE and the rest."""
    return read_quality(Path(table).expanduser())


def scene_of(annotations: Annotations, photo: int) -> "Scene | Failure":
    from faceval_gui.vision.scene import open_scene

    data = read_photo(path) if (path := locate(annotations, photo)) else NOT_FOUND
    return data if isinstance(data, Failure) else open_scene(data, annotations.sizes[photo])


def _faces_only(marked: Annotations, chosen: str | None) -> Annotations:
    labels = marked.boxes["label"]
    used = {marked.classes[label]: label for label in np.unique(labels).tolist()}
    faces = [name for name in used if len(used) == 1 or re.fullmatch(r"(human[ _-]?)?faces?", name, re.IGNORECASE)]
    if not (name := chosen or (faces[0] if len(faces) == 1 else None)) or name not in used:
        fault = f"has no boxes of the class '{chosen}'" if chosen else "has several classes"
        error = WhichClass(
            f"{marked.path} {fault}, and FaceVal's detector finds only faces. Name theirs with --face-class, "
            f"from: {', '.join(name[:40] for name in list(used)[:20])}{', ...' * (len(used) > 20)}."
        )
        error.classes = list(used)
        raise error
    boxes = marked.boxes[labels == used[name]]
    boxes["label"] = 0
    note = (f"FaceVal's detector finds only faces, so only the class '{name}' counts.",) * (len(used) > 1)
    return replace(marked, classes=[name], class_ids=[], boxes=boxes, notes=marked.notes + note)


def _own(marked: Annotations, device: str, most: int) -> Detection:
    progress, count = Progress.current(), len(marked.photos)
    for photo in range(count):
        progress.check()
        if locate(marked, photo):
            break
    else:
        raise NoPhotos(f"None of the photos that {marked.path} names, such as '{marked.photos[0][:80]}', was found.")
    progress.report("Starting the detector")
    from faceval_gui.vision.self_check import checked_finder

    finder, found, skipped, reduced = checked_finder(device), [], {}, 0
    for photo, name in enumerate(marked.photos):
        progress.report("Finding faces", photo, count, "photos")
        if isinstance(scene := scene_of(marked, photo), Failure):
            skipped[photo] = Skipped(name, scene.reason)
            continue
        found.append(finder.faces(scene))
        found[-1]["photo"] = photo
        reduced += scene.reduction > 1
    boxes = marked.boxes[~np.isin(marked.boxes["photo"], list(skipped))]
    if not len(boxes):
        first = skipped[int(marked.boxes["photo"][0])]
        raise FaceValError(f"No photo with a box in {marked.path} can be used. {first.path[:80]}: {first.reason}.")
    notes = (f"Left out, boxes and all: {counted(len(skipped), 'photo')} that could not be used.",) * bool(skipped)
    notes += (f"{counted(reduced, 'large photo')} had to be searched at a reduced size.",) * bool(reduced)
    result = judge(replace(marked, boxes=boxes, notes=marked.notes + notes), np.concatenate(found), OWN_DETECTOR, most)
    return replace(result, skipped=tuple(skipped.values()))
