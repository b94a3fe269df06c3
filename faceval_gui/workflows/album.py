"""The photos behind a system's embeddings, for looking at. They are only ever read."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import read_photo
from faceval_gui.stats.comparisons import Floats

FACE_MARGIN = 0.2  # of the box, on each side
PHOTOS_TRIED = 20


@dataclass(frozen=True)
class Photo:
    pixels: NDArray[np.uint8]
    box: Floats | None  # left, top, right and bottom of the face that was used


@dataclass(frozen=True)
class Album:
    faces: Embeddings
    root: Path

    @property
    def is_there(self) -> bool:
        """Whether the folder has any of a spread of the photos."""
        spread = self.faces.names[:: 1 + len(self.faces) // PHOTOS_TRIED].tolist()
        return any(os.path.isfile(self.root / path) for path in spread)  # noqa: PTH113 (is_file can raise)

    def check(self) -> None:
        if not self.is_there:
            raise FaceValError(
                f"The photos are not in {self.root}. Choose the folder that holds {self.faces.names[0]}."
            )

    def photo(self, name: str, reduction: int | None = None) -> Photo | Failure:
        from faceval_gui.vision.decode import decode

        content = read_photo(self.root / name)
        view = content if isinstance(content, Failure) else decode(content, reduction)
        if isinstance(view, Failure):
            return view
        box = self._boxes.get(name)
        return Photo(view.pixels, None if box is None else box / view.reduction)

    def near(self, name: str, side: int) -> Photo | Failure:
        """Decoded only finely enough for the face to be `side` pixels wide."""
        box = self._boxes.get(name)
        width = 0 if box is None else float(box[2] - box[0])
        return self.photo(name, 2 ** max(0, int(np.log2(width / side))) if width > 0 else None)

    def face(self, name: str, side: int) -> Photo | Failure:
        """Just the face, or the whole photo if it is not known where that is."""
        photo = self.near(name, side)
        if isinstance(photo, Failure) or photo.box is None:
            return photo
        low, high = photo.box.reshape(2, 2)
        reach = (high - low).max() * (0.5 + FACE_MARGIN)
        corners = np.clip((low + high) / 2 + [[-reach], [reach]], 0, photo.pixels.shape[1::-1]).astype(int)
        (left, top), (right, bottom) = corners
        part = photo.pixels[top:bottom, left:right]
        return Photo(part.copy(), None) if part.size else Failure("not the photo that was measured")

    @cached_property
    def _boxes(self) -> dict[str, NDArray[np.float32]]:
        boxes = self.faces.details.get("box")
        return {} if boxes is None else dict(zip(self.faces.names.tolist(), np.nan_to_num(boxes), strict=True))
