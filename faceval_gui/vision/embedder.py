"""Photos to faces: detection, cropping and the network, in batches, on any device."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.decode import View, decode
from faceval_gui.vision.face import FACE, NO_FACE, Failure, Outcome
from faceval_gui.vision.mtcnn import Mtcnn
from faceval_gui.vision.network import FaceNet
from faceval_gui.vision.search import MainFace, main_faces

Result = Outcome | int
"""An outcome, or the reduction at which the photo needs a closer look."""


def choose_device(name: str) -> torch.device:
    """`auto` is CUDA, else Apple's GPU, else the CPU."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())] if torch.cuda.is_available() else []
    present += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(name.lower(), name.lower())
    if chosen not in present:
        raise FaceValError(f"This machine has no device '{name}'. Choose from: auto, {', '.join(present)}.")
    return torch.device(chosen)


class Embedder:
    """Several threads may call `embed` at once.

    On the CPU each then does a whole batch on its own share of the cores, which is faster than sharing out every
    small operation. On a GPU they decode ahead and take turns on the device.
    """

    def __init__(self, weights: Path, device: str = "auto", cores_per_thread: int = 1) -> None:
        self.device = choose_device(device)
        self._network = FaceNet(weights).to(self.device)
        self._mtcnn = Mtcnn(self.device)

        self._turn: AbstractContextManager[object] = nullcontext() if self.device.type == "cpu" else threading.Lock()
        self.batch_size = 64
        self._cores_per_thread = cores_per_thread
        self._cores_before = torch.get_num_threads()

    def close(self) -> None:
        """Give threads that start later the number of cores that torch had before."""
        torch.set_num_threads(self._cores_before)

    def embed(self, files: Sequence[bytes], progress: Progress) -> list[Outcome]:
        """One outcome for the content of each file."""
        if torch.get_num_threads() != self._cores_per_thread:
            torch.set_num_threads(self._cores_per_thread)
        views = [decode(data) for data in files]
        results = self._in_batches([view for view in views if isinstance(view, View)], progress)
        outcomes = []
        for data, view in zip(files, views, strict=True):
            result = view if isinstance(view, Failure) else next(results)
            while isinstance(result, int):  # one at a time, since these can be large
                closer = decode(data, result)
                result = closer if isinstance(closer, Failure) else next(self._in_batches([closer], progress))
            outcomes.append(result)
        return outcomes

    def _in_batches(self, views: Sequence[View], progress: Progress) -> Iterator[Result]:
        """Halve the batch, for good, each time that the device runs out of memory."""
        while views:
            batch = views[: self.batch_size]
            try:
                with self._turn, torch.inference_mode():
                    results = self._run(batch, progress)
            except RuntimeError as error:
                # CUDA raises torch.OutOfMemoryError; Apple's backend raises a plain RuntimeError with these words.
                if "out of memory" not in str(error):
                    raise
                if len(batch) == 1:
                    raise FaceValError(
                        f"The device {self.device} has too little free memory for even one photo. "
                        "Close other programs that use it, or choose the device cpu."
                    ) from error
                self.batch_size = len(batch) // 2
            else:
                views = views[len(batch) :]
                yield from results

    def _run(self, views: Sequence[View], progress: Progress) -> list[Result]:
        canvas = Canvas([view.pixels for view in views], self.device)
        results: dict[int, Result] = {}
        ready: dict[int, tuple[MainFace, NDArray[np.int64]]] = {}
        for photo, (view, face) in enumerate(zip(views, main_faces(self._mtcnn, canvas, progress), strict=True)):
            can_refine = view.reduction > view.finest
            box = _crop_box(face, view) if face else np.zeros(4, np.int64)
            side = int((box[2:] - box[:2]).min())
            if face is None or side <= 0:
                results[photo] = view.reduction // 2 if can_refine else NO_FACE
            elif can_refine and side < Pipeline.crop_px:
                results[photo] = max(1, view.reduction >> math.ceil(math.log2(Pipeline.crop_px / side)))
            else:
                ready[photo] = face, box
        if ready:
            crops = canvas.crops(list(ready), np.array([box for _, box in ready.values()]), Pipeline.crop_px)
            embeddings, features = (output.cpu().numpy() for output in self._network(crops))
            for row, (photo, (face, _)) in enumerate(ready.items()):
                found, scale = face.detection, views[photo].reduction
                place = (found["box"] * scale, found["landmarks"] * scale, found["confidence"], face.faces)
                results[photo] = np.array([(embeddings[row], features[row], *place)], FACE)[0]
        return [results[photo] for photo in range(len(views))]


def _crop_box(face: MainFace, view: View) -> NDArray[np.int64]:
    """The face's box, grown so that the margin has its stated width in the finished crop."""
    low, high = face.detection["box"].reshape(2, 2)
    margin = (high - low) * Pipeline.crop_margin_px / (Pipeline.crop_px - Pipeline.crop_margin_px) / 2
    limits = view.pixels.shape[1::-1]
    return np.concatenate([np.clip(low - margin, 0, limits), np.clip(high + margin, 0, limits)]).astype(np.int64)
