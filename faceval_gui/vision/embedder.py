"""Photos to faces: detection, cropping and the network, in batches, on any device."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from faceval_gui.core.face import NO_FACE, Failure, Outcome, face_type
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision import nvjpeg
from faceval_gui.vision.align import aligned
from faceval_gui.vision.canvas import Canvas, Pixels
from faceval_gui.vision.crop import crops, cut, looks, regions
from faceval_gui.vision.decode import View, decode, plain_jpeg_shape, reduced
from faceval_gui.vision.devices import NoRoom, device_lock, enough_memory, room_of
from faceval_gui.vision.mtcnn import DETECTION, Mtcnn
from faceval_gui.vision.network import FaceNet
from faceval_gui.vision.picture import picture_hashes
from faceval_gui.vision.search import REAL, MainFace, main_faces
from faceval_gui.vision.weights import Weights

In = TypeVar("In")
Out = TypeVar("Out")

CROPPED_PX = 320
PLACED_WELL_PX = 60  # a crop this large gives MTCNN's last network all the 48 pixels that it looks at


@dataclass(frozen=True)
class Located:
    part: Pixels
    main: MainFace
    scale: int  # from the pixels that were searched to the photo's own


@dataclass(frozen=True)
class _Photo:
    """Without a `view`, it is left for the device to decode."""

    data: bytes
    area: int
    view: View | None = None


def load_network(weights: Weights, device: torch.device, cores: int) -> Callable[[Tensor], tuple[Tensor, Tensor]]:
    """Return FaceNet or an ONNX model, as a function from crops to their unit embeddings and their features."""
    if not weights.profile:
        return FaceNet(weights.path, device, room_of(device).reduced)
    from faceval_gui.vision.onnx_network import OnnxNetwork

    return OnnxNetwork(weights.path, weights.profile, device, cores)


class Embedder:
    """Several threads may call `embed` at once.

    On the CPU each then does a whole batch on its own share of the cores, which is faster than sharing out every
    small operation. On a GPU they decode ahead and take turns on the device.

    Get one from `self_check.checked_embedder`, which makes sure that its device gives the right answers.
    """

    def __init__(self, weights: Weights, device: torch.device, cores_per_thread: int = 1) -> None:
        self.device, self._turn = device, device_lock(device)
        self.room = room_of(self.device)
        self.side, self._aligns = weights.pipeline.crop_px, bool(weights.profile and weights.profile.aligned)
        with self._turn, enough_memory(self.device):
            self.network = load_network(weights, device, cores_per_thread)
            self._mtcnn = Mtcnn(self.device)
        self._cores_per_thread = cores_per_thread
        self._cores_before = torch.get_num_threads()

    def suit_long_runs(self) -> None:
        """It takes most of a second, while other threads may go on. On a CPU, every face is then faster."""
        if isinstance(self.network, FaceNet) and self.device.type == "cpu":
            self.network.compile_for_cpu(self._cores_per_thread)
            self._cores_per_thread = 1  # or torch's idle threads would spin on the cores that the network needs

    def close(self) -> None:
        """Give threads that start later the number of cores that torch had before."""
        torch.set_num_threads(self._cores_before)

    def embed(self, files: Sequence[bytes], progress: Progress) -> list[Outcome]:
        """One outcome for the content of each file."""
        photos = [self._opened(data) for data in files]
        good = [photo for photo in photos if isinstance(photo, _Photo)]
        outcomes = self._in_batches(self._embed, good, progress, [photo.area for photo in good])
        return [photo if isinstance(photo, Failure) else next(outcomes) for photo in photos]

    def describe(self, parts: Sequence[Pixels], progress: Progress) -> list[np.void]:
        """For faces that are already cut out. What only the detector knows is left at zero."""
        return list(self._in_batches(self._describe, parts, progress))

    def faces(self, located: Sequence[Located], progress: Progress) -> list[np.void]:
        return list(self._in_batches(self._faces, located, progress))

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

    def _opened(self, data: bytes) -> _Photo | Failure:
        if self.room.decodes and not self._aligns and (shape := plain_jpeg_shape(data)):
            return _Photo(data, math.prod(shape))
        view = decode(data)
        return view if isinstance(view, Failure) else _Photo(data, view.pixels.size // 3, view)

    def _embed(self, photos: Sequence[_Photo], progress: Progress) -> Sequence[Outcome]:
        """Faces that are clear at a first look are cut out wherever their pixels already are."""
        with self._turn:
            waiting = [photo.data for photo in photos if not photo.view]
            if (on_device := nvjpeg.decoded(waiting, self.device) if waiting else []) is None:
                return self._embed_slowly(photos, progress)
            fresh = iter(on_device)
            pixels: list[Pixels] = [photo.view.pixels if photo.view else next(fresh) for photo in photos]
            canvas = Canvas(pixels, self.device)
            mains = main_faces(self._mtcnn, canvas, progress)
            hashes, shapes = picture_hashes(canvas.stacks), canvas.shapes
            del canvas
        boxes = np.array([main.detection["box"] if main else (0, 0, 0, 0) for main in mains], np.float32)
        located: list[Located | Failure] = []
        for photo, own, main, region in zip(photos, pixels, mains, regions(boxes, shapes), strict=True):
            is_whole = not photo.view or photo.view.reduction == 1
            if main and is_whole and not self._aligns and min((part := own[region]).shape):
                located.append(Located(part, main, 1))
            else:
                view = photo.view or View(self._in_main_memory(own))
                located.append(self._located(photo.data, view, main, progress))
        found = np.array([isinstance(each, Located) for each in located])
        faces = iter(self._faces([each for each in located if isinstance(each, Located)], progress, hashes[found]))
        return [each if isinstance(each, Failure) else next(faces) for each in located]

    def _in_main_memory(self, pixels: Pixels) -> NDArray[np.uint8]:
        with self._turn:
            return torch.as_tensor(pixels).cpu().numpy()

    def _embed_slowly(self, photos: Sequence[_Photo], progress: Progress) -> list[Outcome]:
        """One damaged JPEG stops the device's decoder for the whole batch."""
        views = [photo.view or decode(photo.data) for photo in photos]
        good = [replace(photo, view=view) for photo, view in zip(photos, views, strict=True) if isinstance(view, View)]
        outcomes = iter(self._embed(good, progress) if good else ())
        return [view if isinstance(view, Failure) else next(outcomes) for view in views]

    def _located(self, data: bytes, view: View, face: MainFace | None, progress: Progress) -> Located | Failure:
        """Decode more finely, one photo at a time, until the face is both placed well and sharp enough."""
        scale, face = view.reduction, face or self._cropped(view, progress)
        while True:
            part = cut(view.pixels, face.detection["box"] * (scale // view.reduction)) if face else view.pixels[:0]
            side = min(part.shape[:2])
            if side >= Pipeline.crop_px or view.reduction == view.finest:
                return (face and self.located(view.pixels, face, scale, scale // view.reduction)) or NO_FACE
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
        with self._turn:
            return main_faces(self._mtcnn, Canvas([view.pixels for view in views], self.device), progress)

    def _describe(self, parts: Sequence[Pixels], progress: Progress) -> NDArray[np.void]:
        progress.check()
        with self._turn:
            batch = crops(parts, self.device, self.side)
            embedding, features = self.network(batch)
            outputs = [each.cpu().numpy() for each in (embedding, features.half(), *looks(batch))]
        faces = np.zeros(len(parts), face_type(embedding.shape[1], features.shape[1]))
        faces["embedding"], faces["features"], faces["sharpness"], faces["brightness"] = outputs
        return faces

    def _faces(self, located: Sequence[Located], progress: Progress, hashes: ArrayLike = 0) -> Iterable[np.void]:
        if not located:
            return ()
        faces = self._describe([each.part for each in located], progress)
        found = np.frombuffer(b"".join(each.main.detection.tobytes() for each in located), DETECTION)
        scales = np.array([[each.scale] for each in located])
        faces["box"], faces["landmarks"] = found["box"] * scales, found["landmarks"] * scales[..., None]
        faces["confidence"], faces["picture"] = found["confidence"], hashes
        faces["faces"] = [each.main.faces for each in located]
        return faces

    def _in_batches(
        self,
        step: Callable[[Sequence[In], Progress], Iterable[Out]],
        items: Sequence[In],
        progress: Progress,
        areas: Sequence[int] = (),
    ) -> Iterator[Out]:
        """Halve the batch, for good, each time that the device runs out of memory."""
        if torch.get_num_threads() != self._cores_per_thread:
            torch.set_num_threads(self._cores_per_thread)
        while items:
            fitting = int(np.count_nonzero(np.cumsum(areas) <= self.room.pixels)) if areas else len(items)
            batch = items[: min(self.room.photos, max(1, fitting))]
            try:
                with enough_memory(self.device), torch.inference_mode():
                    results = step(batch, progress)
            except NoRoom:
                if len(batch) == 1:
                    raise
                self.room = replace(self.room, photos=len(batch) // 2)
            else:
                items, areas = items[len(batch) :], areas[len(batch) :]
                yield from results
