"""Finds every face in a photo, over the whole pyramid."""

import math

import numpy as np
import torch
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.stats.boxes import Boxes, blank_boxes
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.embedder import choose_device
from faceval_gui.vision.mtcnn import DETECTION, Mtcnn
from faceval_gui.vision.scene import Scene
from faceval_gui.vision.search import STEP, _distinct


class FaceFinder:
    def __init__(self, device: str = "auto") -> None:
        self._device = choose_device(device)
        self._mtcnn = Mtcnn(self._device)

    def faces(self, scene: Scene) -> Boxes:
        """In the pixels on which the photo was marked."""
        found = self._search(scene.pixels)
        # MTCNN counts pixels from 1, and includes a box's last one.
        corners = scene.marked_points(found["box"].reshape(-1, 2, 2) - [[1], [0]])
        boxes = blank_boxes(len(found))
        boxes["box"] = np.hstack([corners.min(1), np.ptp(corners, axis=1)])
        boxes["landmarks"], boxes["score"] = scene.marked_points(found["landmarks"]), found["confidence"]
        return boxes

    def _search(self, pixels: NDArray[np.uint8]) -> NDArray[np.void]:
        count = math.floor(math.log(Pipeline.least_face_px / min(pixels.shape[:2]), STEP)) + 1
        if count < 1:
            return np.empty(0, DETECTION)
        levels = [(0, Pipeline.least_face_px / STEP**level) for level in range(count)]
        try:
            with torch.inference_mode():
                return _distinct(self._mtcnn.search(Canvas([pixels], self._device), levels))
        except torch.OutOfMemoryError as error:
            raise FaceValError(f"The device {self._device} ran out of memory. Free some, or use the CPU.") from error
