"""Which level of nested folders holds the people, judged by how alike the faces are."""

from collections.abc import Sequence

import numpy as np

from faceval_gui.stats.comparisons import Floats

STRANGERS = 0.4  # of the way from strangers' mean score to one folder's: two visits of a person lie well above this


def people_of(unit: Floats, paths: Sequence[str], level: int | None = None) -> tuple[int, list[str]]:
    """The level, and each photo's person.

    Ann/visit/1.jpg and Sales/Ann/1.jpg look the same as paths. Only in the second are the subfolders of a top folder
    as unlike as strangers. A name in two groups is one person if the faces say so, as in train/Ann and test/Ann.
    """
    folders = [path.split("/")[:-1] for path in paths]

    def down_to(depth: int) -> list[str]:
        return ["/".join(parts[:depth]) for parts in folders]

    deepest = max(map(len, folders))
    leaves, everyone = _sums(unit, down_to(deepest)), _sums(unit, down_to(0))

    def are_strangers(together: Floats, apart: Floats) -> bool:
        """Of the pairs that one grouping has, and a finer one has not."""
        if not (leaves[1] and together[1] > apart[1] and everyone[1] > leaves[1]):
            return False
        rest = everyone - together if everyone[1] > together[1] else np.array([0, 1])
        low, high, mean = (sums[0] / sums[1] for sums in (rest, leaves, together - apart))
        return bool(mean - low < STRANGERS * (high - low))

    if level is None:
        level = 1
        while level < deepest:
            here, below = (_sums(unit, down_to(depth)) for depth in (level, level + 1))
            only_wraps = here[1] == below[1] == everyone[1]
            if not (only_wraps or are_strangers(here, below)):
                break
            level += 1
    names, whole = [parts[:level][-1] for parts in folders], down_to(level)
    return level, whole if are_strangers(_sums(unit, names), _sums(unit, whole)) else names


def _sums(unit: Floats, groups: Sequence[str]) -> Floats:
    """The sum of the scores of all pairs within each group, and their number, both doubled."""
    numbers = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(numbers)
    totals = np.add.reduceat(unit[np.argsort(numbers)], np.cumsum(sizes) - sizes, dtype=float)
    return np.array([(totals**2).sum() - len(unit), sizes @ (sizes - 1)], float)
