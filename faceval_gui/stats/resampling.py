"""Bootstrap replicates of the error curves, by reweighting counts rather than redrawing scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.progress import Progress
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, Pairs
from faceval_gui.stats.guarantee import evened_pair_weights

AT_ONCE = 50  # replicates

System = tuple[Comparisons, Floats]
"""Comparisons, and ascending thresholds at which counting is ready."""


@dataclass(frozen=True)
class Replicates:
    """Rates [replicates, thresholds + 2]. The first column accepts everything and the last nothing."""

    fmr: Floats
    fnmr: Floats
    evened: "Replicates | None" = None  # the same draws, if anyone has so many genuine pairs as to be weighed down

    def auc(self) -> Floats:
        return 1 - np.asarray(np.trapezoid(self.fmr, self.fnmr, axis=1))

    def eer(self) -> Floats:
        return np.array([np.interp(0, fnmr - fmr, fnmr) for fmr, fnmr in zip(self.fmr, self.fnmr, strict=True)])

    def fnmr_at(self, targets: Floats) -> Floats:
        """[replicates, targets], at the first threshold whose FMR is within each target."""
        return np.array([fnmr[np.searchsorted(-fmr, -targets)] for fmr, fnmr in zip(self.fmr, self.fnmr, strict=True)])


def resample(systems: Sequence[System], count: int) -> list[Replicates]:
    """Draw people with replacement or, without identities, pairs. The draw is seeded, so results repeat.

    Systems must have scored the same pairs in the same order, and share each draw.
    """
    random, people = np.random.default_rng(0), systems[0][0].people
    if people is None:
        genuine = _by_pair([(comparisons.genuine, edges) for comparisons, edges in systems], count, random)
        impostor = _by_pair([(comparisons.tail, edges) for comparisons, edges in systems], count, random)
        return [_rates(*counts) for counts in zip(genuine, impostor, strict=True)]
    size = int(people.max()) + 1
    draws = random.multinomial(size, np.full(size, 1 / size), count).astype(np.float32).T
    return [_by_person(*system, draws) for system in systems]


def _by_pair(lists: list[tuple[Pairs, Floats]], count: int, random: np.random.Generator) -> list[Floats]:
    """Pairs that fall in the same bins for every system are alike, so one multinomial draw covers them all."""
    from scipy.sparse import csr_array

    shape = [len(edges) + 1 for _, edges in lists]
    if len(lists) == 1:  # sorting the scores is much faster than finding each one's bin
        ((pairs, edges),) = lists
        sizes = np.diff(np.searchsorted(np.sort(pairs.scores), edges), prepend=0, append=len(pairs))
    else:
        sizes = np.bincount(np.ravel_multi_index([_bins(*each) for each in lists], shape))
    (cells,) = np.nonzero(sizes)
    drawn = random.multinomial(sizes.sum(), sizes[cells] / sizes.sum(), count).T
    return [
        (csr_array((np.ones(len(cells)), (own, np.arange(len(cells)))), (width, len(cells))) @ drawn).T
        for own, width in zip(np.unravel_index(cells, shape), shape, strict=True)
    ]


def _by_person(comparisons: Comparisons, edges: Floats, draws: NDArray[np.float32]) -> Replicates:
    """A genuine pair counts as often as its person was drawn; an impostor pair, as the product for its two."""
    from scipy.sparse import csr_array

    people, genuine, (sample, stands_for) = comparisons.people, comparisons.genuine, comparisons.impostor_sample
    assert people is not None and sample.photos is not None
    width = len(edges) + 1
    owned = csr_array((np.ones(len(genuine)), (_bins(genuine, edges), comparisons.owners)), (width, len(draws)))

    # The sample stands in for the rest: scale it to each bin's exact count. A bin that it missed stays constant.
    bins = _bins(sample, edges)
    exact = comparisons.impostors_per_bin(edges)
    sampled = np.bincount(bins, stands_for, width)
    weights = (stands_for * exact[bins] / sampled[bins]).astype(np.float32)
    spread = csr_array((weights, (bins, np.arange(len(bins)))), (width, len(bins)))
    (first, second), parts = people[sample.photos], []
    for start in range(0, draws.shape[1], AT_ONCE):
        Progress.current().report("Resampling people", start, draws.shape[1])
        some = np.ascontiguousarray(draws[:, start : start + AT_ONCE])
        parts.append(spread @ np.multiply(both := some.take(first, 0), some.take(second, 0), out=both))
    counts, impostor = (owned @ draws).T, np.hstack(parts).T + np.where(sampled > 0, 0, exact)
    usable = (counts.sum(1) > 0) & (np.count_nonzero(draws, axis=0) > 1) & (impostor.sum(1) > 0)
    plain, evened = _rates(counts[usable], impostor[usable]), evened_pair_weights(owned.sum(0))
    if evened.min() == 1:
        return plain
    return replace(plain, evened=_rates((owned @ (draws * evened[:, None])).T[usable], impostor[usable]))


def _bins(pairs: Pairs, edges: Floats) -> Ints:
    return np.searchsorted(edges, pairs.scores, "right")


def _rates(genuine: Floats, impostor: Floats) -> Replicates:
    below, rejected = (np.pad(np.cumsum(counts, 1, float), ((0, 0), (1, 0))) for counts in (impostor, genuine))
    return Replicates(1 - below / below[:, -1:], rejected / rejected[:, -1:])
