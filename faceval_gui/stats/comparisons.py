"""Scored pairs of photos, and the exact counts that every curve and rate is built on."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

SAMPLED_WHOLE = 8_000  # the highest impostor pairs, which `impostor_sample` never thins


@dataclass(frozen=True)
class Pairs:
    """`scores` [n] in any order and, where they are known, the numbers of each pair's two `photos` [2, n]."""

    scores: Floats
    photos: Ints | None = None

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: Any) -> "Pairs":
        if isinstance(which, np.ndarray):  # `take` is several times as fast as indexing along a second axis
            which = np.flatnonzero(which) if which.dtype == bool else which
            return Pairs(self.scores.take(which), None if self.photos is None else self.photos.take(which, 1))
        return Pairs(self.scores[which], None if self.photos is None else self.photos[:, which])

    @staticmethod
    def joined(parts: "Sequence[Pairs]") -> "Pairs":
        photos = [part.photos for part in parts if part.photos is not None]
        return Pairs(np.concatenate([part.scores for part in parts]), np.hstack(photos))


def raised_to(thresholds: ArrayLike, like: Floats) -> Floats:
    """The least numbers of `like`'s type that are not below `thresholds`. They accept the very same scores."""
    wanted = np.asarray(thresholds, np.float64)
    with np.errstate(over="ignore"):
        near = wanted.astype(like.dtype)
        return np.where(near < wanted, np.nextafter(near, np.inf), near)


def placements(ascending: Floats, scores: Floats) -> Floats:
    """The share of `ascending` that each score is above, with ties counting half."""
    order, result = np.argsort(scores), np.empty(len(scores))  # sorted keys are searched several times as fast
    result[order] = np.searchsorted(ascending, keys := scores[order]) + np.searchsorted(ascending, keys, "right")
    return result / (2 * len(ascending))


def grouped(ascending: Floats) -> tuple[Floats, Floats]:
    """(mean scores, counts) of at most about 20,000 runs. The runs are shortest at the ends, where errors are."""
    if not len(ascending):
        return np.empty(0), np.empty(0)
    from_an_end = np.geomspace(1, len(ascending), 10_000).astype(int)
    starts = np.unique(np.append(from_an_end - 1, len(ascending) - from_an_end))
    counts = np.diff(starts, append=len(ascending)).astype(float)
    return np.add.reduceat(ascending, starts, dtype=float) / counts, counts


def count_below(ascending: Floats, thresholds: ArrayLike) -> Ints:
    return np.searchsorted(ascending, raised_to(thresholds, ascending))


