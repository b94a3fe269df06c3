"""A project as it would be had one person never been in it. Nothing here touches the disk."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.edits import ACTIONS, Edit
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import identity
from faceval_gui.sources.groups import GroupTable, plain
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.project import Data, Project, System
from faceval_gui.workflows.roster import edited

BLANK = "***"


@dataclass(frozen=True)
class Removal:
    """The `project` that is left, and the `faces` that left it: some from each system or test set."""

    project: Project
    names: frozenset[str]  # the person's own, and any that it was merged with
    faces: tuple[Embeddings, ...]
    found: bool
    gates: int
    test_sets: int  # left with nothing to compare, and so dropped

    @property
    def photos(self) -> frozenset[str]:
        return frozenset(name for each in self.faces for name in _photos(each))


def without(project: Project, person: str, known: Set[bytes] = frozenset()) -> Removal:
    """A photo is the person's if it is filed under their name, was relabelled as them, or is a copy of such a one.

    `known` has the `marks` of further photos of theirs.
    """
    scout = _Cutter(project.edits, _aliases(project.edits, person), known)
    for system in project.systems:
        scout.system(system)
    cutter = _Cutter(project.edits, scout.names, known | marks(scout.gone))
    systems = tuple(cutter.system(system) for system in project.systems)
    paths = [path for each in systems if isinstance(each.data, Embeddings) for path in _photos(each.data)]
    rest = replace(
        project,
        systems=systems,
        edits=tuple(cutter.edits()),
        pairs=project.pairs and cutter.pairs(project.pairs, paths),
        groups=project.groups and cutter.groups(project.groups),
    )
    found = bool(cutter.gone) or (rest.edits, rest.pairs, rest.groups) != (project.edits, project.pairs, project.groups)
    report = replace(project.report, title=cutter.text(project.report.title), notes=cutter.text(project.report.notes))
    changes = list(zip(project.systems, systems, strict=True))
    return Removal(
        replace(rest, report=report) if found else project,
        cutter.names,
        tuple(cutter.gone),
        found,
        sum(old.gate is not new.gate for old, new in changes),
        sum(old.test is not None and new.test is None for old, new in changes),
    )


def people_in(project: Project) -> list[str]:
    """Every name that a project holds, whether or not it counts in the figures."""
    names = {edit.to for edit in project.edits if edit.to}
    for faces in faces_in(project):
        names |= {*faces.identities.tolist(), *(_whose(file) for file in faces.skipped if file.failure)}
    return sorted(names)


def faces_in(project: Project) -> list[Embeddings]:
    return [data for each in project.systems for data in (each.data, each.test) if isinstance(data, Embeddings)]


def is_comparable(faces: Embeddings) -> bool:
    return 1 < len(np.unique(faces.identities)) < len(faces)


def pictures(faces: Embeddings) -> list[bytes]:
    """Each photo's hash, which is the same for every model, or b"" where it has none."""
    hashes = faces.details.get("picture", np.zeros((len(faces), 1)))
    return [each.tobytes() if each.any() else b"" for each in hashes]


def marks(parts: Iterable[Embeddings]) -> set[bytes]:
    """What shows a photo to be the same under any name: its picture's hash, or its embedding."""
    return {mark for faces in parts for mark in (*pictures(faces), *(row.tobytes() for row in faces.vectors))} - {b""}


def _only(faces: Embeddings, rows: NDArray[np.bool_], skipped: list[Skipped]) -> Embeddings:
    details = {name: values[rows] for name, values in faces.details.items()}
    about: dict[str, Any] = {"pipeline": faces.pipeline, "skipped": skipped, "details": details, "name": faces.name}
    paths = None if faces.paths is None else faces.paths[rows]
    return Embeddings(faces.vectors[rows], faces.identities[rows], paths, **about)


def _only_pairs(pairs: PairList, kept: list[int]) -> PairList:
    folds = None if pairs.folds is None else np.unique(pairs.folds[kept], return_inverse=True)[1]
    listed, lines = [pairs.pairs[at] for at in kept], [pairs.lines[at] for at in kept]
    return PairList(pairs.path, listed, lines, folds if folds is not None and folds.any() else None)


def _whose(file: Skipped) -> str:
    return identity(file.path)


def _photos(faces: Embeddings) -> list[str]:
    return [*(faces.names if faces.paths is None else faces.paths).tolist(), *(file.path for file in faces.skipped)]


def _aliases(edits: tuple[Edit, ...], person: str) -> frozenset[str]:
    names, merges = {person}, [{edit.subject, edit.to} for edit in edits if edit.action == "merge"]
    while linked := [pair for pair in merges if len(pair & names) == 1]:
        names.update(*linked)
    return frozenset(names)


