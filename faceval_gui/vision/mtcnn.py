"""MTCNN's three networks, run over chosen pyramid levels of many photos at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import facenet_pytorch
import numpy as np
import torch
from facenet_pytorch import ONet, PNet, RNet
from numpy.typing import NDArray
from torch import Tensor, nn
from torchvision.ops import nms

from faceval_gui.core.errors import FaceValError
from faceval_gui.vision.canvas import Canvas, cell_edges, standardised
from faceval_gui.vision.devices import room_of
from faceval_gui.vision.tensor_files import load_tensors

WINDOW = 12  # the first network looks at 12 x 12 cells, every 2 cells
PASS_MARKS = (0.6, 0.7, 0.7)
TILE = 256  # a level is scanned in tiles, so that memory does not grow with the photo

DETECTION = np.dtype([("photo", "i8"), ("box", "f4", 4), ("landmarks", "f4", (5, 2)), ("confidence", "f4")])

Level = tuple[int, float]
"""A photo's place on the canvas, and the size in pixels of the faces to look for."""


class Mtcnn:
    """What is found in a photo never depends on the photos beside it.

    Overlapping boxes are dropped after each network has corrected them, not before as in facenet-pytorch. They have
    by then drawn together on each face, so far fewer go on to the next, costlier network.
    """

    def __init__(self, device: torch.device) -> None:
        self._propose, self._refine, self._output = (
            _pretrained(kind).to(device, memory_format=torch.channels_last) for kind in (PNet, RNet, ONet)
        )

    def search(self, canvas: Canvas, levels: Sequence[Level]) -> NDArray[np.void]:
        """`DETECTION` records. One face may be found several times."""
        photo, boxes = self._candidates(canvas, levels)

        photo, boxes, (shift, chance) = _classified(self._refine, 24, canvas, photo, boxes)
        boxes = _squared(_shifted(boxes, shift, 1))
        keep = _suppressed(boxes, chance[:, 1], photo, 0.7, PASS_MARKS[1])
        return self._described(canvas, photo[keep], boxes[keep])

    def near(self, canvas: Canvas, box: Tensor) -> NDArray[np.void]:
        """The face that was just now in `box` of the first photo, if it is still there."""
        photo = torch.zeros(1, dtype=torch.long, device=canvas.device)
        return self._described(canvas, photo, _squared(box[None].to(canvas.device)))

    def _described(self, canvas: Canvas, photo: Tensor, boxes: Tensor) -> NDArray[np.void]:
        photo, boxes, (shift, marks, chance) = _classified(self._output, 48, canvas, photo, boxes)
        sides = boxes[:, None, 2:] - boxes[:, None, :2] + 1
        marks = (marks.view(-1, 2, 5).mT * sides + boxes[:, None, :2] - 1).flatten(1)
        values = torch.cat([photo[:, None].float(), chance[:, 1:], _shifted(boxes, shift, 1), marks], 1).cpu().numpy()
        found = np.empty(len(photo), DETECTION)
        found["photo"], found["confidence"] = values[:, :2].T
        found["box"], found["landmarks"] = values[:, 2:6], values[:, 6:].reshape(-1, 5, 2)
        return found[found["confidence"] > PASS_MARKS[2]]

    def _candidates(self, canvas: Canvas, levels: Sequence[Level]) -> tuple[Tensor, Tensor]:
        scanned = [self._scan(canvas, tiles, shape) for shape, tiles in _tiles(canvas, levels)]
        level, cells, chance, shift = (torch.cat(parts) for parts in zip(*scanned, strict=True))
        about = torch.from_numpy(np.array([(photo, WINDOW / face) for photo, face in levels], np.float32))
        about = about.to(canvas.device)[level]
        photo, scale = about[:, 0].long(), about[:, 1:]
        boxes = (torch.cat([cells + 1, cells + WINDOW], 1) / scale).floor_()
        keep = _suppressed(boxes, chance, level, 0.5)
        photo, boxes, chance = photo[keep], _squared(_shifted(boxes[keep], shift[keep], 0)), chance[keep]
        keep = _suppressed(boxes, chance, photo, 0.7)
        return photo[keep], boxes[keep]

    def _scan(self, canvas: Canvas, tiles: list[tuple[int, ...]], shape: tuple[int, int]) -> tuple[Tensor, ...]:
        """The level, corner cell (x, y), chance and box correction of each window that may hold a face."""
        level, photo, rows, columns, top, left = torch.from_numpy(np.array(tiles)).to(canvas.device).T

        def edges(first: Tensor, cells: Tensor, pixels: Tensor, count: int) -> tuple[Tensor, Tensor]:
            # Past the end of its level, a tile repeats the last cell.
            which = (first[:, None] + torch.arange(count, device=canvas.device)).minimum(cells[:, None] - 1)
            return cell_edges(torch.zeros_like(which), pixels[photo, None], cells[:, None], which)

        means = canvas.means(
            photo, edges(top, rows, canvas.height, shape[0]), edges(left, columns, canvas.width, shape[1])
        )
        shift, chance = self._propose(standardised(means))
        tile, y, x = (chance[:, 1] >= PASS_MARKS[0]).nonzero().T
        cells = torch.stack([left[tile] + 2 * x, top[tile] + 2 * y], 1)
        inside = (cells + WINDOW <= torch.stack([columns[tile], rows[tile]], 1) + 1).all(1).nonzero()[:, 0]
        tile, y, x = tile[inside], y[inside], x[inside]
        return level[tile], cells[inside], chance[tile, 1, y, x], shift[tile, :, y, x]


