"""Cuts faces out, and resizes a batch of them for the network."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from faceval_gui.core.pipeline import Pipeline
from faceval_gui.vision.canvas import Pixels, standardised

WEIGHT_BITS = 22  # Pillow resizes in fixed point


def regions(boxes: NDArray[np.floating[Any]], shapes: ArrayLike) -> list[tuple[slice, slice]]:
    """Each box, grown so that the margin has its stated width in the finished crop, and clipped to its photo.

    A photo that already is such a crop is taken whole.
    """
    low, high, limits = boxes[:, :2], boxes[:, 2:], np.reshape(shapes, (-1, 2))[:, ::-1]
    margin = (high - low) * Pipeline.crop_margin_px / (Pipeline.crop_px - Pipeline.crop_margin_px) / 2
    low, high = np.clip([low - margin, high + margin], 0, limits).astype(int)
    is_a_crop = ((limits == Pipeline.crop_px) & (high - low > 0.8 * Pipeline.crop_px)).all(1)
    low[is_a_crop], high[is_a_crop] = 0, Pipeline.crop_px
    return [np.s_[top:bottom, left:right] for left, top, right, bottom in np.hstack([low, high]).tolist()]


def cut(pixels: NDArray[np.uint8], box: NDArray[np.floating[Any]]) -> NDArray[np.uint8]:
    return pixels[regions(box[None], pixels.shape[:2])[0]].copy()


def crops(parts: Sequence[Pixels], device: torch.device, size: int = Pipeline.crop_px) -> Tensor:
    """Network input, with the same bytes as Pillow 13's bilinear filter gives.

    Pillow resizes one way, rounds, then resizes the other way. The order alone can move a score by 0.004.
    """
    heights, widths = np.array([part.shape[:2] for part in parts]).T
    down_first = heights - size > np.maximum(0, 2 * (widths - size))
    first, second = np.where(down_first, (heights, widths), (widths, heights))
    where = device if any(isinstance(part, Tensor) for part in parts) else "cpu"  # so that they cross over only once
    padded = torch.zeros(len(parts), first.max(), second.max(), 3, dtype=torch.uint8, device=where)
    for region, part, down in zip(padded, parts, down_first.tolist(), strict=True):
        lines = torch.as_tensor(part).transpose(0, int(not down))
        region[: lines.shape[0], : lines.shape[1]].copy_(lines)
    result = _resized(_resized(padded.to(device), first, size).transpose(1, 2).contiguous(), second, size)
    turned = torch.from_numpy(np.flatnonzero(down_first)).to(device)
    result[turned] = result[turned].transpose(1, 2)
    return standardised(result.float())


def looks(crops: Tensor) -> tuple[Tensor, Tensor]:
    """The sharpness and the brightness of each crop's face, by its green channel."""
    rim = crops.shape[2] // 5
    face = crops[:, 1, rim:-rim, rim:-rim].contiguous()
    edges = face[:, :-2, 1:-1] + face[:, 2:, 1:-1] + face[:, 1:-1, :-2] + face[:, 1:-1, 2:] - 4 * face[:, 1:-1, 1:-1]
    return edges.std((1, 2)) / (face.std((1, 2)) + 0.01), (face.mean((1, 2)) + 1) / 2


def _resized(padded: Tensor, lengths: NDArray[np.int64], size: int) -> Tensor:
    """Bytes [n, lines, ...], of which the first `lengths` lines count, to [n, size, ...]."""
    length = lengths[:, None, None]
    scale = length / size
    reach, centre = np.maximum(scale, 1), (np.arange(size)[:, None] + 0.5) * scale
    source = np.maximum(0, (centre - reach + 0.5).astype(int)) + np.arange(math.ceil(2 * reach.max()))
    weights = np.maximum(0, 1 - np.abs((source - centre + 0.5) * (1 / reach))) * (source < length)
    weights = (0.5 + weights / weights.sum(2, keepdims=True) * 2**WEIGHT_BITS).astype(np.int32)
    source = np.minimum(source, length - 1) + np.arange(len(padded))[:, None, None] * padded.shape[1]

    lines = padded.flatten(2).flatten(0, 1)
    sums = lines.new_full((len(padded) * size, lines.shape[1]), 2 ** (WEIGHT_BITS - 1), dtype=torch.int32)
    taps = (torch.from_numpy(array).flatten(0, 1).T.to(padded.device) for array in (source, weights))
    for line, weight in zip(*taps, strict=True):
        sums.addcmul_(lines.index_select(0, line).int(), weight[:, None])
    return sums.bitwise_right_shift_(WEIGHT_BITS).byte().view(len(padded), size, *padded.shape[2:])
