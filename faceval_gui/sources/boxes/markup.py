"""Boxes in XML: Pascal VOC's file for each photo, or dlib's one for them all."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.progress import Progress
from faceval_gui.sources.boxes import common
from faceval_gui.stats.boxes import Annotations, blank_boxes
from faceval_gui.stats.comparisons import Floats

LIMIT_MB = 100
MOST_FILES = 200_000
MOST_ELEMENTS = 3_000_000
FACE = "face"  # the class of a box that names none
YES, NO = ("1", "true", "yes"), ("", "0", "false", "no", "none", "unspecified")
_ENDED_EARLY = {
    expat.errors.codes[words]
    for words in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
        expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


@dataclass(frozen=True)
class _Mark:
    where: str
    label: str
    box: Sequence[float]
    ignored: bool
    points: Floats = field(default_factory=lambda: np.empty((0, 2)))


@dataclass(frozen=True)
class _Photo:
    name: str
    size: tuple[float, float]
    marks: list[_Mark]


def read_xml(path: Path) -> Annotations:
    root = _parsed(path)
    if root.tag not in ("dataset", "annotation"):
        raise FaceValError(
            f"{path} starts with <{root.tag[:40]}>. Pascal VOC starts with <annotation>, and dlib with <dataset>."
        )
    return _gathered(path, list(_dlib_photos(root, path)) if root.tag == "dataset" else [_voc_photo(root, path)])


def read_voc_folder(folder: Path) -> Annotations:
    with explained(f"read the folder {folder}"):
        inner = next(
            (each for each in folder.iterdir() if each.name.lower() == "annotations" and each.is_dir()), folder
        )
        files = sorted(each for each in inner.iterdir() if each.suffix.lower() == ".xml" and each.name[0] != ".")
    if not files:
        raise FaceValError(
            f"{inner} holds no Pascal VOC XML files. For COCO or dlib, give the file and not its folder."
        )
    if len(files) > MOST_FILES:
        raise FaceValError(f"{inner} holds more than the limit of {MOST_FILES:,} XML files.")
    photos, count = [], 0
    for done, path in enumerate(files):
        if done % 100 == 0:
            Progress.current().report("Reading annotations", done, len(files), "files")
        if (root := _parsed(path)).tag != "annotation":
            raise FaceValError(f"{path} is not Pascal VOC. For dlib XML, give one file and not its folder.")
        photos.append(_voc_photo(root, path))
        common.check_count(count := count + len(photos[-1].marks), folder)
    return _gathered(folder, photos)


def _parsed(path: Path) -> Element:
    """Entities can only be declared in a document type, so refusing that stops both bombs and outside files."""
    parser, builder, count = expat.ParserCreate(), TreeBuilder(), 0

    def doctype(name: str, system: str | None, public: str | None, has_subset: bool) -> None:
        if system or public or has_subset:
            raise FaceValError(f"{path} has a <!DOCTYPE> that can declare entities, which is unsafe. Remove it.")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        if (count := count + 1) % 50_000 == 0:
            Progress.current().check()
        if count > MOST_ELEMENTS:
            raise FaceValError(f"{path} holds more than the limit of {MOST_ELEMENTS:,} XML elements.")
        builder.start(tag.rpartition(":")[2], attributes)

    parser.StartDoctypeDeclHandler, parser.StartElementHandler = doctype, start
    parser.EndElementHandler, parser.CharacterDataHandler = lambda tag: builder.end(tag), builder.data
    parser.buffer_text = True
    try:
        parser.Parse(common.text_of(path, LIMIT_MB).lstrip(), True)
    except expat.ExpatError as error:
        fault = common.CUT_SHORT if error.code in _ENDED_EARLY else f"is not valid XML: {error}."
        raise FaceValError(f"{path} {fault}") from error
    return builder.close()


def _voc_photo(root: Element, path: Path) -> _Photo:
    """VOC counts pixels from 1, and a box includes its last one."""
    marks = []
    for count, each in enumerate(root.findall("object"), 1):
        where = f"Object {count:,} of {path}"
        left, top, right, bottom = (
            _number(each.findtext(f"bndbox/{name}"), name, where) for name in ("xmin", "ymin", "xmax", "ymax")
        )
        box = left - 1, top - 1, right - left + 1, bottom - top + 1
        difficult = _is_set(each.findtext("difficult"), "difficult", where)
        marks.append(_Mark(where, each.findtext("name", ""), box, difficult))
    width, height = (_side(root.findtext(f"size/{name}"), name, str(path)) for name in ("width", "height"))
    # Renaming a photo and its XML file leaves the old name inside, so the file's own name comes first.
    named = Path(common.file_name(root.findtext("filename", "").strip()))
    renamed = named.stem != path.stem and any(
        (folder / f"{path.stem}{named.suffix[:10]}").is_file()
        for folder in (path.parent, path.parent / "../JPEGImages")
    )
    return _Photo(path.stem + named.suffix if renamed or not named.name else named.name, (width, height), marks)


def _dlib_photos(root: Element, path: Path) -> Iterator[_Photo]:
    for place, image in enumerate(root.findall("images/image"), 1):
        Progress.current().check()
        if not (name := image.get("file", "").strip()):
            raise FaceValError(f"Image {place:,} of {path} names no file.")
        marks = []
        for count, each in enumerate(image.findall("box"), 1):
            where = f"Box {count:,} of {name[:80]} in {path}"
            box = [_number(each.get(side), side, where) for side in ("left", "top", "width", "height")]
            parts = sorted(each.findall("part"), key=lambda part: part.get("name", "").zfill(3))
            numbered = all(part.get("name", "").isdigit() for part in parts)
            points = [[_number(part.get(axis), axis, where) for axis in "xy"] for part in parts]
            known = np.reshape(points, (-1, 2)) if numbered else np.full((1, 2), np.nan)
            ignored = _is_set(each.get("ignore"), "ignore", where)
            marks.append(_Mark(where, each.findtext("label", ""), box, ignored, known))
        width, height = (_side(image.get(side), side, f"{name[:80]} in {path}") for side in ("width", "height"))
        yield _Photo(name, (width, height), marks)


def _gathered(path: Path, photos: list[_Photo]) -> Annotations:
    marks = [mark for photo in photos for mark in photo.marks]
    common.check_count(len(marks), path)
    boxes, unknown = blank_boxes(len(marks)), 0
    classes, boxes["label"] = np.unique(np.array([m.label.strip() or FACE for m in marks], object), return_inverse=True)
    boxes["photo"] = np.repeat(np.arange(len(photos)), [len(photo.marks) for photo in photos])
    boxes["box"] = np.reshape([mark.box for mark in marks], (-1, 4))
    boxes["crowd"] = [mark.ignored for mark in marks]
    corners = _are_eye_corners([mark.points for mark in marks if len(mark.points) == 5])
    for at, mark in enumerate(marks):
        if corners and len(mark.points) == 5:  # its fifth point is under the nose, not on the tip
            boxes["landmarks"][at, :2] = mark.points[2:4].mean(0), mark.points[:2].mean(0)
        elif (five := common.five_points(mark.points)) is not None:
            boxes["landmarks"][at] = five
        else:
            unknown += bool(len(mark.points))
    common.check_boxes(boxes, lambda at: marks[at].where)
    names, sizes = [photo.name for photo in photos], [photo.size for photo in photos]
    return Annotations(path, names, sizes, classes.tolist(), boxes, notes=common.unknown_points(unknown))


def _are_eye_corners(faces: list[Floats]) -> bool:
    """dlib's own five points start with one eye's corners, which are far closer together than MTCNN's two eyes."""
    close = [math.dist(points[0], points[1]) < 0.6 * math.dist(points[0], points[2]) for points in faces]
    return 2 * sum(close) > len(close)


def _number(text: str | None, name: str, where: str) -> float:
    if text is None:
        raise FaceValError(f"{where} has no {name}.")
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise FaceValError(f"{where} has the {name} '{text.strip()[:40]}'. Use a plain number.")


def _side(text: str | None, name: str, where: str) -> float:
    return _number(text, name, where) if text and text.strip() else 0


def _is_set(text: str | None, name: str, where: str) -> bool:
    flag = (text or "").strip().lower().removesuffix(".0")
    if flag not in (*YES, *NO):
        raise FaceValError(f"{where} has '{flag[:40]}' for {name}. Use 0 or 1.")
    return flag in YES
