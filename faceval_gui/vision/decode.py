"""A photo file's bytes to upright RGB pixels, at no more resolution than is needed."""

import io
import math
import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from faceval_gui.core.face import Failure

MOST_PIXELS = 120_000_000
PREVIEW_PIXELS = 160_000  # a first look keeps at least this many
FINEST_PIXELS = 16_800_000  # and the closest look at most this many

# Named, so that Pillow never hands a file to an outside program, as it does with EPS.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "PPM", "GIF", "AVIF", "HEIF")

pillow_heif.register_heif_opener()
# Pillow's warning starts below MOST_PIXELS, which is checked before any pixel is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", "(Possibly c|C)orrupt EXIF", UserWarning)  # the photo is read without it


@dataclass(frozen=True)
class View:
    """A photo shrunk by `reduction`, a power of two. `finest` is the least reduction on offer."""

    pixels: NDArray[np.uint8]
    reduction: int = 1
    finest: int = 1


def decode(data: bytes, reduction: int | None = None) -> View | Failure:
    """Decode at `reduction`, or at the size for a first look."""
    too_large = Failure(f"larger than the limit of {MOST_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            area = image.width * image.height
            if area > MOST_PIXELS:
                return too_large
            finest = 2 ** max(0, math.ceil(math.log(area / FINEST_PIXELS, 4)))
            reduction = max(finest, reduction or _first_look(area))
            return View(_pixels(image, reduction), reduction, finest)
    except Image.DecompressionBombError:
        return too_large
    except UnidentifiedImageError:
        return Failure("not a photo in a known format" if data else "empty file")
    except Exception:  # Pillow's decoders raise many kinds of error on damaged files.
        return Failure("damaged or incomplete photo")


def plain_jpeg_shape(data: bytes) -> tuple[int, int] | None:
    """Rows and columns, if any decoder will do: it is whole, upright, in JFIF's colours, and needs no shrinking."""
    with suppress(Exception), Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
        is_plain = image.mode in ("RGB", "L") and image.info.get("adobe_transform") != 0 and data.endswith(b"\xff\xd9")
        may_turn = "exif" in image.info or "xmp" in image.info
        is_upright = not may_turn or image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        if is_plain and is_upright and _first_look(image.width * image.height) == 1:
            return image.height, image.width
    return None


def reduced(pixels: NDArray[np.uint8]) -> View:
    """A frame, at the size for a first look."""
    reduction = _first_look(pixels.shape[0] * pixels.shape[1])
    return View(np.array(Image.fromarray(pixels).reduce(reduction)) if reduction > 1 else pixels, reduction)


def _first_look(area: int) -> int:
    return int(2 ** max(0, math.floor(math.log(area / PREVIEW_PIXELS, 4))))


def _pixels(image: Image.Image, reduction: int) -> NDArray[np.uint8]:
    width = image.width
    # A JPEG decoder can skip detail, down to an eighth. Other formats ignore this.
    drafted = image.draft("RGB", (max(1, width // reduction), max(1, image.height // reduction)))
    remaining = reduction // round(width / drafted[1][2]) if drafted else reduction
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode[0] in "IF":  # deep grey, which `convert` would clip. The brightest pixel says how many bits are used.
        grey = np.asarray(image).clip(min=0)
        image = Image.fromarray((grey * (255.999 / 2 ** math.ceil(math.log2(max(grey.max(), 1))))).astype(np.uint8))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.array(image.reduce(remaining) if remaining > 1 else image)
