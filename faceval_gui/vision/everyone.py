"""Finds every face in a photo, over the whole pyramid."""

import numpy as np
import torch
from numpy.typing import NDArray

from faceval_gui.stats.boxes import Boxes, blank_boxes
from faceval_gui.vision.canvas import Canvas
from faceval_gui.vision.devices import device_lock, enough_memory
from faceval_gui.vision.mtcnn import Mtcnn
from faceval_gui.vision.scene import Scene
from faceval_gui.vision.search import every_face


class FaceFinder:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        with device_lock(device):
            self._mtcnn = Mtcnn(device)

    def faces(self, scene: Scene) -> Boxes:
        """In the pixels on which the photo was marked."""
        found = self.search(scene.pixels)
        # MTCNN counts pixels from 1, and includes a box's last one.
        corners = scene.marked_points(found["box"].reshape(-1, 2, 2) - [[1], [0]])
        boxes = blank_boxes(len(found))
        boxes["box"] = np.hstack([corners.min(1), np.ptp(corners, axis=1)])
        boxes["landmarks"], boxes["score"] = scene.marked_points(found["landmarks"]), found["confidence"]
        return boxes

    def search(self, pixels: NDArray[np.uint8]) -> NDArray[np.void]:
        """Return MTCNN's own `DETECTION` records."""
        with device_lock(self.device), enough_memory(self.device), torch.inference_mode():
            return every_face(self._mtcnn, Canvas([pixels], self.device))
