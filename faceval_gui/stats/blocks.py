"""The cosine scores of all pairs of photos, a block at a time. The whole matrix is never held."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import in_order
from faceval_gui.stats.blas import one_thread_per_product
from faceval_gui.stats.comparisons import Floats, Ints, Pairs
from faceval_gui.stats.engine import NUMPY, Engine, Held

T = TypeVar("T")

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

    reach = 1.0  # no score is further from 0
    decimals = 3  # that part this range into about a thousand steps

    def __init__(
        self, vectors: Floats, people: Ints, name: str, rows: Ints | None = None, engine: Engine = NUMPY
    ) -> None:
        self.people, self.name, self.engine = people, name, engine
        self.order = np.argsort(people, kind="stable").astype(np.int32)
        self.unit = self._prepared(vectors[self.order if rows is None else rows[self.order]])
        self.left_out = np.float32(-2 * self.reach)
        self.sizes = np.bincount(people)
        self._ends = np.repeat(np.cumsum(self.sizes), self.sizes)  # per row, the first row of the next person

    def _prepared(self, vectors: Floats) -> Floats:
        return make_unit(vectors)

    def scored(self, products: T, first: Any, second: Any, engine: Engine = NUMPY) -> T:
        """Dot products to scores, in place. `first` and `second` index the rows that they came from."""
        return products

    def as_cosines(self, pairs: Pairs) -> Pairs:
        """On a scale where 1 is the same vector, and 0 a typical stranger."""
        return pairs

    def between(self, rows: Ints, columns: Ints) -> Floats:
        return self.scored(self.unit[rows] @ self.unit[columns].T, rows[:, None], columns)

    def of_pairs(self, rows: Ints) -> Floats:
        return self.scored(pair_scores(self.unit, rows), rows[0], rows[1])

    def impostor_sums(self) -> tuple[float, float]:
        """Of the scores, and of their squares. They follow from the vectors alone, with no pass over the pairs."""
        genuine, total, products = self.genuine.scores.astype(float), 0.0, 0.0
        for first in range(0, len(self.unit), 8192):
            some = self.unit[first : first + 8192].astype(float)
            total, products = total + some.sum(0), products + some.T @ some
        lengths = np.einsum("ij,ij->i", self.unit, self.unit, dtype=float)
        return (
            float((np.square(total).sum() - lengths.sum()) / 2 - genuine.sum()),
            float((np.square(products).sum() - lengths @ lengths) / 2 - genuine @ genuine),
        )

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
        parts = [Pairs(np.empty(0, np.float32), np.empty((2, 0), np.int32))]
        for size in np.unique(self.sizes[self.sizes > 1]):
            rows = starts[self.sizes == size, None] + np.arange(size)
            first, second = np.triu_indices(size, 1)
            own, numbers = self.unit[rows], self.order[rows]
            scores = self.scored((own @ own.mT)[:, first, second], rows[:, first], rows[:, second])
            parts.append(Pairs(scores.ravel(), np.stack([numbers[:, first].ravel(), numbers[:, second].ravel()])))
        return Pairs.joined(parts)

    @one_thread_per_product()
    def some_impostors(self, side: int) -> Floats:
        """Scores of a fixed random sample of about `side` squared impostor pairs."""
        rows, columns = np.random.default_rng(0).integers(len(self.unit), size=(2, side))
        scores: Floats = self.between(rows, columns)[self._ends[rows, None] != self._ends[columns]]
        return scores

    def random_impostors(self, draws: int) -> Pairs:
        """The impostor pairs among a fixed random sample of pairs, each drawn independently."""
        rows = np.random.default_rng(0).integers(len(self.unit), size=(2, draws))
        rows = rows[:, self._ends[rows[0]] != self._ends[rows[1]]]
        return Pairs(self.of_pairs(rows), self.order[rows])

    def chosen(self, block: Held, mask: Held, row: int, column: int) -> Pairs:
        where = self.engine.places(mask.ravel())
        rows, columns = np.divmod(self.engine.get(where).astype(np.int32), np.int32(block.shape[1]))
        photos = np.stack([self.order[row:].take(rows), self.order[column:].take(columns)])
        return Pairs(self.engine.get(block.ravel()[where]), photos)

    def load(self, value: Callable[[Held, int, int], Held], weights: Floats, wide: int) -> Floats:
        """Per photo, the sum over its impostor pairs of the `value` of their score times both photos' `weights`.

        Several rows of weights share the one pass.
        """
        ordered = self.engine.put(np.ascontiguousarray(weights.T[self.order], np.float32))

        def tally(block: Held, row: int, column: int) -> list[tuple[int, Held]]:
            values, (rows, columns) = value(block, row, column), block.shape
            return [(row, values @ ordered[column : column + columns]), (column, values.T @ ordered[row : row + rows])]

        load = np.zeros(weights.T.shape)
        for parts in self.map(tally, wide):
            for first, sums in parts:
                load[first : first + len(sums)] += self.engine.get(sums)
        return np.asarray(load[np.argsort(self.order)].T * weights)

    def map(self, work: Callable[[Held, int, int], T], wide: int = 1) -> Iterator[T]:
        """Call `work(block, first_row, first_column)` in the engine. It may overwrite the block, but not keep it.

        Each impostor pair is in one block, and all other entries are `left_out`. Passes with the same `wide`, which
        multiplies the blocks' width, give the same scores to the last bit.
        """
        engine, count, local, progress = self.engine, len(self.unit), threading.local(), Progress.current()
        height, width, unit = engine.rows, engine.columns * wide, engine.put(self.unit)
        starts = {row: range(self._ends[row], count, width) for row in range(0, count, height)}

        def run(corner: tuple[int, int]) -> T:
            row, column = corner
            with engine.turn():
                rows, columns = unit[row : row + height], unit[column : column + width]
                if not hasattr(local, "space"):
                    local.space = engine.space(min(height, count) * min(width, count))
                block = engine.product(rows, columns, local.space[: len(rows) * len(columns)].reshape(len(rows), -1))
                self.scored(block, np.s_[row : row + height, None], np.s_[column : column + width], engine)
                if (ends := self._ends[row : row + height, None] - column)[-1, 0] > 0:
                    engine.blank(block[:, : ends[-1, 0]], engine.put(ends), float(self.left_out))
                return work(block, row, column)

        corners, total = ((row, column) for row in starts for column in starts[row]), sum(map(len, starts.values()))
        with engine.running() as threads, ThreadPoolExecutor(threads, "faceval-pairs") as pool:
            for done, result in enumerate(in_order(pool, run, corners, threads), 1):
                progress.report("Comparing faces", done, total)
                yield result
