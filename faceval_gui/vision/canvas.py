"""Photos of mixed sizes on one device, from which many regions are resampled at once."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

WEIGHT_BITS = 22  # Pillow resizes in fixed point


def standardised(pixels: Tensor) -> Tensor:
    """[n, rows, columns, 3] floats in 0-255 to the networks' input, channels last. Works in place."""
    return pixels.sub_(127.5).mul_(1 / 128).permute(0, 3, 1, 2)


def cell_edges(start: Tensor, length: Tensor, cells: Tensor | int, which: Tensor) -> tuple[Tensor, Tensor]:
    """The first and one-past-last pixel of cells `which`, when `length` pixels are pooled into `cells`.

    These are the cells of torch's "area" interpolation, on which facenet-pytorch runs MTCNN.
    """
    return start + which * length // cells, start + ((which + 1) * length + cells - 1) // cells


class Canvas:
    """Holds each photo's summed-area table, so that any cell's mean costs four look-ups whatever its size."""

    def __init__(self, photos: Sequence[NDArray[np.uint8]], device: torch.device) -> None:
        self.device = device
        self.shapes = [(photo.shape[0], photo.shape[1]) for photo in photos]
        self.height, self.width = torch.tensor(self.shapes, device=device).T
        self._photos = [torch.from_numpy(photo).to(device) for photo in photos]
        lengths = [(height + 1) * (width + 1) for height, width in self.shapes]
        self._start = torch.tensor([0, *lengths[:-1]], device=device).cumsum(0)
        # Sums over more than 8 megapixels wrap around. The differences between them are still exact.
        self._sums = torch.zeros(sum(lengths), 3, dtype=torch.int32, device=device)
        for photo, table in zip(self._photos, self._sums.split(lengths), strict=True):
            inside = table.view(photo.shape[0] + 1, -1, 3)[1:, 1:]
            inside.copy_(photo).cumsum_(1).cumsum_(0)

    def means(self, photo: Tensor, rows: tuple[Tensor, Tensor], columns: tuple[Tensor, Tensor]) -> Tensor:
        """Mean colours [n, r, c, 3] of the cells whose edges are `rows` [n, r] and `columns` [n, c]."""
        start, stride = self._start[photo, None], self.width[photo, None] + 1
        top, bottom = ((start + edge * stride).int()[:, :, None] for edge in rows)
        left, right = (edge.int()[:, None, :] for edge in columns)

        def corner(index: Tensor) -> Tensor:
            return self._sums.index_select(0, index.flatten())

        sums = corner(bottom + right).sub_(corner(bottom + left)).sub_(corner(top + right)).add_(corner(top + left))
        area = (rows[1] - rows[0]).float()[:, :, None] * (right - left).float()
        return sums.view(*area.shape, 3).float().div_(area[..., None])

    def pooled(self, photo: Tensor, boxes: Tensor, size: int) -> Tensor:
        """Network input from integer `boxes` [n, 4], which lie inside their photos."""
        left, top, right, bottom = boxes[:, :, None].unbind(1)
        cells = torch.arange(size, device=self.device)
        rows, columns = cell_edges(top, bottom - top, size, cells), cell_edges(left, right - left, size, cells)
        return standardised(self.means(photo, rows, columns))

    def crops(self, photos: Sequence[int], boxes: NDArray[np.int64], size: int) -> Tensor:
        """Network input from `boxes`, resized to the same bytes as Pillow 13's bilinear filter gives.

        Pillow resizes one way, rounds, then resizes the other way. The order alone can move a score by 0.004.
        """
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        down_first = heights - size > np.maximum(0, 2 * (widths - size))
        first, second = np.where(down_first, (heights, widths), (widths, heights))
        regions = torch.zeros(len(boxes), first.max(), second.max(), 3, dtype=torch.uint8, device=self.device)
        for region, photo, (left, top, right, bottom), down in zip(regions, photos, boxes, down_first, strict=True):
            part = self._photos[photo][top:bottom, left:right].transpose(0, int(not down))
            region[: part.shape[0], : part.shape[1]] = part
        crops = _resized(_resized(regions, first, size).transpose(1, 2).contiguous(), second, size)
        turned = torch.from_numpy(np.flatnonzero(down_first)).to(self.device)
        crops[turned] = crops[turned].transpose(1, 2)
        return standardised(crops.float())


def _resized(regions: Tensor, lengths: NDArray[np.int64], size: int) -> Tensor:
    """Bytes [n, lines, ...], of which the first `lengths` lines count, to [n, size, ...]."""
    length = lengths[:, None, None]
    scale = length / size
    reach, centre = np.maximum(scale, 1), (np.arange(size)[:, None] + 0.5) * scale
    source = np.maximum(0, (centre - reach + 0.5).astype(int)) + np.arange(math.ceil(2 * reach.max()))
    weights = np.maximum(0, 1 - np.abs((source - centre + 0.5) * (1 / reach))) * (source < length)
    weights = (0.5 + weights / weights.sum(2, keepdims=True) * 2**WEIGHT_BITS).astype(np.int32)
    source = np.minimum(source, length - 1) + np.arange(len(regions))[:, None, None] * regions.shape[1]

    lines = regions.flatten(2).flatten(0, 1)
    sums = lines.new_full((len(regions) * size, lines.shape[1]), 2 ** (WEIGHT_BITS - 1), dtype=torch.int32)
    taps = (torch.from_numpy(array).flatten(0, 1).T.to(regions.device) for array in (source, weights))
    for line, weight in zip(*taps, strict=True):
        sums.addcmul_(lines.index_select(0, line).int(), weight[:, None])
    return sums.bitwise_right_shift_(WEIGHT_BITS).byte().view(len(regions), size, *regions.shape[2:])