class Comparisons:
    """Every genuine pair, and the `tail`: every impostor pair that scores above `floor`.

    Here the tail is all of them. `AllPairs` keeps only the highest, and answers the same questions exactly.
    `people` gives the person in each photo, numbered from 0, or is None where identities are unknown.
    """

    def __init__(self, genuine: Pairs, tail: Pairs, people: Ints | None = None) -> None:
        self.genuine, self.tail, self.people = genuine, tail, people
        self.floor, self.least_step = -np.inf, 0.0  # the step between thresholds that are ready
        self.impostor_pairs = len(tail)
        with ThreadPoolExecutor(1) as pool:
            sorting = pool.submit(np.sort, genuine.scores)
            self.tail_scores: Floats = np.sort(tail.scores)
            self.genuine_scores: Floats = sorting.result()

    @property
    def genuine_pairs(self) -> int:
        return len(self.genuine)

    @property
    def score_range(self) -> tuple[float, float]:
        ends = [self.genuine_scores[0], self.genuine_scores[-1], self.lowest_impostor(), self.impostor_score(0)]
        return float(min(ends)), float(max(ends))

    def lowest_impostor(self) -> float:
        return float(self.tail_scores[0])

    def false_non_matches(self, thresholds: ArrayLike) -> Ints:
        """How many genuine scores are below each threshold."""
        return count_below(self.genuine_scores, thresholds)

    def false_matches(self, thresholds: ArrayLike) -> Ints:
        """How many impostor scores are at or above each threshold."""
        return len(self.tail) - count_below(self.tail_scores, thresholds)

    def impostors_per_bin(self, edges: Floats) -> Ints:
        """Below the first of the ascending `edges`, between each two, and from the last one up."""
        return -np.diff(self.false_matches(edges), prepend=self.impostor_pairs, append=0)

    def impostor_score(self, rank: int) -> float:
        """The impostor score with `rank` others above it: 0 is the highest."""
        return float(self.tail_scores[-1 - rank])

    def ready_near(self, thresholds: ArrayLike) -> Floats:
        """The nearest thresholds at which counting takes only a binary search."""
        return np.asarray(thresholds, np.float64)

    def decide_alike(self, first: float, second: float) -> bool:
        """True only if the two thresholds accept the very same pairs. It never takes more than a binary search."""
        both = [first, second]
        if min(both) <= self.floor:
            return not np.ptp(raised_to(both, self.tail_scores))
        return not (np.ptp(self.false_matches(both)) or np.ptp(self.false_non_matches(both)))

    def impostor_wins(self) -> int:
        """Over all (genuine, impostor) couples: 2 where the impostor scores higher, and 1 for a tie."""
        if self.genuine_pairs > len(self.tail):
            return _wins_over(self.genuine_scores, self.tail_scores)
        return 2 * self.genuine_pairs * len(self.tail) - _wins_over(self.tail_scores, self.genuine_scores)

    def impostor_load(self, weights: Floats) -> Floats:
        """Per photo, its impostor pairs, each weighing the product of its two photos' `weights`."""
        return by_photo(self.tail, weights)

    def false_match_load(self, threshold: float, weights: Floats) -> Floats:
        """The part of `impostor_load` that `threshold` accepts. Several rows of `weights` give as many of loads."""
        return by_photo(self.ranked_tail[: int(self.false_matches(threshold))], weights)

    def expect(self, rank: int, weights: Floats) -> None:
        """Get ready for questions about the scores near this rank, and about their loads under these `weights`."""

    def placement_load(self) -> Floats:
        """Per photo, the sum over its impostor pairs of the share of genuine pairs that they outscore."""
        assert self.people is not None and self.tail.photos is not None
        shares = placements(self.genuine_scores, self.tail.scores)
        return np.bincount(self.tail.photos.ravel(), np.tile(shares, 2), len(self.people)).astype(float)

    def impostor_moments(self) -> tuple[float, float]:
        """The impostor scores' mean and variance."""
        return float(self.tail_scores.mean(dtype=float)), float(self.tail_scores.var(dtype=float))

    def grouped_impostors(self) -> tuple[Floats, Floats]:
        return grouped(self.tail_scores)

    def among(self, photos: NDArray[np.bool_], name: str) -> "Comparisons":
        """The pairs whose photos are both chosen, with those photos and their people numbered afresh."""
        assert self.people is not None and self.genuine.photos is not None and self.tail.photos is not None
        number, kept = np.cumsum(photos) - 1, []
        for scores, both in ((self.genuine.scores, self.genuine.photos), (self.tail.scores, self.tail.photos)):
            inside = photos[both[0]] & photos[both[1]]
            kept.append(Pairs(scores[inside], number[both[:, inside]]))
        require_both_kinds(name, *map(len, kept))
        return Comparisons(kept[0], kept[1], np.unique(self.people[photos], return_inverse=True)[1])

    @cached_property
    def impostor_sample(self) -> tuple[Pairs, Floats]:
        """Impostor pairs, and how many each stands for. A pair's chance of being here falls with its rank."""
        stands_for = np.maximum(1, np.arange(len(self.tail)) / SAMPLED_WHOLE)
        kept = np.random.default_rng(0).random(len(self.tail)) * stands_for < 1
        return self.ranked_tail[kept], stands_for[kept]

    @cached_property
    def owners(self) -> Ints:
        """The person in each genuine pair."""
        assert self.people is not None and self.genuine.photos is not None
        return np.asarray(self.people[self.genuine.photos[0]])

    @cached_property
    def ranked_tail(self) -> Pairs:
        """Highest first."""
        return self.tail[np.argsort(-self.tail.scores)]

    @cached_property
    def ranked_genuine(self) -> Pairs:
        """Lowest first."""
        return self.genuine[np.argsort(self.genuine.scores)]

    @cached_property
    def person_pairs(self) -> int:
        """How many different pairs of people the impostor pairs come from."""
        assert self.people is not None and self.tail.photos is not None
        count = int(self.people.max()) + 1
        first, second = self.people.astype(np.min_scalar_type(-(count**2))).take(self.tail.photos)
        (couples := np.minimum(first, second) * count + np.maximum(first, second)).sort()
        return 1 + int(np.count_nonzero(np.diff(couples)))


def by_photo(pairs: Pairs, weights: Floats) -> Floats:
    assert pairs.photos is not None
    if weights.ndim > 1:
        return np.stack([by_photo(pairs, each) for each in weights])
    first, second = pairs.photos
    partners = np.bincount(first, weights[second], len(weights)) + np.bincount(second, weights[first], len(weights))
    return partners * weights


def require_both_kinds(name: str, genuine: int, impostor: int) -> None:
    if not impostor:
        raise FaceValError(f"{name} has no pairs of different people (impostor pairs), so it needs more people.")
    if not genuine:
        raise FaceValError(
            f"{name} has no same-person (genuine) pairs: at least one person needs two photos with a usable face."
        )


def _wins_over(many: Floats, few: Floats) -> int:
    """2 for each couple in which the score from `few` is higher, and 1 for each tie. Both are ascending."""

    def wins(keys: Floats) -> int:
        # Searching only the stretch that these keys span keeps the search in the processor's cache.
        start, stop = np.searchsorted(many, keys[0]), np.searchsorted(many, keys[-1], "right")
        stretch = many[start:stop]
        if not len(stretch):
            return 2 * int(start) * len(keys)
        below = np.searchsorted(stretch, keys)
        tied = stretch.take(below, mode="clip") == keys
        ties = np.searchsorted(stretch, keys[tied], "right") - below[tied]
        return 2 * (int(below.sum()) + int(start) * len(keys)) + int(ties.sum())

    with ThreadPoolExecutor(2) as pool:
        return sum(pool.map(wins, np.array_split(few, -(-len(few) // 16_384)))) if len(few) else 0
