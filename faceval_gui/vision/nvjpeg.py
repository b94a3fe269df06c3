"""Decodes everyday JPEGs on an NVIDIA GPU, many at once."""

import warnings
from collections.abc import Sequence

import torch
import torchvision
from torch import Tensor

warnings.filterwarnings("ignore", "The image decoding and encoding capabilities of TorchVision")


def decoded(files: Sequence[bytes], device: torch.device) -> list[Tensor] | None:
    """Each one's [rows, columns, 3] bytes. None if any is refused, or this torchvision was built without nvJPEG."""
    contents = [torch.frombuffer(bytearray(data), dtype=torch.uint8) for data in files]
    # The decoder has its own stream, and does not wait for work that still reads the memory that it is given.
    _wait(device)
    try:
        photos = torchvision.io.decode_jpeg(contents, torchvision.io.ImageReadMode.RGB, device)
    except (RuntimeError, AttributeError):
        return None
    _wait(device)
    return [photo.permute(1, 2, 0) for photo in photos]


def _wait(device: torch.device) -> None:
    torch.cuda.synchronize(device)
