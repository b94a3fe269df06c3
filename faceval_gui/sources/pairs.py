"""Pair lists in the form of LFW's `pairs.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import read_text
from faceval_gui.stats.comparisons import Ints

LIMIT_MB = 200
_NAME, _NUMBER, _GAP = r"(\S.*?)", r"(\d{1,9})", r"[\s,;]+"
HEADER = re.compile(rf"(?:{_NUMBER}{_GAP})?{_NUMBER}")
SAME = re.compile(_GAP.join([_NAME, _NUMBER, _NUMBER]))
DIFFERENT = re.compile(_GAP.join([_NAME, _NUMBER, _NAME, _NUMBER]))

Photo = tuple[str, int]
"""A person, and the number that ends the photo's file name."""


@dataclass(frozen=True, eq=False)
class PairList:
    path: Path
    pairs: list[tuple[Photo, Photo]]
    lines: list[int]
    folds: Ints | None

    @property
    def same(self) -> NDArray[np.bool_]:
        return np.array([first[0] == second[0] for first, second in self.pairs], bool)

    def within(self, paths: Iterable[str]) -> "PairList":
        """The pairs whose photos are both among `paths`, without folds."""
        known = _by_photo(paths)
        kept = [index for index, (first, second) in enumerate(self.pairs) if first in known and second in known]
        return PairList(self.path, [self.pairs[index] for index in kept], [self.lines[index] for index in kept], None)

    def find(self, paths: Iterable[str], where: str) -> list[tuple[str, str]]:
        """Each pair's two photos among `paths`, which look like `Person/Person_0001.jpg`."""
        known = _by_photo(paths)
        for line, pair in zip(self.lines, self.pairs, strict=True):
            for person, number in pair:
                if len(found := known[person, number]) != 1:
                    problem = f"could be {' or '.join(found[:2])}" if found else f"is not in {where}"
                    raise FaceValError(f"Line {line} of {self.path} names photo {number} of {person}, which {problem}.")
        return [(known[first][0], known[second][0]) for first, second in self.pairs]


def read_pairs(path: Path) -> PairList:
    """The header, "folds size" or "size", may be left out. Each fold has `size` pairs of each kind."""
    rows = [(number, line.strip(" \t,;")) for number, line in enumerate(read_text(path, LIMIT_MB).splitlines(), 1)]
    rows = [(number, line) for number, line in rows if line and not line.startswith("#")]
    header = HEADER.fullmatch(rows[0][1]) if rows else None
    rows = rows[bool(header) :]
    if not rows:
        raise FaceValError(f"{path} lists no pairs.")
    pairs = [_pair(line, f"Line {number} of {path}") for number, line in rows]
    folds = None
    if header:
        count, size = int(header[1] or 1), 2 * int(header[2])
        if len(pairs) != count * size:
            raise FaceValError(f"{path} lists {len(pairs):,} pairs, but its first line promises {count * size:,}.")
        folds = np.arange(len(pairs)) // size if count > 1 else None
        same = np.reshape([first[0] == second[0] for first, second in pairs], (count, size)).sum(1)
        if (uneven := same != size // 2).any():
            raise FaceValError(
                f"Fold {uneven.argmax() + 1} of {path} has {same[uneven][0]:,} same-person pairs, "
                f"but the first line promises {size // 2:,}."
            )
    return PairList(path, pairs, [number for number, _ in rows], folds)


def _pair(line: str, where: str) -> tuple[Photo, Photo]:
    if len(line) < 600 and (match := DIFFERENT.fullmatch(line)):
        pair = (match[1], int(match[2])), (match[3], int(match[4]))
    elif len(line) < 600 and (match := SAME.fullmatch(line)):
        pair = (match[1], int(match[2])), (match[1], int(match[3]))
    else:
        raise FaceValError(f"{where} should read 'Name 1 2' or 'Name 1 Other_Name 2', but is '{line[:60]}'.")
    if pair[0] == pair[1]:
        raise FaceValError(f"{where} pairs a photo with itself.")
    return pair


def _by_photo(paths: Iterable[str]) -> defaultdict[Photo, list[str]]:
    known: defaultdict[Photo, list[str]] = defaultdict(list)
    for path in paths:
        parts = PurePosixPath(path.replace("\\", "/"))
        if number := re.search(r"\d+$", parts.stem):
            known[parts.parts[0], int(number[0])].append(path)
    return known
