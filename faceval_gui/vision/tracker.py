"""Follows the main face from frame to frame, by looking again only where it last was."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.progress import Progress
from faceval_gui.vision.embedder import Embedder, Located
from faceval_gui.vision.search import MainFace

SEARCH_EVERY = 12  # frames, so that a newcomer is seen within half a second
STILL_SURE = 0.97


class Tracker:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._last: MainFace | None = None
        self._shape: tuple[int, ...] = ()
        self._followed = 0

    def locate(self, pixels: NDArray[np.uint8], progress: Progress) -> Located | None:
        last, self._last = self._last, None
        self._followed += 1
        if last and self._followed < SEARCH_EVERY and pixels.shape == self._shape:
            found = self._embedder.near(pixels, last.detection["box"])
            if found is not None and found["confidence"] >= min(STILL_SURE, last.detection["confidence"]):
                self._last = replace(last, detection=found)
        if not self._last:
            self._last, self._followed, self._shape = self._embedder.search(pixels, progress), 0, pixels.shape
        return self._embedder.located(pixels, self._last) if self._last else None

    def forget(self) -> None:
        self._last = None
