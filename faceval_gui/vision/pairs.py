"""Scores all pairs of a large set on a GPU, in float32. Only counts and the highest scores come back."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from faceval_gui.stats.engine import NUMPY, Engine
from faceval_gui.vision.devices import device_lock, enough_memory, named_device
from faceval_gui.vision.self_check import Measurement, SelfCheck, on_checked_device

WORKING_BYTES = 20  # for each score of a block
SCORE_TOLERANCE = 1e-5  # float32 stays within this, and TF32 does not


def engine_for(device: str, vector_bytes: int) -> Engine:
    """Return numpy's engine, unless the device is CUDA, passes its check and has room."""
    if named_device(device).type != "cuda":
        return NUMPY
    engine = on_checked_device(device, SelfCheck("all pairs", _built, _measure))
    return engine if isinstance(engine, TorchEngine) and engine.has_room_for(vector_bytes) else NUMPY


def _built(device: torch.device) -> Engine:
    return NUMPY if device.type == "cpu" else TorchEngine(device)


def _measure(engine: Engine) -> list[Measurement]:
    """Score all pairs of a few random unit vectors, and count those that reach three thresholds."""
    vectors = np.random.default_rng(0).normal(size=(32, 512)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    held = engine.put(vectors)
    block = engine.product(held, held, engine.space(len(vectors) ** 2).reshape(len(vectors), -1))
    scores = Measurement("scores", engine.get(block).reshape(-1, 1).copy(), SCORE_TOLERANCE)
    thresholds = engine.put(np.array([-0.05, 0.05, 0.5], np.float32))
    return [scores, Measurement("counts of pairs", engine.get(engine.reaching(block.ravel(), thresholds)), 0)]


class TorchEngine(Engine):
    rows, columns = 4096, 12_288

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def has_room_for(self, vector_bytes: int) -> bool:
        with self.turn():
            torch.cuda.empty_cache()
            free_bytes, _ = torch.cuda.mem_get_info(self._device)
        return free_bytes > vector_bytes + WORKING_BYTES * self.rows * self.columns

    @contextmanager
    def running(self) -> Iterator[int]:
        yield 1

    @contextmanager
    def turn(self) -> Iterator[None]:
        with device_lock(self._device), enough_memory(self._device):
            yield

    def widening(self, knots: int) -> int:
        return 1

    def put(self, array: np.ndarray) -> Tensor:
        with self.turn():
            return torch.from_numpy(array).to(self._device)

    def get(self, held: Tensor) -> np.ndarray:
        with self.turn():
            return held.cpu().numpy()

    def space(self, size: int) -> Tensor:
        return torch.empty(size, device=self._device)

    def product(self, rows: Tensor, columns: Tensor, out: Tensor) -> Tensor:
        return torch.mm(rows, columns.T, out=out)

    def cast(self, held: Tensor, kind: str) -> Tensor:
        return held.to(dtype=getattr(torch, kind))

    def blank(self, held: Tensor, ends: Tensor, value: float) -> None:
        held.masked_fill_(torch.arange(held.shape[1], device=self._device) < ends, value)

    def negative_root(self, held: Tensor) -> Tensor:
        return held.clamp_(min=0).sqrt_().neg_()

    def places(self, mask: Tensor) -> Tensor:
        return mask.nonzero()[:, 0]

    def reaching(self, flat: Tensor, knots: Tensor) -> Tensor:
        passed = torch.searchsorted(knots, flat, right=True, out_int32=True)
        return len(flat) - torch.bincount(passed, minlength=len(knots) + 1).cumsum(0)[:-1]

    def within(self, flat: Tensor, ends: Tensor) -> np.ndarray:
        return self.get(flat[torch.searchsorted(ends, flat, right=True, out_int32=True).bitwise_and_(1).bool()])
