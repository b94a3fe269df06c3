"""An ONNX embedder, in the place of `FaceNet`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from faceval_gui.core.face import MOST_DIMENSIONS
from faceval_gui.vision.profiles import Profile
from faceval_gui.vision.runtime import session
from faceval_gui.vision.weights import WeightsError


class OnnxNetwork:
    def __init__(self, path: Path, profile: Profile, device: torch.device, cores: int) -> None:
        self._path, self._profile = path, profile
        try:
            self._session = session(path, device, cores)
        except Exception as error:  # its errors share no base class
            raise WeightsError(f"{path} cannot be loaded: {str(error).splitlines()[0]}") from error
        self._input = picture = self._session.get_inputs()[0]
        self._fixed_batch = picture.shape[0] if isinstance(picture.shape[0], int) and picture.shape[0] > 0 else 0

    def __call__(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """From crops that are scaled as for FaceNet, to unit embeddings and no features."""
        profile = self._profile
        pixels = (crops.cpu().numpy() * 128 + (127.5 - profile.mean)) / profile.spread
        pixels = pixels[:, ::-1] if profile.order == "BGR" else pixels
        pixels = pixels if self._input.shape[1] == 3 else pixels.transpose(0, 2, 3, 1)
        size = self._fixed_batch or 8  # a few at a time stay in a processor's cache
        vectors = np.concatenate([self._run(pixels[first : first + size]) for first in range(0, len(pixels), size)])
        if not (2 <= vectors.shape[1] <= MOST_DIMENSIONS and np.isfinite(vectors).all() and vectors.any(1).all()):
            raise WeightsError(f"{self._path} is no face embedder: its first output is not a usable vector.")
        return torch.nn.functional.normalize(torch.from_numpy(vectors).float()), torch.empty(len(vectors), 0)

    def _run(self, pixels: np.ndarray) -> np.ndarray:
        filled = np.resize(pixels, (self._fixed_batch or len(pixels), *pixels.shape[1:]))
        kind = np.float16 if self._input.type == "tensor(float16)" else np.float32
        try:
            output = self._session.run(None, {self._input.name: filled.astype(kind)})[0]
            return np.reshape(output, (len(filled), -1))[: len(pixels)]
        except Exception as error:
            raise WeightsError(f"{self._path} cannot be run: {str(error).splitlines()[0]}") from error
