"""Finds each photo's main face, looking at large faces first and at small ones only while they could matter."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.mtcnn import DETECTION, Mtcnn

STEP = 0.709  # between the face sizes of one pyramid level and the next
SIZES = Pipeline.least_face_px / STEP ** np.arange(24)
FIRST_LOOK = 1 / 5  # of the photo's shorter side
RIVAL = 1 / 2  # another face counts if it is this large beside the main one
HOPELESS = 1 / 4  # and is not looked for below this, beside the best one so far
SURE = 0.999
REAL = 0.99  # a face printed on a shirt stays below this

Detections = NDArray[np.void]


@dataclass(frozen=True)
class MainFace:
    detection: np.void
    faces: int
    rival: float = 0  # the next real face's prominence, as a share of this one's


def main_faces(mtcnn: Mtcnn, canvas: Canvas, progress: Progress) -> list[MainFace | None]:
    """Each round looks at the next levels of all the photos that need them."""
    shapes = np.array(canvas.shapes)
    shorter = shapes.min(1, keepdims=True)
    left = shorter >= SIZES  # [photo, level]
    wanted = left & (shorter * FIRST_LOOK <= SIZES)
    faces, worth = np.empty(0, DETECTION), np.empty(0)
    while wanted.any():
        progress.check()
        photo, level = np.nonzero(wanted)
        found = mtcnn.search(canvas, list(zip(photo.tolist(), SIZES[level].tolist(), strict=True)))
        faces = distinct(np.concatenate([faces, found]))
        worth = prominence(faces, *shapes[faces["photo"]].T)
        order = np.lexsort((-worth, faces["photo"]))
        faces, worth, left = faces[order], worth[order], left & ~wanted
        # A photo with no face goes down one level. Any other goes on while a smaller face could win or be a rival.
        wanted = left & (np.arange(len(SIZES)) == left.sum(1, keepdims=True) - 1)
        best = _firsts(faces)
        photo, size = faces["photo"][best], _sizes(faces[best])
        least = np.clip(worth[best], size * HOPELESS, size * RIVAL)
        wanted[photo] = left[photo] & (least[:, None] < SIZES / STEP)  # a level finds faces up to the next one's size
    return _chosen(faces, worth, len(shapes))


def every_face(mtcnn: Mtcnn, canvas: Canvas) -> Detections:
    """Over the whole pyramid."""
    levels = [
        (photo, size) for photo, shape in enumerate(canvas.shapes) for size in SIZES.tolist() if size <= min(shape)
    ]
    return distinct(mtcnn.search(canvas, levels)) if levels else np.empty(0, DETECTION)


def prominence(faces: Detections, height: ArrayLike, width: ArrayLike) -> NDArray[np.float64]:
    """Each face's size in pixels, marked down for being off centre or doubtful.

    Heads are often high in the frame, so a vertical offset costs less. Confidence counts by its log-odds:
    a face printed on a shirt can be large, central and 97% certain, where a real one is 99.9% certain.
    """
    x, y = ((faces["box"][:, :2] + faces["box"][:, 2:]) / (2 * np.transpose([width, height])) - 0.5).T
    centrality = np.exp(-((x / 0.25) ** 2) - (y / 0.5) ** 2)
    confidence = np.minimum(faces["confidence"].astype(float), SURE)
    certainty = np.log(confidence / (1 - confidence)) / math.log(SURE / (1 - SURE))
    result: NDArray[np.float64] = _sizes(faces) * centrality * certainty**2
    return result


def distinct(faces: Detections) -> Detections:
    """Of a photo's boxes that share more than 70% of the smaller one, keep the surest."""
    left, kept = faces[np.lexsort((-faces["confidence"], faces["photo"]))], [faces[:0]]
    while len(left):
        kept.append(left[first := _firsts(left)])
        boxes = np.stack([left["box"], kept[-1]["box"][np.cumsum(first) - 1]])
        low, high = boxes[..., :2], boxes[..., 2:] + 1
        shared = (high.min(0) - low.max(0)).clip(min=0).prod(1)
        left = left[~first & (shared <= 0.7 * (high - low).prod(2).min(0))]
    return np.concatenate(kept)


def _chosen(faces: Detections, worth: NDArray[np.float64], photos: int) -> list[MainFace | None]:
    """`faces` are in order of photo, the most prominent first."""
    best, sizes, rivals = _firsts(faces), _sizes(faces), np.zeros(photos)
    its_best = np.flatnonzero(best)[np.cumsum(best) - 1]
    counts = np.bincount(faces["photo"][sizes >= sizes[its_best] * RIVAL], minlength=photos).tolist()
    others = ~best & (faces["confidence"] >= REAL)
    np.maximum.at(rivals, faces["photo"][others], worth[others] / worth[its_best[others]].clip(min=1e-30))
    found = dict(zip(faces["photo"][best].tolist(), faces[best], strict=True))
    return [
        MainFace(found[photo], counts[photo], rival) if photo in found else None
        for photo, rival in enumerate(rivals.tolist())
    ]


def _firsts(faces: Detections) -> NDArray[np.bool_]:
    firsts: NDArray[np.bool_] = np.diff(faces["photo"], prepend=-1) != 0
    return firsts


def _sizes(faces: Detections) -> NDArray[np.float32]:
    sizes: NDArray[np.float32] = np.sqrt((faces["box"][:, 2:] - faces["box"][:, :2]).clip(min=1).prod(1))
    return sizes
