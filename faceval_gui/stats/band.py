"""A stretch of impostor scores below the tail, held so that a search among its thresholds costs one pass in all."""

import numpy as np

from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.comparisons import Floats, Pairs, by_photo, count_below
from faceval_gui.stats.engine import Held


class Band:
    """Every impostor pair from `low` up to `high`, and the load of those above under these `weights`."""

    def __init__(self, blocks: Blocks, low: float, high: float, weights: Floats, wide: int) -> None:
        self.low, self.high, self.weights, parts = low, high, weights, {}

        def above(block: Held, row: int, column: int) -> Held:
            reached = block >= high
            parts[row, column] = blocks.chosen(block, (block >= low) ^ reached, row, column)
            return blocks.engine.cast(reached, "float32")

        self._load_above = blocks.load(above, weights, wide)
        pairs = Pairs.joined([parts[corner] for corner in sorted(parts)])
        self._pairs = pairs[np.argsort(pairs.scores)]

    def holds(self, low: float, high: float) -> bool:
        return self.low <= low and high <= self.high

    def scores(self, low: float, high: float) -> Floats:
        return self._pairs.scores[slice(*count_below(self._pairs.scores, [low, high]))]

    def load(self, threshold: float) -> Floats:
        return self._load_above + by_photo(self._pairs[count_below(self._pairs.scores, threshold) :], self.weights)
