"""Puts work on a GPU only once that GPU has given the CPU's result for a small built-in input.

torch lists a card that its build has no kernels for, and an Apple GPU that cannot allocate. A faulty driver gives
wrong numbers with no error at all, and a threshold calibrated on those would mean nothing.
"""

import io
import logging
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import torch

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.core.progress import Progress
from faceval_gui.vision.devices import CPU_DEVICE, NoRoom, device_lock, enough_memory, named_device
from faceval_gui.vision.drawn_face import drawn_face
from faceval_gui.vision.embedder import Embedder
from faceval_gui.vision.everyone import FaceFinder
from faceval_gui.vision.weights import Weights

Worker = TypeVar("Worker")

# Each is a Euclidean distance. On a CPU, float16 moves these embeddings by 0.001; another JPEG decoder, or a box that
# is rounded the other way, moves the box by up to 2 pixels and the embedding by 0.15. Other faces lie 1 or more apart.
BOX_TOLERANCE_PX = 8
SAME_CROP_TOLERANCE = 0.01
SAME_PHOTO_TOLERANCE = 0.4

_faults: dict[tuple[torch.device, str], str | None] = {}  # by device and check, for the life of the process


@dataclass(frozen=True)
class Measurement:
    """Rows of numbers that a check gave. No row may be further than `tolerance` from the CPU's."""

    name: str
    rows: np.ndarray
    tolerance: float


@dataclass(frozen=True)
class SelfCheck(Generic[Worker]):
    """How to build a worker for a device, and what to measure with it. Checks with one `key` share their outcome."""

    key: str
    build: Callable[[torch.device], Worker]
    measure: Callable[[Worker], list[Measurement]]


class UnfitDevice(FaceValError):
    """A device failed its check. The `fault` is a clause that says how."""

    def __init__(self, device: torch.device, fault: str) -> None:
        super().__init__(f"The device {device} cannot be used, since {fault}. Use the device cpu or auto.")
        self.fault = fault


def on_checked_device(name: str, check: SelfCheck[Worker]) -> Worker:
    """Return the worker on the named device. If that fails its check, `auto` gives the CPU's, and logs the reason."""
    device = named_device(name)
    if device == CPU_DEVICE:
        return check.build(CPU_DEVICE)
    with device_lock(device):
        already_reported = _faults.get((device, check.key))
        try:
            return _checked_worker(device, check)
        except NoRoom:  # which is not remembered, as the memory may be free next time
            unfit = UnfitDevice(device, "it has too little free memory")
        except UnfitDevice as error:
            unfit = error
    if name.lower() != "auto":
        raise unfit
    if not already_reported:
        logging.getLogger("faceval").warning("The CPU is used instead of the GPU (%s), since %s.", device, unfit.fault)
    return check.build(CPU_DEVICE)


def _checked_worker(device: torch.device, check: SelfCheck[Worker]) -> Worker:
    key, worker = (device, check.key), None
    if key not in _faults:
        worker, _faults[key] = _test_run(device, check)
    if fault := _faults[key]:
        raise UnfitDevice(device, fault)
    with enough_memory(device):
        return worker or check.build(device)


def _test_run(device: torch.device, check: SelfCheck[Worker]) -> tuple[Worker | None, str | None]:
    """Return the worker that was tried, and its fault if it has one."""
    # The CPU goes first, so that a bad model file is never blamed on the device.
    expected = check.measure(check.build(CPU_DEVICE))
    try:
        with enough_memory(device):
            worker = check.build(device)
            return worker, _disagreement(expected, check.measure(worker))
    except NoRoom:
        raise
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        return None, f"it failed a test run ({first_line})"


def _disagreement(expected: list[Measurement], found: list[Measurement]) -> str | None:
    for right, given in zip(expected, found, strict=True):
        if len(right.rows) != len(given.rows):
            return f"it gave {len(given.rows)} {right.name} where the CPU gave {len(right.rows)}"
        gap = np.linalg.norm(right.rows - given.rows, axis=-1).max(initial=0)
        if not gap <= right.tolerance:  # which a gap that is not a number also fails
            return f"its {right.name} differ from the CPU's by {gap:.2g}, where {right.tolerance:g} is allowed"
    return None


def checked_embedder(weights: Weights, device: str, cores_per_thread: int = 1) -> Embedder:
    """Return an embedder on the named device, which is checked once for each model."""

    def build(chosen: torch.device) -> Embedder:
        return Embedder(weights, chosen, cores_per_thread)

    return on_checked_device(device, SelfCheck(weights.pipeline.fingerprint, build, _measure_embedder))


def checked_finder(device: str) -> FaceFinder:
    """Return a finder of every face on the named device."""

    def measure(finder: FaceFinder) -> list[Measurement]:
        return [Measurement("face boxes", finder.search(np.array(drawn_face()))["box"], BOX_TOLERANCE_PX)]

    return on_checked_device(device, SelfCheck("detector", FaceFinder, measure))


def drawn_face_files() -> list[bytes]:
    """Return the drawing as a PNG, which Pillow decodes, and as a JPEG, which an NVIDIA card decodes itself."""
    picture, png, jpeg = drawn_face(), io.BytesIO(), io.BytesIO()
    picture.save(png, "PNG")
    picture.save(jpeg, "JPEG", quality=95, subsampling=0)
    return [png.getvalue(), jpeg.getvalue()]


def _measure_embedder(embedder: Embedder) -> list[Measurement]:
    """Run whole photos through every step, and then fixed crops, which a box that moves a little cannot change."""
    pixels = np.array(drawn_face())
    with closing(embedder):
        faces = [each for each in embedder.embed(drawn_face_files(), Progress()) if not isinstance(each, Failure)]
        crops = embedder.describe([pixels, pixels[40:220, 50:206]], Progress())
    return [
        Measurement("face boxes", np.array([face["box"] for face in faces]), BOX_TOLERANCE_PX),
        Measurement("embeddings", np.array(crops)["embedding"], SAME_CROP_TOLERANCE),
        Measurement("embeddings of photos", np.array([face["embedding"] for face in faces]), SAME_PHOTO_TOLERANCE),
    ]
