"""Exact counts over all pairs of photos, in far less memory than their scores would take."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.stats.band import Band
from faceval_gui.stats.blocks import Blocks
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, Pairs, placements, raised_to, require_both_kinds
from faceval_gui.stats.engine import Held

TAIL_SHARE = 0.015
TAIL_LEAST = 50_000
TAIL_MOST = 6_000_000  # enough for the default scenario with 100,000 photos
BAND_MOST = 8_000_000
BULK_SAMPLE = 60_000


class AllPairs(Comparisons):
    """Below the tail, one pass counts the impostor scores at a set of knots.

    The knots are an even grid, each genuine score and the next number above it, which is all that an exact ROC
    curve needs. A question about any other point costs one more pass, whose answer is kept.
    """

    def __init__(self, blocks: Blocks) -> None:
        self.blocks, people, genuine = blocks, blocks.people, blocks.genuine
        impostor_pairs = len(people) * (len(people) - 1) // 2 - len(genuine)
        require_both_kinds(blocks.name, len(genuine), impostor_pairs)
        floor = _floor(blocks, impostor_pairs)
        steps = math.ceil(blocks.reach * 10.0**blocks.decimals) + 1
        grid = np.round(np.arange(-steps, steps + 1) * 10.0**-blocks.decimals, blocks.decimals)
        marks = genuine.scores[genuine.scores <= floor]
        marks = np.concatenate([marks, np.nextafter(marks, np.inf), raised_to(grid, marks)])
        knots = np.append(np.unique(marks[marks <= floor]), np.nextafter(floor, np.inf))
        engine, least = blocks.engine, float(floor)
        self._wide, held_knots = engine.widening(len(knots)), engine.put(knots)

        def tally(block: Held, row: int, column: int) -> tuple[Pairs, Held]:
            return blocks.chosen(block, block > least, row, column), engine.reaching(block.ravel(), held_knots)

        tail, counts = [], engine.put(np.zeros(len(knots), np.int64))
        for some_pairs, some_counts in blocks.map(tally, self._wide):
            tail.append(some_pairs)
            with engine.turn():
                counts += some_counts
        super().__init__(genuine, Pairs.joined(tail), people)
        self.floor, self.impostor_pairs = float(floor), impostor_pairs
        self.least_step = 10.0**-blocks.decimals if floor > blocks.left_out else 0
        self._knots, self._counts = knots, engine.get(counts)
        self._gaps: dict[int, tuple[Floats, Ints]] = {}
        self._band: Band | None = None

    def lowest_impostor(self) -> float:
        """To within the spacing of the knots, and never too high."""
        if len(self.tail) == self.impostor_pairs:
            return super().lowest_impostor()
        return float(self._knots[np.count_nonzero(self._counts == self.impostor_pairs) - 1])

    def false_matches(self, thresholds: ArrayLike) -> Ints:
        wanted = np.maximum(raised_to(thresholds, self._knots), self._knots[0]).ravel()
        counts = super().false_matches(wanted)
        (low,) = np.nonzero(wanted < self._knots[-1])
        after = np.searchsorted(self._knots, wanted[low])
        counts[low] = self._counts[after]
        between = (self._knots[after] != wanted[low]) & (self._counts[after - 1] != self._counts[after])
        self._open_gaps(np.unique(after[between]))
        for index, knot in zip(low[between], after[between], strict=True):
            scores, repeats = self._gaps[knot]
            counts[index] += repeats[scores >= wanted[index]].sum()
        return counts.reshape(np.shape(thresholds))

    def impostor_score(self, rank: int) -> float:
        if rank < len(self.tail):
            return super().impostor_score(rank)
        knot = np.count_nonzero(self._counts > rank)
        self._open_gaps(np.array([knot]))
        scores, repeats = self._gaps[int(knot)]
        return float(scores[::-1][np.searchsorted(np.cumsum(repeats[::-1]), rank - self._counts[knot], "right")])

    def ready_near(self, thresholds: ArrayLike) -> Floats:
        wanted = super().ready_near(thresholds)
        rounded = np.round(wanted, self.blocks.decimals)
        return np.where(wanted > self.floor, wanted, rounded)

    def impostor_wins(self) -> int:
        scores = self.genuine_scores
        return int(self.false_matches(scores).sum()) + int(self.false_matches(np.nextafter(scores, np.inf)).sum())

    def impostor_load(self, weights: Floats) -> Floats:
        assert self.people is not None
        load: Floats = weights * (weights.sum() - np.bincount(self.people, weights)[self.people])
        return load

    def false_match_load(self, threshold: float, weights: Floats) -> Floats:
        if threshold > self.floor:
            return super().false_match_load(threshold, weights)
        least, engine = float(max(raised_to(threshold, self._knots), self._knots[0])), self.blocks.engine
        if (band := self._band) and band.weights is weights and band.holds(least, least):
            return band.load(least)
        return self.blocks.load(lambda block, *_: engine.cast(block >= least, "float32"), weights, self._wide)

    def expect(self, rank: int, weights: Floats) -> None:
        """A search goes on toward stricter thresholds, so most of the band lies on that side."""
        if rank < len(self.tail):
            return
        knot, band = int(np.count_nonzero(self._counts > rank)), self._band
        if band and band.weights is weights and band.holds(*self._knots[knot - 1 : knot + 1]):
            return
        reach = min(rank // 2, BAND_MOST)
        low = min(knot - 1, int(np.count_nonzero(self._counts > rank + reach // 16)))
        high = max(knot, int(np.count_nonzero(self._counts >= rank - reach)) - 1)
        if self._counts[low] - self._counts[high] <= 2 * BAND_MOST:  # one gap can hold any number of tied scores
            self._band = Band(self.blocks, float(self._knots[low]), float(self._knots[high]), weights, self._wide)

    def placement_load(self) -> Floats:
        """Scores are rounded to about 0.00003 for this. It serves only to estimate a variance."""
        steps = 2**15
        scale = steps / self.blocks.reach
        table = placements(self.genuine_scores, np.arange(-2 * steps, 2 * steps) / scale).astype(np.float32)
        table[0] = 0  # for the entries that are left out
        held = self.blocks.engine.put(table)

        def shares(block: Held, row: int, column: int) -> Held:
            return held.take(self.blocks.engine.cast(block * scale + (2 * steps + 0.5), "int64"))

        return self.blocks.load(shares, np.ones(len(self.blocks.order)), self._wide)

    def impostor_moments(self) -> tuple[float, float]:
        total, squares = self.blocks.impostor_sums()
        mean = float(total / self.impostor_pairs)
        return mean, max(0.0, float(squares / self.impostor_pairs) - mean**2)

    def grouped_impostors(self) -> tuple[Floats, Floats]:
        (scores, counts), between = super().grouped_impostors(), -np.diff(self._counts)
        return np.append((self._knots[:-1] + self._knots[1:]) / 2, scores), np.append(between, counts)

    def among(self, photos: NDArray[np.bool_], name: str) -> "AllPairs":
        assert self.people is not None
        people = np.unique(self.people[photos], return_inverse=True)[1]
        rows = np.argsort(self.blocks.order)[photos]
        return AllPairs(type(self.blocks)(self.blocks.unit, people, name, rows, self.blocks.engine))

    @cached_property
    def impostor_sample(self) -> tuple[Pairs, Floats]:
        """With pairs drawn at random from below the tail."""
        (high, stands_for), low = super().impostor_sample, self.blocks.random_impostors(BULK_SAMPLE)
        low = low[low.scores <= self.floor]
        each = (self.impostor_pairs - len(self.tail)) / max(1, len(low))
        return Pairs.joined([high, low]), np.append(stands_for, np.full(len(low), each))

    @cached_property
    def person_pairs(self) -> int:
        people = int(np.count_nonzero(self.blocks.sizes))
        return people * (people - 1) // 2

    def _open_gaps(self, knots: Ints) -> None:
        """Find the distinct scores, and their repeats, between each of these knots and the one before."""
        for knot in map(int, knots):
            if knot not in self._gaps and (band := self._band) and band.holds(*self._knots[knot - 1 : knot + 1]):
                self._gaps[knot] = np.unique(band.scores(*self._knots[knot - 1 : knot + 1]), return_counts=True)
        wanted = [int(knot) for knot in knots if knot not in self._gaps]
        if not wanted:
            return
        ends = self._knots[np.array(wanted)[:, None] + [-1, 0]]
        held = self.blocks.engine.put(ends.ravel())

        def gather(block: Held, row: int, column: int) -> list[tuple[Floats, Ints]]:
            some = np.sort(self.blocks.engine.within(block.ravel(), held))
            return [np.unique(some[start:stop], return_counts=True) for start, stop in np.searchsorted(some, ends)]

        for knot, *parts in zip(wanted, *self.blocks.map(gather, self._wide), strict=True):
            scores, repeats = map(np.concatenate, zip(*parts, strict=True))
            order = np.argsort(scores)
            self._gaps[knot] = scores[order], repeats[order]


def _floor(blocks: Blocks, impostor_pairs: int) -> np.float32:
    """A score with about the wanted number of impostor scores above it."""
    share = np.clip(impostor_pairs * TAIL_SHARE, TAIL_LEAST, TAIL_MOST) / impostor_pairs
    if share >= 1 or not len(sample := blocks.some_impostors(int(np.clip(math.sqrt(100 / share), 384, 4096)))):
        return blocks.left_out
    return np.float32(np.sort(sample)[-1 - int(share * len(sample))])