def _pretrained(kind: PNet | RNet | ONet) -> PNet | RNet | ONet:
    """Build one network with the weights that facenet-pytorch ships, which its own loader fails on from torch 2.16."""
    network = kind(pretrained=False)
    path = Path(facenet_pytorch.__file__).parent / "data" / f"{kind.__name__.lower()}.pt"
    try:
        network.load_state_dict(load_tensors(path))
    except Exception as error:
        raise FaceValError(
            f"The face detector's file {path} is missing or damaged. Install facenet-pytorch 2.5.3 again."
        ) from error
    return network.eval()


def _tiles(canvas: Canvas, levels: Sequence[Level]) -> Iterator[tuple[tuple[int, int], list[tuple[int, ...]]]]:
    """Batches of tiles with one shape. Shapes are rounded up, so that photos of different sizes share them."""
    by_shape: defaultdict[tuple[int, int], list[tuple[int, ...]]] = defaultdict(list)
    step, room = TILE - WINDOW + 2, room_of(canvas.device)
    for level, (photo, face) in enumerate(levels):
        rows, columns = (int(side * WINDOW / face + 1) for side in canvas.shapes[photo])
        for top in range(0, rows - WINDOW + 2, step):
            for left in range(0, columns - WINDOW + 2, step):
                height, width = min(rows - top, TILE), min(columns - left, TILE)
                shape = height + -height % room.tile_step, width + -width % room.tile_step
                by_shape[shape].append((level, photo, rows, columns, top, left))
    for shape, tiles in by_shape.items():
        count = room.cells // (shape[0] * shape[1])
        for first in range(0, len(tiles), count):
            yield shape, tiles[first : first + count]


def _classified(
    network: nn.Module, size: int, canvas: Canvas, photo: Tensor, boxes: Tensor
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """The boxes that overlap their photo, and `network`'s outputs for them."""
    whole = boxes.long()  # MTCNN counts pixels from 1, and includes a box's last one
    limits = torch.stack([canvas.width[photo], canvas.height[photo]], 1)
    clipped = torch.cat([(whole[:, :2] - 1).clamp(min=0), whole[:, 2:].minimum(limits)], 1)
    overlaps = (clipped[:, 2:] > clipped[:, :2]).all(1).nonzero()[:, 0]
    photo, boxes, clipped = photo[overlaps], boxes[overlaps], clipped[overlaps]
    if not len(photo):  # these networks cannot reshape an empty batch
        return photo, boxes, [output[:0] for output in network(boxes.new_zeros(1, 3, size, size))]
    count = room_of(canvas.device).cells // size**2
    outputs = [
        network(canvas.pooled(some, their, size))
        for some, their in zip(photo.split(count), clipped.split(count), strict=True)
    ]
    return photo, boxes, [torch.cat(parts) for parts in zip(*outputs, strict=True)]


def _suppressed(boxes: Tensor, chance: Tensor, group: Tensor, overlap: float, pass_mark: float = 0) -> Tensor:
    """The boxes above `pass_mark` that no likelier one of their group overlaps by more than `overlap`."""
    passed = (chance > pass_mark).nonzero()[:, 0]
    if not len(passed):
        return passed
    # Groups are moved apart along x. Whole numbers keep that exact in float32, wherever a photo is in its batch.
    kept = []
    for some in _whole_groups(passed, group, room_of(boxes.device).boxes):
        whole, own = boxes[some].round(), group[some, None]
        whole[:, ::2] += (own - own.min()) * (whole.max() - whole.min() + 1)
        kept.append(some[nms(whole, chance[some], overlap)])
    return torch.cat(kept)


def _whole_groups(rows: Tensor, group: Tensor, most: int) -> Sequence[Tensor]:
    """`rows` in parts of about `most`, with no group split."""
    if len(rows) <= most:
        return [rows]
    numbers, order = group[rows].sort(stable=True)
    starts = np.unique(numbers.cpu().numpy(), return_index=True)[1]
    cuts = starts[np.unique(starts // most, return_index=True)[1]]
    return list(rows[order].split_with_sizes(np.diff(cuts, append=len(rows)).tolist()))


def _shifted(boxes: Tensor, shift: Tensor, extra: int) -> Tensor:
    return boxes + shift * (boxes[:, 2:] - boxes[:, :2] + extra).repeat(1, 2)


def _squared(boxes: Tensor) -> Tensor:
    centre = (boxes[:, :2] + boxes[:, 2:]) / 2
    half = (boxes[:, 2:] - boxes[:, :2]).amax(1, keepdim=True) / 2
    return torch.cat([centre - half, centre + half], 1)
