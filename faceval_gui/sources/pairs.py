"""Pair lists: LFW's `pairs.txt`, or a table with two columns of photos."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import read_text
from faceval_gui.sources import columns
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.manifests import as_listed
from faceval_gui.sources.score_files import open_table
from faceval_gui.sources.tables import Table
from faceval_gui.sources.truth import truth
from faceval_gui.stats.comparisons import Ints

LIMIT_MB = 200
_NAME, _NUMBER, _GAP = r"(\S.*?)", r"(\d{1,9})", r"[\s,;]+"
HEADER = re.compile(rf"(?:{_NUMBER}{_GAP})?{_NUMBER}")
SAME = re.compile(_GAP.join([_NAME, _NUMBER, _NUMBER]))
DIFFERENT = re.compile(_GAP.join([_NAME, _NUMBER, _NAME, _NUMBER]))

Photo = tuple[str, int]
"""A person, and the number that ends the photo's file name; or else a path, and `BY_PATH`."""

BY_PATH = -1


@dataclass(frozen=True, eq=False)
class PairList:
    path: Path
    pairs: list[tuple[Photo, Photo]]
    lines: list[int]
    folds: Ints | None
    labels: list[bool] | None = None  # a table's
    owners: dict[str, str] | None = None  # the person in each photo, if the table says

    @property
    def by_path(self) -> bool:
        return self.labels is not None

    @property
    def same(self) -> NDArray[np.bool_]:
        return np.array(self.labels or [first[0] == second[0] for first, second in self.pairs], bool)

    def people(self) -> dict[str, str]:
        """For a table. Unless it names them, photos that genuine pairs link are a person, named after the first."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        if self.owners:
            return self.owners
        paths, ends = np.unique([[first[0], second[0]] for first, second in self.pairs], return_inverse=True)
        links = ends.reshape(-1, 2)[self.same].T
        group = connected_components(coo_array((np.ones(links.shape[1]), tuple(links)), (len(paths),) * 2))[1]
        return dict(zip(paths.tolist(), paths[np.unique(group, return_index=True)[1]][group].tolist(), strict=True))

    def within(self, paths: Iterable[str]) -> "PairList":
        """The pairs whose photos are both among `paths`, without folds."""
        known = _by_photo(paths)
        kept = [index for index, (first, second) in enumerate(self.pairs) if first in known and second in known]
        return replace(self.only(kept), folds=None)

    def only(self, kept: list[int]) -> "PairList":
        """The folds that are left are numbered afresh."""
        pairs, lines = [self.pairs[index] for index in kept], [self.lines[index] for index in kept]
        labels = self.labels and [self.labels[index] for index in kept]
        paths = {path for pair in pairs for path, _ in pair}
        owners = self.owners and {path: person for path, person in self.owners.items() if path in paths}
        folds = None if self.folds is None else np.unique(self.folds[kept], return_inverse=True)[1]
        return PairList(self.path, pairs, lines, folds if folds is not None and folds.any() else None, labels, owners)

    def find(self, paths: Iterable[str], where: str) -> list[tuple[str, str]]:
        """Each pair's two photos among `paths`, which look like `Person/Person_0001.jpg`."""
        known = _by_photo(paths)
        for line, pair in zip(self.lines, self.pairs, strict=True):
            for person, number in pair:
                if len(found := known[person, number]) != 1:
                    problem = f"could be {' or '.join(found[:2])}" if found else f"is not in {where}"
                    photo = person if number == BY_PATH else f"photo {number} of {person}"
                    raise FaceValError(f"Line {line} of {self.path} names {photo}, which {problem}.")
        return [(known[first][0], known[second][0]) for first, second in self.pairs]


def read_pairs(path: Path) -> PairList:
    table = None
    with suppress(FaceValError):  # LFW's rows have two widths
        table = open_table(path)
    return of_pair_table(table, Input(path)) if table and columns.two_of(table, columns.PHOTOS) else _of_lfw(path)


def of_pair_table(table: Table, given: Input) -> PairList:
    """Without labels or people, a photo's folder names its person."""
    chosen = columns.choose_columns(table, given, need_scores=False)
    assert chosen.photos
    first, second = chosen.photos
    rows = table.rows(first, second, *filter(None, [chosen.label]), *chosen.people or ())
    if not len(rows):
        raise FaceValError(f"{table.path} lists no pairs.")
    genuine, people = truth(rows, chosen, given)
    paths = [[as_listed(path) for path in rows[column]] for column in (first, second)]
    pairs = [((one, BY_PATH), (other, BY_PATH)) for one, other in zip(*paths, strict=True)]
    owners = people and dict(zip(paths[0] + paths[1], people[0][people[1].ravel()].tolist(), strict=True))
    if owners and "" in owners.values():
        raise FaceValError(f"{table.path} needs a 'label' column, as its photos are not in a folder per person.")
    return PairList(table.path, pairs, rows["#"].to_list(), None, genuine.tolist(), owners)


def _of_lfw(path: Path) -> PairList:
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
        known[str(parts), BY_PATH].append(path)
        if number := re.search(r"\d{1,9}$", parts.stem):
            for folder in set(parts.parts[:-1]):
                known[folder, int(number[0])].append(path)
    return known
