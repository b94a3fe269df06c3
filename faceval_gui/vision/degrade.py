"""Worse copies of a face's crop: to train on, to test scorers with, and to stand in for non-faces."""

import io
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from faceval_gui.core.pipeline import Pipeline

Pixels = NDArray[np.uint8]
Change = Callable[[Pixels, float, np.random.Generator], Pixels]
"""Takes a square crop and a strength from 0 to 1."""

SIDE = Pipeline.crop_px


def square(part: Pixels) -> Pixels:
    return np.array(Image.fromarray(part).resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def blur(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    return np.array(Image.fromarray(crop).filter(ImageFilter.GaussianBlur(8 * strength)))


def occlusion(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    """A patch over up to half of the crop."""
    side, covered = round(SIDE * (strength / 2) ** 0.5), crop.copy()
    left, top = random.integers(SIDE // 8, SIDE - SIDE // 8 - side + 1, 2)
    covered[top : top + side, left : left + side] = random.integers(0, 256, 3)
    return covered


def bad_light(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    return _bytes(crop * 0.06**strength + random.normal(0, 3 * strength, crop.shape))


def _poor_camera(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    side = round(SIDE * 0.15**strength)
    Image.fromarray(crop).resize((side, side)).save(file := io.BytesIO(), "JPEG", quality=round(90 - 60 * strength))
    return square(np.array(Image.open(file)))


def _shuffled(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    tiles = crop.reshape(5, SIDE // 5, 5, SIDE // 5, 3).swapaxes(1, 2).reshape(25, SIDE // 5, SIDE // 5, 3)
    return random.permutation(tiles).reshape(5, 5, SIDE // 5, SIDE // 5, 3).swapaxes(1, 2).reshape(crop.shape)


def _corner(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    return square(np.ascontiguousarray(np.rot90(crop, int(random.integers(4)))[: SIDE // 4, : SIDE // 4]))


def _smear(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    return blur(crop, 2, random)


def _static(crop: Pixels, strength: float, random: np.random.Generator) -> Pixels:
    return _bytes(crop * 0.2 + random.uniform(0, 200, crop.shape))


def _bytes(values: NDArray[np.float64]) -> Pixels:
    return values.round().clip(0, 255).astype(np.uint8)


TRAINING: tuple[Change, ...] = (blur, occlusion, _poor_camera)  # bad light is left out, so that it tests the heads
RESPONSES: dict[str, Change] = {"blur": blur, "occlusion": occlusion, "bad_light": bad_light}
NON_FACES: dict[str, Change] = {"shuffled": _shuffled, "background": _corner, "smeared": _smear, "static": _static}
