"""A fingerprint of a whole picture, which stays nearly the same when it is resized, saved again or made grey."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 32
_WAVES = np.cos(np.pi / SIDE * np.outer(np.arange(SIDE), np.arange(SIDE) + 0.5))


def picture_hash(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The signs of the cosine transform of a small grey copy, row by row, as 128 bytes."""
    small = Image.fromarray(pixels).convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.packbits(_WAVES @ np.asarray(small) @ _WAVES.T > 0)
