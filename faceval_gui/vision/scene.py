"""A whole photo, upright and no larger than is needed, and how its pixels map to those on which it was marked."""

import io
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from faceval_gui.core.face import Failure
from faceval_gui.stats.comparisons import Floats
from faceval_gui.vision.decode import FORMATS, decode

MOST_PIXELS = 4_200_000

# For each EXIF orientation that swaps the sides: upright x and y to stored ones, all as shares of the side.
TURNS = {
    5: [[0, 1, 0], [1, 0, 0]],
    6: [[0, 1, 0], [-1, 0, 1]],
    7: [[0, -1, 1], [-1, 0, 1]],
    8: [[0, -1, 1], [1, 0, 0]],
}


@dataclass(frozen=True, eq=False)
class Scene:
    pixels: NDArray[np.uint8]
    to_marked: Floats  # an affine map [3, 3]
    reduction: int

    def marked_points(self, points: Floats) -> Floats:
        return points @ self.to_marked[:2, :2].T + self.to_marked[:2, 2]


def open_scene(data: bytes, marked_size: tuple[float, float]) -> Scene | Failure:
    """Boxes belong to the upright photo, unless `marked_size` is that of the photo as stored, or resized."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            size = image.size
            reduction = 2 ** max(0, math.ceil(math.log(size[0] * size[1] / MOST_PIXELS, 4)))
            if isinstance(view := decode(data, reduction), Failure):
                return view
            # Asking a PNG for its EXIF decodes it all again, so that is left until the sides seem swapped.
            swapped = min(marked_size) > 0 and _same_shape(marked_size, (view.pixels.shape[0], view.pixels.shape[1]))
            turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1)) if swapped else None
    except Exception:  # Pillow raises many kinds of error, and `decode` has words for them.
        return failure if isinstance(failure := decode(data), Failure) else Failure("damaged or incomplete photo")
    shape = view.pixels.shape[1::-1]
    # Some formats report their size already turned, so the pixels say which way it is.
    upright = size if (size[0] > size[1]) == (shape[0] > shape[1]) else size[::-1]
    marked = marked_size if all(0 < side < math.inf for side in marked_size) else upright
    shares = np.diag([view.reduction / upright[0], view.reduction / upright[1], 1])
    if not _same_shape(marked, upright):
        if not turn:
            return Failure("is {} x {} pixels, but was marked at {:g} x {:g}".format(*upright, *marked))
        shares = np.array([*turn, [0, 0, 1]]) @ shares
    return Scene(view.pixels, np.diag([*marked, 1]) @ shares, view.reduction)


def _same_shape(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return math.isclose(one[0] / one[1], other[0] / other[1], rel_tol=0.02)
