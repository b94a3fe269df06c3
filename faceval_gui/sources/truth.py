"""Which rows of a table are the same person, and who is in them."""

from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import Ambiguous, FaceValError
from faceval_gui.sources.columns import GENUINE, IMPOSTOR, Columns, Two, label_value
from faceval_gui.sources.groups import respelled
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.tables import refuse
from faceval_gui.stats.comparisons import Ints

if TYPE_CHECKING:
    from faceval_gui.sources.dataframes import pl

MOST_SPELLINGS = 50

People = tuple[NDArray[np.str_], Ints]
"""Sorted names, and each row's two places [2, n] among them."""


def labels(rows: "pl.DataFrame", path: Path, column: str = "label", genuine: str | None = None) -> NDArray[np.bool_]:
    """Whether each row is a genuine pair. Given the `genuine` label, every other one is an impostor's."""
    from faceval_gui.sources.dataframes import pl

    cells, left = rows[column], pl.repeat(True, len(rows), eager=True)
    result = ~left
    for _ in range(MOST_SPELLINGS):
        if not left.any():
            break
        cell = cells[first := left.arg_max() or 0]
        value = "" if cell is None else label_value(cell)
        if not value or not (genuine or value in GENUINE + IMPOSTOR):
            raise Ambiguous(
                f"Line {rows['#'][first]} of {path} has the {column} '{value[:40]}'. Use 1 for the same person and 0 "
                "for different people, or say which label means the same person with --genuine-label."
            )
        left ^= (alike := cells.eq_missing(cell))
        if value == label_value(genuine) if genuine else value in GENUINE:
            result |= alike
    if left.any():
        raise FaceValError(f"The column '{column}' of {path} has too many different values to be labels.")
    if genuine and len(rows) and not result.any():
        raise Ambiguous(f"No row of {path} has the {column} '{genuine}'.")
    return result.to_numpy()


def truth(rows: "pl.DataFrame", columns: Columns, given: Input) -> tuple[NDArray[np.bool_], People | None]:
    """Columns of people that nobody named are used only where they agree with the labels. So are photos' folders."""
    path, people = Path(given.path), None
    if columns.people:
        people = numbered(rows, columns.people, path)
    elif columns.photos:
        people = numbered(rows, columns.photos, path, lambda photo: PurePosixPath(photo).parent.name)
    if not columns.label:
        assert people
        return np.equal(*people[1]), people
    genuine = labels(rows, path, columns.label, given.genuine_label)
    if not people or not (wrong := (equal := np.equal(*people[1])) != genuine).any():
        return genuine, people
    if columns.people and (given.id_columns or equal.any()):
        line, (first, second) = int(wrong.argmax()), columns.people
        raise Ambiguous(
            f"Line {rows['#'][line]} of {path} pairs '{rows[first][line]}' with '{rows[second][line]}', but its "
            f"{columns.label} says {'the same person' if genuine[line] else 'different people'}. Mend it, or go by "
            f"the people alone with --id-columns {first},{second}."
        )
    return genuine, None


def numbered(rows: "pl.DataFrame", two: Two, path: Path, whose: Callable[[str], str] = str) -> People:
    """Letter case does not make another person."""
    from faceval_gui.sources.dataframes import pl

    for column in two:
        refuse(rows, pl.col(column) == "", column, path, "Each pair needs both.")
    cells = pl.concat([rows[column].unique() for column in two]).unique().sort()
    typed = [whose(cell.replace("\\", "/")) for cell in cells]
    names, number = np.unique(np.array(respelled(typed), str), return_inverse=True)
    number = number.astype(np.int32)
    return names, np.stack([number[rows[column].cast(pl.Enum(cells)).to_physical().to_numpy()] for column in two])
