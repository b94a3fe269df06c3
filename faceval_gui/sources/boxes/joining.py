"""Which of the annotations' photos and classes a detector's file means."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.boxes.common import Reported, file_name
from faceval_gui.sources.folders import PHOTO_SUFFIXES
from faceval_gui.stats.boxes import Annotations, Boxes

UNKNOWN, SEVERAL = -1, -2


def joined(reported: Reported, annotations: Annotations) -> tuple[Boxes, tuple[str, ...]]:
    boxes, notes = reported.boxes.copy(), list[str]()
    if not len(boxes):
        return boxes, ()
    for field, kind, given, known, places in (
        ("photo", "photo", reported.photos, annotations.photos, _photos(reported, annotations)),
        ("label", "class", reported.classes, annotations.classes, _classes(reported, annotations)),
    ):
        boxes[field] = [places[key] for key in given]
        if several := [key for key, place in places.items() if place == SEVERAL]:
            raise FaceValError(
                f"The {kind} '{several[0][:80]}' in {reported.path} has a namesake. "
                f"Spell it just as {annotations.path} does."
            )
        if not (unknown := [key[:80] for key, place in places.items() if place == UNKNOWN]):
            continue
        are_ids = reported.photos_are_ids if kind == "photo" else reported.classes_are_ids
        ids = (annotations.photo_ids if kind == "photo" else annotations.class_ids) if are_ids else []
        # An id that is not there means another numbering, under which those that are there are wrong too.
        if len(unknown) == len(places) or (are_ids and kind == "photo"):
            raise FaceValError(
                f"{reported.path} has detections for the {kind} '{unknown[0]}', which is not in {annotations.path}. "
                f"That has, for example, '{next(iter(ids or known), '')[:80]}'."
            )
        notes.append(
            f"Left out: {(boxes[field] < 0).sum():,} of the detections, whose {kind} is not in the annotations, "
            f"such as '{unknown[0]}'."
        )
    boxes = boxes[(boxes["photo"] >= 0) & (boxes["label"] >= 0)]
    if len(boxes) and boxes["box"].max() <= 1 < annotations.boxes["box"].max(initial=0) / 2:
        raise FaceValError(f"The boxes in {reported.path} seem to be fractions of the photo. Give them in pixels.")
    return boxes, tuple(notes)


def _photos(reported: Reported, annotations: Annotations) -> dict[str, int]:
    if reported.photos_are_ids and annotations.photo_ids:
        return _places(reported.photos, annotations.photo_ids, [str, _number])
    return _places(reported.photos, annotations.photos, [str, _plain, _with_folder, _bare, _stem, _numbered])


def _classes(reported: Reported, annotations: Annotations) -> dict[str, int]:
    given, ids = dict.fromkeys(reported.classes), annotations.class_ids
    marked = np.unique(annotations.boxes["label"]).tolist()
    if reported.classes_are_ids and ids:
        places = _places(given, ids, [str, _number])
    else:
        places = _places(given, annotations.classes, [str, _plain])
        if max(places.values()) < 0 and ids:
            places = _places(given, ids, [str, _number])
    if "" in given and len(marked) > 1:
        raise FaceValError(f"{annotations.path} has several classes, so each detection in {reported.path} needs one.")
    unnamed = len(given) == 1 and not ids and next(iter(given)).isdigit()  # XML has no numbers for it to disagree with
    return {key: marked[0] if len(marked) == 1 and (unnamed or not key) else place for key, place in places.items()}


def _places(given: Iterable[str], known: Sequence[str], spellings: Sequence[Callable[[str], str]]) -> dict[str, int]:
    """Each name's place, under the first of `spellings` by which it has one. Namesakes never share a place."""
    places, owners = dict.fromkeys(given, UNKNOWN), dict[int, tuple[str, int]]()
    for step, spelt in enumerate(spellings):
        if not (left := [key for key, place in places.items() if place == UNKNOWN]):
            break
        index: dict[str, int] = {}
        for at, name in enumerate(map(spelt, known)):
            index[name] = SEVERAL if name in index else at
        for key in left:
            places[key] = index.get(spelt(key), UNKNOWN)
            if places[key] >= 0:
                owner, since = owners.setdefault(places[key], (_plain(key), step))
                if owner != _plain(key):
                    places[key] = UNKNOWN if since < step else SEVERAL
    return places


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().replace("\\", "/").removeprefix("./").casefold()


def _with_folder(name: str) -> str:
    return "/".join(_plain(name).split("/")[-2:])


def _bare(name: str) -> str:
    return file_name(_plain(name))


def _numbered(name: str) -> str:
    return _number(_stem(name))


def _stem(name: str) -> str:
    name = _bare(name)
    return name.rpartition(".")[0] if name.endswith(PHOTO_SUFFIXES) else name


def _number(name: str) -> str:
    """Converters turn 000005 into the id 5, and 2008_000005 into 2008000005."""
    return name.removesuffix(".0").replace("_", "").lstrip("0") if re.fullmatch(r"[\d_]+(\.0)?", name) else name
