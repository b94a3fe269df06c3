"""Finds each photo's main face, looking at large faces first and at small ones only while they could matter."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.mtcnn import DETECTION, Mtcnn

STEP = 0.709  # between the face sizes of one pyramid level and the next
FIRST_LOOK = 1 / 5  # of the photo's shorter side
RIVAL = 1 / 2  # another face counts if it is this large beside the main one
HOPELESS = 1 / 4  # and is not looked for below this, beside the best one so far
SURE = 0.999
REAL = 0.99  # a face printed on a shirt stays below this


@dataclass(frozen=True)
class MainFace:
    detection: np.void
    faces: int
    rival: float = 0  # the next real face's prominence, as a share of this one's


def main_faces(mtcnn: Mtcnn, canvas: Canvas, progress: Progress) -> list[MainFace | None]:
    searches = [_Search(*shape) for shape in canvas.shapes]
    while levels := [(photo, size) for photo, search in enumerate(searches) for size in search.next_sizes()]:
        progress.check()
        found = mtcnn.search(canvas, levels)
        for photo in np.unique(found["photo"]):
            searches[photo].add(found[found["photo"] == photo])
    return [search.main_face() for search in searches]


def prominence(faces: NDArray[np.void], height: int, width: int) -> NDArray[np.float64]:
    """Each face's size in pixels, marked down for being off centre or doubtful.

    Heads are often high in the frame, so a vertical offset costs less. Confidence counts by its log-odds:
    a face printed on a shirt can be large, central and 97% certain, where a real one is 99.9% certain.
    """
    x, y = ((faces["box"][:, :2] + faces["box"][:, 2:]) / (2 * width, 2 * height) - 0.5).T
    centrality = np.exp(-((x / 0.25) ** 2) - (y / 0.5) ** 2)
    confidence = np.minimum(faces["confidence"].astype(float), SURE)
    certainty = np.log(confidence / (1 - confidence)) / math.log(SURE / (1 - SURE))
    result: NDArray[np.float64] = _sizes(faces) * centrality * certainty**2
    return result


@dataclass
class _Search:
    height: int
    width: int
    faces: NDArray[np.void] = field(default_factory=lambda: np.empty(0, DETECTION))  # most prominent first
    searched_to: float = math.inf

    def next_sizes(self) -> list[float]:
        """The face sizes to look for next; none once no smaller face could win or count as a rival."""
        shorter = min(self.height, self.width)
        levels = math.floor(math.log(Pipeline.least_face_px / shorter, STEP)) + 1
        left = [size for k in range(levels) if (size := Pipeline.least_face_px / STEP**k) < self.searched_to]
        if len(self.faces):
            size, best = _sizes(self.faces)[0], prominence(self.faces[:1], self.height, self.width)[0]
            # A level finds faces from its own size up to the next level's.
            sizes = [level for level in left if level / STEP > np.clip(best, size * HOPELESS, size * RIVAL)]
        elif self.searched_to == math.inf:
            sizes = [level for level in left if level >= shorter * FIRST_LOOK] or left
        else:
            sizes = left[-1:]
        self.searched_to = min(sizes, default=self.searched_to)
        return sizes

    def add(self, found: NDArray[np.void]) -> None:
        faces = _distinct(np.concatenate([self.faces, found]))
        self.faces = faces[np.argsort(-prominence(faces, self.height, self.width), kind="stable")]

    def main_face(self) -> MainFace | None:
        if not len(self.faces):
            return None
        sizes = _sizes(self.faces)
        rival, others = 0.0, self.faces[1:][self.faces["confidence"][1:] >= REAL]
        if len(others):
            best, second = prominence(np.append(self.faces[:1], others[:1]), self.height, self.width)
            rival = float(second / (best or 1))
        return MainFace(self.faces[0], int((sizes >= sizes[0] * RIVAL).sum()), rival)


def _sizes(faces: NDArray[np.void]) -> NDArray[np.float32]:
    sizes: NDArray[np.float32] = np.sqrt((faces["box"][:, 2:] - faces["box"][:, :2]).clip(min=1).prod(1))
    return sizes


def _distinct(faces: NDArray[np.void]) -> NDArray[np.void]:
    """Of boxes that share more than 70% of the smaller one, keep the surest."""
    faces = faces[np.argsort(-faces["confidence"], kind="stable")]
    low, high = faces["box"][:, :2], faces["box"][:, 2:] + 1
    shared = (np.minimum(high[:, None], high) - np.maximum(low[:, None], low)).clip(min=0).prod(2)
    area = (high - low).prod(1)
    covers = np.triu(shared > 0.7 * np.minimum(area[:, None], area), 1)
    keep = np.ones(len(faces), bool)
    for index, covered in enumerate(covers):
        if keep[index]:
            keep &= ~covered
    return faces[keep]