class _Cutter:
    """Give it the systems first: what it takes from them decides what goes from the rest."""

    def __init__(self, edits: tuple[Edit, ...], names: frozenset[str], known: Set[bytes]) -> None:
        self._edits, self.names, self._known = edits, names, known
        self.gone: list[Embeddings] = []
        self._lost: set[str] = set()
        self._renamed: dict[str, dict[str, None]] = {}  # a photo with no path goes by its row, which moves up
        last = {edit.subject: edit.to for edit in edits if edit.action == "relabel"}
        self._relabelled = {photo for photo, to in last.items() if to in names}

    def system(self, system: System) -> System:
        data, test = self._data(system.data, True), None if system.test is None else self._data(system.test, False)
        if isinstance(test, Embeddings) and test is not system.test and not is_comparable(test):
            test = None
        # A gate is a summary of the faces that it was fitted on. It stays only if those are known to be others'.
        gate = system.gate
        if gate and not (isinstance(data, Embeddings) and gate.fitted_on == data.fingerprint):
            gate = None
        markers = tuple(replace(marker, name=self.text(marker.name)) for marker in system.markers)
        return replace(system, data=data, test=test, gate=gate, markers=markers)

    def edits(self) -> Iterator[Edit]:
        for edit in self._edits:
            is_photo = ACTIONS[edit.action][0] == "photo"
            if edit.to in self.names or (not is_photo and edit.subject in self.names):
                continue
            if is_photo and edit.subject in self._renamed:
                yield from (replace(edit, subject=name) for name in self._renamed[edit.subject])
            elif not (is_photo and self._is_theirs(edit.subject)):
                yield edit

    def pairs(self, pairs: PairList, paths: list[str]) -> PairList | None:
        known = set(pairs.within(paths).lines)
        gone = set(pairs.within([*paths, *self._lost]).lines) - known
        kept = [
            at
            for at, (line, pair) in enumerate(zip(pairs.lines, pairs.pairs, strict=True))
            if line not in gone and self.names.isdisjoint(person for person, _ in pair)
        ]
        if len(kept) in (0, len(pairs.pairs)):
            return pairs if kept else None
        return _only_pairs(pairs, kept)

    def groups(self, table: GroupTable) -> GroupTable | None:
        theirs = {plain(name) for name in (*self.names, *(self._lost if table.by_photo else ()))}
        kept = {
            key: group
            for key, group in table.groups.items()
            if key not in theirs and not (table.by_photo and identity(key) in theirs)
        }
        return table if len(kept) == len(table.groups) else replace(table, groups=kept) if kept else None

    def text(self, words: str) -> str:
        """A number or a letter or two could mean anything, and is left."""
        for name in sorted(self.names, key=len, reverse=True):
            if len(name) >= len(BLANK) and not name.isdigit():
                words = re.sub(rf"(?<!\w){'[ _]'.join(map(re.escape, re.split('[ _]', name)))}(?!\w)", BLANK, words)
        return words

    def _is_theirs(self, photo: str) -> bool:
        return identity(photo) in self.names or photo in self._relabelled or photo in self._lost

    def _names_them(self, file: Skipped) -> bool:
        """A file outside every subfolder is nobody's, but may be called Ann_1.jpg."""
        loose = "/" not in file.path and re.sub(r"[\W_]*\d*\.\w+$", "", file.path) in self.names
        return loose or _whose(file) in self.names or file.path in self._relabelled

    def _data(self, faces: Data, is_edited: bool) -> Data:
        if not isinstance(faces, Embeddings):
            return faces
        labels = [edit for edit in self._edits if is_edited and edit.action in ("relabel", "merge", "keep")]
        theirs = np.isin(faces.identities, list(self.names)) | np.isin(edited(faces, labels).identities, [*self.names])
        if faces.paths is not None:
            theirs |= np.array(["/" in path and identity(path) in self.names for path in faces.paths.tolist()], bool)
        both = zip(pictures(faces), faces.vectors, strict=True)
        theirs |= np.array([one in self._known or other.tobytes() in self._known for one, other in both], bool)
        skipped = [file for file in faces.skipped if self._names_them(file)]
        rest = faces
        if theirs.any() or skipped:
            rest = _only(faces, ~theirs, [file for file in faces.skipped if not self._names_them(file)])
            self.gone.append(_only(faces, theirs, skipped))
        if is_edited:
            self._lost |= {*faces.names[theirs].tolist(), *(file.path for file in skipped)}
            for old, new in zip(faces.names[~theirs].tolist(), rest.names.tolist(), strict=True):
                self._renamed.setdefault(old, {})[new] = None
        return rest
