"""Times each stage between a photo and its embedding, and measures the network."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.flop_counter import FlopCounterMode

from faceval_gui.core.face import Failure
from faceval_gui.core.progress import Progress
from faceval_gui.vision.crop import crops
from faceval_gui.vision.decode import decode
from faceval_gui.vision.devices import device_lock
from faceval_gui.vision.embedder import Embedder
from faceval_gui.vision.network import stock_network
from faceval_gui.vision.search import MainFace
from faceval_gui.vision.weights import Weights

T = TypeVar("T")

STAGES = ("decode", "detect", "crop", "embed")


def latencies(embedder: Embedder, files: Sequence[bytes], progress: Progress) -> dict[str, float]:
    """Median seconds for one photo at a time. Empty if none has a face."""
    times: dict[str, list[float]] = {stage: [] for stage in STAGES}

    def timed(stage: str, work: Callable[..., T], *arguments: object) -> T:
        started, result = time.perf_counter(), work(*arguments)
        if embedder.device.type != "cpu":
            with device_lock(embedder.device):
                torch.accelerator.synchronize(embedder.device)
        times[stage].append(time.perf_counter() - started)
        return result

    def cropped(pixels: NDArray[np.uint8], face: MainFace) -> torch.Tensor | None:
        located = embedder.located(pixels, face)
        return crops([located.part], embedder.device, embedder.side) if located else None

    for done, data in enumerate(files):
        progress.report("Timing each stage", done, len(files), "photos")
        if isinstance(view := timed("decode", decode, data), Failure):
            continue
        face = timed("detect", embedder.search, view.pixels, progress)
        with device_lock(embedder.device), torch.inference_mode():
            if face and (batch := timed("crop", cropped, view.pixels, face)) is not None:
                timed("embed", embedder.network, batch)
    return {stage: statistics.median(own) for stage, own in times.items()} if times["embed"] else {}


def network_size(weights: Weights) -> tuple[int, int]:
    """Parameters, and one face's floating-point operations in convolutions and matrix products."""
    side = weights.pipeline.crop_px
    if weights.profile:
        from faceval_gui.vision import onnx_file

        return onnx_file.inspect(weights.path).parameters, onnx_file.flops(weights.path, side)
    network = stock_network(weights.path)
    with FlopCounterMode(display=False) as counter:
        network(torch.zeros(1, 3, side, side))
    return sum(each.numel() for each in network.parameters()), counter.get_total_flops()
