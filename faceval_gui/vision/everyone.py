"""Finds every face in a photo, over the whole pyramid."""

import numpy as np
import torch
from numpy.typing import NDArray

from faceval_gui.stats.boxes import Boxes, blank_boxes
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.devices import choose_device, enough_memory
from faceval_gui.vision.mtcnn import Mtcnn
from faceval_gui.vision.scene import Scene
from faceval_gui.vision.search import every_face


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
        with enough_memory(self._device), torch.inference_mode():
            return every_face(self._mtcnn, Canvas([pixels], self._device))
