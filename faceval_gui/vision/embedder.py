"""Photos to faces: detection, cropping and the network, in batches, on any device."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import NO_FACE, Failure, Outcome, face_type
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision.align import aligned
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.crop import crops, cut, looks
from faceval_gui.vision.decode import View, decode, reduced
from faceval_gui.vision.mtcnn import Mtcnn
from faceval_gui.vision.network import FaceNet
from faceval_gui.vision.picture import picture_hash
from faceval_gui.vision.search import REAL, MainFace, main_faces
from faceval_gui.vision.weights import Weights

In = TypeVar("In")
Out = TypeVar("Out")

CROPPED_PX = 320
PLACED_WELL_PX = 60  # a crop this large gives MTCNN's last network all the 48 pixels that it looks at


@dataclass(frozen=True)
class Located:
    part: NDArray[np.uint8]
    main: MainFace
    scale: int  # from the pixels that were searched to the photo's own
    picture: NDArray[np.uint8] | int = 0

    def filled(self, face: np.void) -> np.void:
        found = self.main.detection
        face["box"], face["landmarks"] = found["box"] * self.scale, found["landmarks"] * self.scale
        face["confidence"], face["faces"], face["picture"] = found["confidence"], self.main.faces, self.picture
        return face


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

    def __init__(self, weights: Weights, device: str = "auto", cores_per_thread: int = 1) -> None:
        self.device = choose_device(device)
        self.side, self._aligns = weights.pipeline.crop_px, bool(weights.profile and weights.profile.aligned)
        self.network: Callable[[Tensor], tuple[Tensor, Tensor]]
        if weights.profile:
            from faceval_gui.vision.onnx_network import OnnxNetwork

            self.network = OnnxNetwork(weights.path, weights.profile, self.device, cores_per_thread)
        else:
            self.network = FaceNet(weights.path).to(self.device)
        self._mtcnn = Mtcnn(self.device)

        self._turn: AbstractContextManager[object] = nullcontext() if self.device.type == "cpu" else threading.Lock()
        self.batch_size = 64
        self._cores_per_thread = cores_per_thread
        self._cores_before = torch.get_num_threads()

    def suit_single_faces(self) -> None:
        if isinstance(self.network, FaceNet):
            self.network.suit_single_faces()

    def close(self) -> None:
        """Give threads that start later the number of cores that torch had before."""
        torch.set_num_threads(self._cores_before)

    def embed(self, files: Sequence[bytes], progress: Progress) -> list[Outcome]:
        """One outcome for the content of each file."""
        views = [decode(data) for data in files]
        first_looks = self._in_batches(self._search, [view for view in views if isinstance(view, View)], progress)
        located = [
            view if isinstance(view, Failure) else self._located(data, view, next(first_looks), progress)
            for data, view in zip(files, views, strict=True)
        ]
        faces = iter(self.describe([face.part for face in located if isinstance(face, Located)], progress))
        return [face if isinstance(face, Failure) else face.filled(next(faces)) for face in located]

    def describe(self, parts: Sequence[NDArray[np.uint8]], progress: Progress) -> list[np.void]:
        """For faces that are already cut out. What only the detector knows is left at zero."""
        return list(self._in_batches(self._describe, parts, progress))

    def search(self, pixels: NDArray[np.uint8], progress: Progress) -> MainFace | None:
        """In one frame. A large one is searched at a smaller size, as a large photo is."""
        view = reduced(pixels)
        if not (face := next(self._in_batches(self._search, [view], progress))):
            return None
        for name in ("box", "landmarks"):
            face.detection[name] *= view.reduction
        return face

    def near(self, pixels: NDArray[np.uint8], box: NDArray[np.float32]) -> np.void | None:
        """The detection of the face that was just now in `box`. Only that part of the frame is looked at."""
        low, high = box.reshape(2, 2)
        reach = (high - low).max() / 2 + 2
        corners = np.clip((low + high) / 2 + [[-reach], [reach]], 0, pixels.shape[1::-1]).astype(int)
        (left, top), (right, bottom) = corners
        with self._turn, torch.inference_mode():
            canvas = Canvas([pixels[top:bottom, left:right]], self.device)
            found = self._mtcnn.near(canvas, torch.from_numpy((box.reshape(2, 2) - corners[0]).ravel()).float())
        found["box"] += np.tile(corners[0], 2)
        found["landmarks"] += corners[0]
        return next(iter(found), None)

    def located(self, pixels: NDArray[np.uint8], face: MainFace, scale: int = 1, zoom: int = 1) -> Located | None:
        """`face` was found in a picture that is `scale` times smaller than the photo, and `zoom` than `pixels`."""
        part = cut(pixels, face.detection["box"] * zoom)
        if self._aligns and part.size:
            part = aligned(pixels, face.detection["landmarks"] * zoom)
        return Located(part, face, scale) if part.size else None

    def _located(self, data: bytes, view: View, face: MainFace | None, progress: Progress) -> Located | Failure:
        """Decode more finely, one photo at a time, until the face is both placed well and sharp enough."""
        scale, first_look = view.reduction, view.pixels
        face = face or self._cropped(view, progress)
        while True:
            part = cut(view.pixels, face.detection["box"] * (scale // view.reduction)) if face else view.pixels[:0]
            side = min(part.shape[:2])
            if side >= Pipeline.crop_px or view.reduction == view.finest:
                found = face and self.located(view.pixels, face, scale, scale // view.reduction)
                return replace(found, picture=picture_hash(first_look)) if found else NO_FACE
            halvings = math.ceil(math.log2(Pipeline.crop_px / side)) if side else 1
            if isinstance(closer := decode(data, max(1, view.reduction >> halvings)), Failure):
                return closer
            view = closer
            if side < PLACED_WELL_PX:
                face, scale = next(self._in_batches(self._search, [view], progress)), view.reduction

    def _cropped(self, view: View, progress: Progress) -> MainFace | None:
        """MTCNN can miss a face that fills a small photo. It finds it once there is room around it."""
        height, width = view.pixels.shape[:2]
        if max(height, width) > min(CROPPED_PX, 1.5 * min(height, width)):
            return None
        rim = max(height, width) // 4
        framed = View(np.pad(view.pixels, ((rim, rim), (rim, rim), (0, 0))))
        if not (face := next(self._in_batches(self._search, [framed], progress))):
            return None
        for name in ("box", "landmarks"):
            face.detection[name] -= rim
        left, _, right, _ = face.detection["box"]
        return face if right - left > width / 2 and face.detection["confidence"] >= REAL else None

    def _search(self, views: Sequence[View], progress: Progress) -> list[MainFace | None]:
        return main_faces(self._mtcnn, Canvas([view.pixels for view in views], self.device), progress)

    def _describe(self, parts: Sequence[NDArray[np.uint8]], progress: Progress) -> list[np.void]:
        progress.check()
        batch = crops(parts, self.device, self.side)
        outputs = (*self.network(batch), *looks(batch))
        faces = np.zeros(len(parts), face_type(outputs[0].shape[1], outputs[1].shape[1]))
        for name, output in zip(("embedding", "features", "sharpness", "brightness"), outputs, strict=True):
            faces[name] = output.cpu().numpy()
        return list(faces)

    def _in_batches(
        self, step: Callable[[Sequence[In], Progress], list[Out]], items: Sequence[In], progress: Progress
    ) -> Iterator[Out]:
        """Halve the batch, for good, each time that the device runs out of memory."""
        if torch.get_num_threads() != self._cores_per_thread:
            torch.set_num_threads(self._cores_per_thread)
        while items:
            batch = items[: self.batch_size]
            try:
                with self._turn, torch.inference_mode():
                    results = step(batch, progress)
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
                items = items[len(batch) :]
                yield from results
