"""Files of boxes: the marked ones, and a detector's."""

import os
from dataclasses import replace
from pathlib import Path

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.sources.boxes import markup
from faceval_gui.sources.boxes.common import Reported, file_name, opening, text_of
from faceval_gui.sources.boxes.joining import joined
from faceval_gui.sources.boxes.table import read_box_table
from faceval_gui.stats.boxes import Annotations, Boxes

KINDS = "Give a COCO JSON file, a dlib XML file, or a Pascal VOC XML file or folder."


def read_annotations(path: Path, photos: Path | None = None) -> Annotations:
    """The kind of file is told from its content. `photos` is their folder, if they are not in a usual place."""
    if photos and not os.path.isdir(photos):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise FaceValError(f"{photos} is not a folder. Give the folder that holds the photos.")
    if os.path.isdir(path):  # noqa: PTH112
        found = markup.read_voc_folder(path)
    elif (first := opening(path)) == "<":
        found = markup.read_xml(path)
    elif first in ("{", "[") or (first and path.suffix.lower() == ".json"):
        from faceval_gui.sources.boxes import coco  # pydantic is slow to import

        found = coco.read_annotations(path, text_of(path))
    else:
        raise FaceValError(f"{path} is {'neither JSON nor XML' if first else 'empty'}. {KINDS}")
    return replace(found, folders=(photos,) if photos else _usual_folders(path))


def read_detections(path: Path, annotations: Annotations) -> tuple[Boxes, tuple[str, ...]]:
    """With the photos and classes of `annotations`, and notes on any that were left out."""
    reported: Reported
    if not (first := opening(path)):
        raise FaceValError(f"{path} is empty. Give detections as COCO JSON or as a table.")
    if first in ("{", "[") or path.suffix.lower() == ".json":
        from faceval_gui.sources.boxes import coco

        reported = coco.read_results(path, text_of(path))
    elif first == "<":
        raise FaceValError(f"{path} is XML, which holds no confidences. Give detections as COCO JSON or as a table.")
    else:
        reported = read_box_table(path)
    return joined(reported, annotations)


def locate(annotations: Annotations, photo: int) -> Path | None:
    """By the path that the annotations give or, as that is often another machine's, by its last part."""
    name = annotations.photos[photo].replace("\\", "/")
    # Merely looking for a network path would send the user's credentials to a host that the file chose.
    names = [file_name(name)] if name.startswith(("//", "/??/")) else [name, file_name(name)]
    if not Path(name).suffix:
        names += [f"{names[-1]}{suffix}" for suffix in (".jpg", ".png")]
    return next(filter(os.path.isfile, (folder / each for each in names for folder in annotations.folders)), None)


def _usual_folders(path: Path) -> tuple[Path, ...]:
    with explained(f"read {path}"):
        here = path.resolve() if path.is_dir() else path.absolute().parent
    split = path.stem.rpartition("_")[2]  # instances_val2017.json goes with val2017
    inner = ("", "JPEGImages", f"images/{split}", "images", split, "photos", "data")
    return tuple(dict.fromkeys(filter(os.path.isdir, (top / each for top in (here, here.parent) for each in inner))))
