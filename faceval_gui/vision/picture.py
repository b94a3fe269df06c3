"""A fingerprint of a whole picture, which stays nearly the same when it is resized, saved again or made grey."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from faceval_gui.vision.canvas import Stacks, stacked

SIDE = 32
# Height plus width. CUDA's filter keeps its weights in 48 kB of shared memory, which they outgrow at about 5,800.
MOST_SIDES_ON_GPU_PX = 4096
_WAVES = np.cos(np.pi / SIDE * np.outer(np.arange(SIDE), np.arange(SIDE) + 0.5))


def picture_hash(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(picture_hashes(stacked([pixels], torch.device("cpu")))[0])


def picture_hashes(stacks: Stacks) -> NDArray[np.uint8]:
    """For each photo, the signs of the cosine transform of a small grey copy, row by row, as 128 bytes."""
    small = []
    for _, pixels in stacks:
        red, green, blue = pixels[:, None].unbind(-1)
        grey = (red * 0.299).add_(green, alpha=0.587).add_(blue, alpha=0.114)
        if grey.is_mps or sum(grey.shape[2:]) > MOST_SIDES_ON_GPU_PX:  # not every torch has this filter for Apple's GPU
            grey = grey.cpu()
        small.append(interpolate(grey, (SIDE, SIDE), mode="bilinear", antialias=True)[:, 0].to(pixels.device))
    in_order = torch.cat(small).cpu().numpy()[np.argsort([place for places, _ in stacks for place in places])]
    return np.packbits((_WAVES @ in_order.round() @ _WAVES.T > 0).reshape(len(in_order), -1), axis=1)
