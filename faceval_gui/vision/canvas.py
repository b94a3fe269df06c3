"""Photos of mixed sizes on one device, from which many regions are resampled at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Pixels = NDArray[np.uint8] | Tensor
"""[rows, columns, 3], in main memory or on a device."""

Stacks = list[tuple[list[int], Tensor]]
"""For each size of photo: their places in a batch, and their pixels [n, rows, columns, 3]."""


def stacked(photos: Sequence[Pixels], device: torch.device) -> Stacks:
    alike: defaultdict[object, list[int]] = defaultdict(list)
    for place, photo in enumerate(photos):
        alike[tuple(photo.shape), isinstance(photo, Tensor)].append(place)
    return [
        (places, torch.stack([torch.as_tensor(photos[place]) for place in places]).to(device))
        for places in alike.values()
    ]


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

    def __init__(self, photos: Sequence[Pixels], device: torch.device) -> None:
        self.device, self.stacks = device, stacked(photos, device)
        self.shapes = [(photo.shape[0], photo.shape[1]) for photo in photos]
        order = [place for places, _ in self.stacks for place in places]
        lengths = (np.array(self.shapes) + 1).prod(1)[order]
        starts = (np.cumsum(lengths) - lengths)[np.argsort(order)]
        self.height, self.width, self._start = torch.from_numpy(np.vstack([np.transpose(self.shapes), starts])).to(
            device
        )
        # Sums over more than 8 megapixels wrap around. The differences between them are still exact.
        self._sums = torch.zeros(int(lengths.sum()), 3, dtype=torch.int32, device=device)
        for places, pixels in self.stacks:
            count, rows, columns, _ = pixels.shape
            tables = self._sums.narrow(0, int(starts[places[0]]), count * (rows + 1) * (columns + 1))
            tables.view(count, rows + 1, -1, 3)[:, 1:, 1:].copy_(pixels).cumsum_(2).cumsum_(1)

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
