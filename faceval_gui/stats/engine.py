"""The few operations on blocks of scores that numpy and a GPU library spell differently."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from faceval_gui.core.threads import cores
from faceval_gui.stats.blas import one_thread_per_product

Held = Any
"""An array that an engine holds. Arithmetic, comparison, indexing, `ravel` and `@` work as in numpy."""


class Engine:
    """numpy, on every core. A block of this size stays in a core's cache."""

    rows, columns = 256, 2048

    @contextmanager
    def running(self) -> Iterator[int]:
        """Gives the number of threads that may work on blocks."""
        with one_thread_per_product():
            yield cores()

    def turn(self) -> AbstractContextManager[None]:
        """Hold this for any work on held arrays but `put` and `get`. A GPU serves one thread at a time."""
        return nullcontext()

    def widening(self, knots: int) -> int:
        """How many times as wide a block should be, so that searching it never outweighs sorting it."""
        return min(16, 1 + knots // 25_000)

    def put(self, array: np.ndarray) -> Held:
        return array

    def get(self, held: Held) -> np.ndarray:
        return np.asarray(held)

    def space(self, size: int) -> Held:
        return np.empty(size, np.float32)

    def product(self, rows: Held, columns: Held, out: Held) -> Held:
        return np.matmul(rows, columns.T, out=out)

    def cast(self, held: Held, kind: str) -> Held:
        return held.astype(kind)

    def blank(self, held: Held, ends: Held, value: float) -> None:
        """Set each row's entries before its end to `value`."""
        held[np.arange(held.shape[1]) < ends] = value

    def negative_root(self, held: Held) -> Held:
        """In place. A square that rounding took below 0 counts as 0."""
        return np.negative(np.sqrt(np.maximum(held, 0, out=held), out=held), out=held)

    def places(self, mask: Held) -> Held:
        return np.flatnonzero(mask)

    def reaching(self, flat: Held, knots: Held) -> Held:
        """How many scores are at least each of the ascending `knots`. It may reorder them."""
        flat.sort()
        return len(flat) - np.searchsorted(flat, knots)

    def within(self, flat: Held, ends: Held) -> np.ndarray:
        """The scores from `ends[0]` up to `ends[1]`, from `ends[2]` up to `ends[3]` and so on, and perhaps others."""
        return np.asarray(flat[(flat >= ends[0]) & (flat < ends[-1])])


NUMPY = Engine()
