"""Scores all pairs of a large set on a GPU, in float32. Only counts and the highest scores come back."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from faceval_gui.stats.engine import NUMPY, Engine
from faceval_gui.vision.devices import choose_device, enough_memory

WORKING_BYTES = 20  # for each score of a block


def engine_for(device: str, vector_bytes: int) -> Engine:
    """numpy's, unless the device is CUDA and has room."""
    chosen, needed = choose_device(device), vector_bytes + WORKING_BYTES * TorchEngine.rows * TorchEngine.columns
    if chosen.type != "cuda":
        return NUMPY
    torch.cuda.empty_cache()
    return TorchEngine(chosen) if torch.cuda.mem_get_info(chosen)[0] > needed else NUMPY


class TorchEngine(Engine):
    rows, columns = 4096, 12_288

    def __init__(self, device: torch.device) -> None:
        self._device = device

    @contextmanager
    def running(self) -> Iterator[int]:
        with enough_memory(self._device):
            yield 1

    def widening(self, knots: int) -> int:
        return 1

    def put(self, array: np.ndarray) -> Tensor:
        with enough_memory(self._device):
            return torch.from_numpy(array).to(self._device)

    def get(self, held: Tensor) -> np.ndarray:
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
