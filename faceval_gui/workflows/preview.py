"""A look at the start of a file, so that the user can check how it will be read."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import Ambiguous, FaceValError
from faceval_gui.core.words import counted
from faceval_gui.sources import archives, columns, embedding_files
from faceval_gui.sources.folders import PHOTO_SUFFIXES
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.projectfile import is_project
from faceval_gui.sources.score_files import open_table, read_scores, side_by_side
from faceval_gui.sources.tables import Table
from faceval_gui.workflows.load import SAMPLE, Kind, existing, kind_of


@dataclass(frozen=True)
class Preview:
    """`label`, `people` and `scores` are FaceVal's own choice of columns. A list has no columns to choose."""

    given: Input
    kind: Kind
    table: Table | None = None
    is_list: bool = False
    label: str = ""
    people: tuple[str, ...] = ()
    scores: tuple[str, ...] = ()
    numeric: dict[str, str] = field(default_factory=dict)  # titles by name

    @property
    def titles(self) -> list[str]:
        return self.table.titles if self.table else []

    @property
    def names(self) -> list[str]:
        return self.table.names if self.table else []

    def column(self, place: int) -> list[str]:
        return [(cell or "")[:60] for cell in self.table.cells.head.to_series(place)] if self.table else []

    def values(self, name: str) -> list[str]:
        return list(dict.fromkeys(self.table.some(name)))[:20] if self.table and name else []

    def outline(self, given: Input) -> str:
        """What these choices make of the first rows. An error says what is still needed."""
        if self.kind == "embeddings":
            if not (given.labels if self.is_list else given.label_column or not self.table):
                raise FaceValError("Choose the names that say who is in each row.")
            return "Use the measure that your system uses: a threshold does not carry from one to the other."
        assert self.table
        if not (self.is_list or given.score_column):
            raise FaceValError("Tick at least one column of scores.")
        if given.impostors:
            return f"This file's scores are read as genuine, and {Path(given.impostors).name}'s as impostors'."
        if not (given.label_column or given.id_columns or side_by_side(self.table)):
            if self.is_list:
                raise FaceValError(
                    "This is one list of scores. If they are the genuine ones, choose the impostors' too."
                )
            raise FaceValError("Say which pairs are the same person: by a label, by their two people, or by file.")
        # These rows may lack the label that was chosen.
        with suppress(Ambiguous) if given.genuine_label else nullcontext():
            systems = read_scores(_start(self.table), given)
            sizes = len(systems[0].genuine), len(systems[0].impostor)
            ways = {"distances" if each.distances else "similarities" for each in systems}
            way = f", and read as {' or '.join(sorted(ways))}" * all(sizes)
            found = f"The first rows are {sizes[0]:,} genuine and {sizes[1]:,} impostor pairs{way}."
            return found + f" They make {counted(len(systems), 'system')}." * (len(systems) > 1)
        return "The first rows do not show which way the scores run."


def preview(given: Input) -> Preview | None:
    """None where there is nothing to choose."""
    if given.path == SAMPLE or (path := existing(given.path)).is_dir() or is_project(path):
        return None
    if path.name.lower().endswith(PHOTO_SUFFIXES):
        return None
    if path.suffix.lower() == ".npy":
        return Preview(given, "embeddings", is_list=True)
    if path.suffix.lower() == ".npz":
        return Preview(given, "embeddings") if _is_raw(path) else None
    table = open_table(path, given.sheet)
    if (kind := kind_of(table, given)) == "embeddings":
        owner = embedding_files.owner_column(table) or (table.names[0] if table.cells.titles is None else "")
        return Preview(given, kind, table, label=owner)
    if kind != "scores":
        return None
    numeric = {name: table.title(name) for name in table.names[:200] if name and table.is_numeric(name)}
    found = Preview(given, kind, table, len(table.names) == 1 or bool(side_by_side(table)), numeric=numeric)
    try:
        chosen = columns.choose_columns(table, given)
    except FaceValError:
        return replace(found, scores=columns.candidates(table, set())[-1:])
    with suppress(FaceValError):  # the people are offered only if they fit the labels
        if chosen.people and read_scores(_start(table), given)[0].who:
            found = replace(found, people=chosen.people)
    # A label that may be the system's own decision is left for the user to choose.
    return replace(found, label=(chosen.label or "") * _is_truth(table, given, chosen), scores=chosen.scores)


def _is_truth(table: Table, given: Input, chosen: columns.Columns) -> bool:
    with suppress(Ambiguous):
        return chosen.certain or bool(read_scores(_start(table), given))
    return False


def _start(table: Table) -> Table:
    return replace(table, cells=replace(table.cells, read=lambda _: table.cells.head))


def _is_raw(path: Path) -> bool:
    """Another system's, and not of length 1, so that the metric matters."""
    with archives.opened(path, "an .npz file") as file:
        if "faceval" in file:
            return False
    vectors = embedding_files.read_npz(path, Input(path)).vectors[:1000]
    return not np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.01)
