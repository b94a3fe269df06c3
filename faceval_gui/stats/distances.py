"""The raw L2 distances of all pairs of photos, negated, a block at a time."""

import math
from typing import Any

import numpy as np

from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.comparisons import Floats, Pairs
from faceval_gui.stats.engine import NUMPY, Engine, Held


class DistanceBlocks(Blocks):
    """The vectors are moved to lie about the origin, which keeps their distances and spares float32's digits."""

    def _prepared(self, vectors: Floats) -> Floats:
        if len(vectors):
            # A round shift is exact, so distances that were tied stay so.
            step = 2.0 ** math.floor(math.log2(float(vectors[:1000].std(0).mean()) or 1))
            vectors -= (np.round(vectors.mean(0, dtype=float) / step) * step).astype(np.float32)
        self._squares = np.einsum("ij,ij->i", vectors, vectors)
        self.reach = 2.001 * math.sqrt(self._squares.max(initial=0)) or 1.0
        self.decimals = 3 - round(math.log10(self.reach))
        return vectors

    def scored(self, products: Held, first: Any, second: Any, engine: Engine = NUMPY) -> Held:
        products *= -2
        products += engine.put(self._squares[first])
        products += engine.put(self._squares[second])
        return engine.negative_root(products)

    def impostor_sums(self) -> tuple[float, float]:
        def sums(block: Held, row: int, column: int) -> tuple[float, float]:
            scores = self.engine.cast(block[block > float(self.left_out)], "float64")
            return float(scores.sum()), float(scores @ scores)

        total, squares = np.sum(list(self.map(sums)), axis=0)
        return total, squares

    def as_cosines(self, pairs: Pairs) -> Pairs:
        return Pairs(1 - pairs.scores**2 / (2 * self._squares.mean() or 1), pairs.photos)
