"""The cosine scores of all pairs of photos, a block at a time. The whole matrix is never held."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TypeVar

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import cores, in_order
from faceval_gui.stats.blas import one_thread_per_product
from faceval_gui.stats.comparisons import Floats, Ints, Pairs

T = TypeVar("T")

ROWS = 256
COLUMNS = 2048
LEFT_OUT = -2.0  # below every cosine
MOST_GENUINE_PAIRS = 100_000_000


def make_unit(vectors: Floats) -> Floats:
    """Scale each row to length 1, in place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


def pair_scores(unit: Floats, rows: Ints) -> Floats:
    """The cosine of each pair in `rows` [2, n]."""
    chunks = np.array_split(rows, 1 + rows.shape[1] // 512, axis=1)
    return np.concatenate([np.einsum("ij,ij->i", unit[first], unit[second]) for first, second in chunks])


class Blocks:
    """Photos are put in order of person, so that a block's genuine pairs lie next to the diagonal.

    `order` maps a row to the caller's photo number. With `rows`, the photos are those rows of `vectors`.
    """

    def __init__(self, vectors: Floats, people: Ints, name: str, rows: Ints | None = None) -> None:
        self.people, self.name = people, name
        self.order = np.argsort(people, kind="stable").astype(np.int32)
        self.unit = make_unit(vectors[self.order if rows is None else rows[self.order]])
        self.sizes = np.bincount(people)
        self._ends = np.repeat(np.cumsum(self.sizes), self.sizes)  # per row, the first row of the next person

    @cached_property
    @one_thread_per_product()
    def genuine(self) -> Pairs:
        """People with the same number of photos are scored together."""
        if (count := int(self.sizes @ (self.sizes - 1)) // 2) > MOST_GENUINE_PAIRS:
            raise FaceValError(
                f"{self.name} has {count:,} same-person pairs, above the limit of {MOST_GENUINE_PAIRS:,}. "
                f"Use fewer photos of each person: one has {self.sizes.max():,}."
            )
        starts = np.cumsum(self.sizes) - self.sizes
        scores, photos = [np.empty(0, np.float32)], [np.empty((2, 0), np.int32)]
        for size in np.unique(self.sizes[self.sizes > 1]):
            rows = starts[self.sizes == size, None] + np.arange(size)
            first, second = np.triu_indices(size, 1)
            own, numbers = self.unit[rows], self.order[rows]
            scores.append((own @ own.mT)[:, first, second].ravel())
            photos.append(np.stack([numbers[:, first].ravel(), numbers[:, second].ravel()]))
        return Pairs(np.concatenate(scores), np.concatenate(photos, axis=1))

    @one_thread_per_product()
    def some_impostors(self) -> Floats:
        """Scores of a fixed random sample of impostor pairs."""
        rows, columns = np.random.default_rng(0).integers(len(self.unit), size=(2, 384))
        scores: Floats = (self.unit[rows] @ self.unit[columns].T)[self._ends[rows, None] != self._ends[columns]]
        return scores

    def random_impostors(self, draws: int) -> Pairs:
        """The impostor pairs among a fixed random sample of pairs, each drawn independently."""
        rows = np.random.default_rng(0).integers(len(self.unit), size=(2, draws))
        rows = rows[:, self._ends[rows[0]] != self._ends[rows[1]]]
        return Pairs(pair_scores(self.unit, rows), self.order[rows])

    def load(self, value: Callable[[Floats], Floats], weights: Floats, wide: int) -> Floats:
        """Per photo, the sum over its impostor pairs of `value(score)` times both photos' `weights`."""
        ordered = weights[self.order].astype(np.float32)

        def tally(block: Floats, row: int, column: int) -> list[tuple[int, Floats]]:
            values, (rows, columns) = value(block), block.shape
            return [(row, values @ ordered[column : column + columns]), (column, ordered[row : row + rows] @ values)]

        load = np.zeros(len(weights))
        for parts in self.map(tally, wide):
            for first, sums in parts:
                load[self.order[first : first + len(sums)]] += sums
        return load * weights

    def map(self, work: Callable[[Floats, int, int], T], wide: int = 1) -> Iterator[T]:
        """Call `work(block, first_row, first_column)` on every core. It may overwrite the block, but not keep it.

        Each impostor pair is in one block, and all other entries are `LEFT_OUT`. Passes with the same `wide`, which
        multiplies the blocks' width, give the same scores to the last bit.
        """
        count, width = len(self.unit), COLUMNS * wide
        corners = [(row, column) for row in range(0, count, ROWS) for column in range(self._ends[row], count, width)]
        local = threading.local()

        def run(corner: tuple[int, int]) -> T:
            row, column = corner
            rows, columns = self.unit[row : row + ROWS], self.unit[column : column + width]
            if not hasattr(local, "space"):
                local.space = np.empty(min(ROWS, count) * min(width, count), np.float32)
            block = np.matmul(rows, columns.T, out=local.space[: len(rows) * len(columns)].reshape(len(rows), -1))
            ends = self._ends[row : row + ROWS, None] - column
            near = block[:, : max(0, ends[-1, 0])]
            near[np.arange(near.shape[1]) < ends] = LEFT_OUT
            return work(block, row, column)

        threads, progress = cores(), Progress.current()
        with one_thread_per_product(), ThreadPoolExecutor(threads, "faceval-pairs") as pool:
            for done, result in enumerate(in_order(pool, run, corners, threads), 1):
                progress.report("Comparing faces", done, len(corners))
                yield result
