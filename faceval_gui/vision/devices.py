"""The devices that can do the work, how much of it each takes at once, and how threads share one."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import torch

from faceval_gui.core.errors import FaceValError


@dataclass(frozen=True)
class Room:
    """The most of each thing in one step."""

    photos: int
    pixels: int
    cells: int  # of input to one of the detector's networks
    boxes: int  # that suppress each other, at a cost that grows with their square
    tile_step: int  # tiles are rounded up to this, so that photos of different sizes share steps
    reduced: bool = False  # whether the embedding network runs in float16
    decodes: bool = False  # JPEGs


# A processor is fastest on what stays in its cache, and a GPU on few large steps. These keep to about 2.5 GB.
CPU = Room(photos=32, pixels=32_000_000, cells=200_000, boxes=1_000, tile_step=8)
MPS = Room(photos=128, pixels=16_000_000, cells=2_000_000, boxes=4_000, tile_step=32)
CUDA = Room(photos=512, pixels=32_000_000, cells=4_000_000, boxes=16_000, tile_step=32, reduced=True, decodes=True)


def room_of(device: torch.device) -> Room:
    return {"cpu": CPU, "mps": MPS}.get(device.type, CUDA)


CPU_DEVICE = torch.device("cpu")


class NoSuchDevice(FaceValError):
    """The user named a device that this machine lacks."""


def named_device(name: str) -> torch.device:
    """`auto` is CUDA, else Apple's GPU, else the CPU. Whether it works is for `self_check` to find out."""
    if name.lower() == "cpu":  # which must work even where asking about a GPU does not
        return CPU_DEVICE
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(name.lower(), name.lower())
    if chosen not in present:
        raise NoSuchDevice(f"This machine has no device '{name}'. Choose from: auto, {', '.join(present)}.")
    return torch.device(chosen)


_locks: dict[torch.device, threading.RLock] = {}


def device_lock(device: torch.device) -> AbstractContextManager[object]:
    """Return the process's one lock for a GPU, which a thread holds for all that it does there. The CPU has none.

    Two threads on Apple's GPU can kill the process, and nvJPEG can overwrite memory that another thread still uses.
    """
    if device.type == "cpu":
        return nullcontext()
    return _locks.setdefault(torch.device(device.type, device.index or 0), threading.RLock())


class NoRoom(FaceValError):
    pass


@contextmanager
def enough_memory(device: torch.device) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        # CUDA raises torch.OutOfMemoryError; Apple's backend raises a plain RuntimeError with these words.
        if "out of memory" not in str(error):
            raise
        raise NoRoom(
            f"The device {device} has too little free memory. Close other programs that use it, or use the device cpu."
        ) from error
