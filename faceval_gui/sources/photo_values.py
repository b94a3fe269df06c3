"""A table with a number for each photo: quality ratings, or another system's uncertainty."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.groups import PHOTO_COLUMNS, plain
from faceval_gui.sources.tables import numbers, read_table
from faceval_gui.stats.comparisons import Floats


def read_ratings(path: Path, photos: Sequence[str]) -> Floats:
    """Whole numbers from 1 (worst) to 10, or NaN for a photo that has none."""
    ratings = _read(path, photos, ("rating",))[1]
    if len(wrong := np.flatnonzero(~np.isnan(ratings) & ~np.isin(ratings, range(1, 11)))):
        raise FaceValError(f"{path} rates {photos[wrong[0]]} {ratings[wrong[0]]:g}. Use whole numbers from 1 to 10.")
    return ratings


def read_uncertainty(path: Path, photos: Sequence[str]) -> Floats:
    """The column's name says which way it runs: a higher `quality` is a lower uncertainty."""
    column, values = _read(path, photos, ("uncertainty", "quality"))
    if (missing := np.isnan(values)).any():
        raise FaceValError(
            f"{path} has no {column} for {missing.sum():,} of the photos, such as {photos[int(missing.argmax())]}."
        )
    return -values if column == "quality" else values


def _read(path: Path, photos: Sequence[str], columns: tuple[str, ...]) -> tuple[str, Floats]:
    wanted = f"a 'path' column and one named {' or '.join(map(repr, columns))}, such as: path,{columns[0]}"
    table = read_table(path, lambda names: bool(names & {*PHOTO_COLUMNS} and names & {*columns}), wanted)
    key, column = (next(name for name in names if name in table.names) for names in (PHOTO_COLUMNS, columns))
    rows, found = table.rows(key, column), dict[str, float]()
    for photo, value, line in zip(rows[key], numbers(rows, column, path), rows["#"], strict=True):
        if not np.isnan(value) and found.setdefault(plain(photo), value) != value:
            raise FaceValError(f"Line {line} of {path} gives {photo} another {column} than an earlier line does.")
    values = np.array([found.get(plain(photo), np.nan) for photo in photos])
    if np.isnan(values).all():
        raise FaceValError(f"None of the paths in {path} is one of the photos. They look like '{photos[0]}'.")
    return column, values
