"""A project as it would be had one person never been in it. Nothing here touches the disk."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from faceval_gui.core.edits import ACTIONS, Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.words import counted
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import GroupTable, plain
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.project import Data, Project, System
from faceval_gui.sources.scores import Scores, Who
from faceval_gui.workflows.evaluate import evaluated
from faceval_gui.workflows.roster import edited

Kind = TypeVar("Kind", Embeddings, Scores)

BLANK = "***"


@dataclass(frozen=True)
class Removal:
    """The `project` that is left, and the `faces` that left it: some from each system or test set."""

    project: Project
    names: frozenset[str]  # the person's own, and any that it was merged with
    faces: tuple[Embeddings, ...]
    scores: int
    found: bool
    gates: int
    test_sets: int  # left with nothing to compare, and so dropped

    @property
    def photos(self) -> frozenset[str]:
        return frozenset(name for each in self.faces for name in _photos(each))


def without(project: Project, person: str, known: Set[bytes] = frozenset()) -> Removal:
    """A photo is the person's if it is labelled or was relabelled as them, or is a copy of such a one.

    A score is theirs if they are on either side of it. `known` has the `marks` of further photos of theirs.
    """
    scout = _Cutter(project, _aliases(project.edits, person), known)
    for system in project.systems:
        scout.system(system)
    cutter = _Cutter(project, scout.names, known | marks(scout.gone))
    systems = tuple(_with_usable_test(cutter.system(old), old, project.keep_duplicates) for old in project.systems)
    rest = replace(
        project,
        systems=systems,
        edits=tuple(cutter.edits()),
        pairs=project.pairs and cutter.pairs(project.pairs),
        groups=project.groups and cutter.groups(project.groups),
    )
    found = bool(cutter.gone or cutter.scores)
    found |= (rest.edits, rest.pairs, rest.groups) != (project.edits, project.pairs, project.groups)
    report = replace(project.report, title=cutter.text(project.report.title), notes=cutter.text(project.report.notes))
    changes = list(zip(project.systems, systems, strict=True))
    return Removal(
        replace(rest, report=report) if found else project,
        cutter.names,
        tuple(cutter.gone),
        cutter.scores,
        found,
        sum(old.gate is not new.gate for old, new in changes),
        sum(old.test is not None and new.test is None for old, new in changes),
    )


def people_in(project: Project) -> list[str]:
    """Every name in a project's data and edits, whether or not it counts in the figures."""
    names = {edit.to for edit in project.edits if edit.to} | set(_owners(project).values())
    for faces in held(project, Embeddings):
        names |= {*faces.identities.tolist(), *(file.person for file in faces.skipped if file.failure)}
    return sorted(names.union(*(who.names.tolist() for who in named_scores(project))))


def held(project: Project, kind: type[Kind]) -> list[Kind]:
    """By its systems and their test sets."""
    return [data for each in project.systems for data in (each.data, each.test) if isinstance(data, kind)]


def named_scores(project: Project) -> list[Who]:
    return [scores.who for scores in held(project, Scores) if scores.who]


def amount(photos: int, scores: int, photo: str = "photo") -> str:
    return " and ".join(
        [counted(photos, photo)] * bool(photos or not scores) + [counted(scores, "score")] * bool(scores)
    )


def is_comparable(project: Project) -> bool:
    try:
        evaluated(project)
    except FaceValError:
        return False
    return True


def pictures(faces: Embeddings) -> list[bytes]:
    """Each photo's hash, which is the same for every model, or b"" where it has none."""
    hashes = faces.details.get("picture", np.zeros((len(faces), 1)))
    return [each.tobytes() if each.any() else b"" for each in hashes]


def marks(parts: Iterable[Embeddings]) -> set[bytes]:
    """What shows a photo to be the same under any name: its picture's hash, or its embedding."""
    return {mark for faces in parts for mark in (*pictures(faces), *(row.tobytes() for row in faces.vectors))} - {b""}


def _with_usable_test(system: System, before: System, keep_duplicates: bool) -> System:
    if system.test is None or system.test is before.test:
        return system
    usable = is_comparable(Project((System(system.test),), keep_duplicates=keep_duplicates))
    return system if usable else replace(system, test=None)


def _owners(project: Project) -> dict[str, str]:
    return (project.pairs and project.pairs.owners) or {}


def _photos(faces: Embeddings) -> list[str]:
    failed = (file.path for file in faces.skipped if file.failure)
    return [*(faces.names if faces.paths is None else faces.paths).tolist(), *failed]


def _aliases(edits: tuple[Edit, ...], person: str) -> frozenset[str]:
    names, merges = {person}, [{edit.subject, edit.to} for edit in edits if edit.action == "merge"]
    while linked := [pair for pair in merges if len(pair & names) == 1]:
        names.update(*linked)
    return frozenset(names)


def _bears(path: str, names: Set[str]) -> bool:
    """For a file that no label gives to anybody: Ann/notes.txt, or Ann_1.jpg."""
    stem = re.sub(r"[\W_]*\d*\.\w+$", "", path.rpartition("/")[2])
    return stem in names or any(f"/{name}/" in f"/{path}" for name in names)


class _Cutter:
    """Give it the systems first: what it takes from them decides what goes from the rest."""

    def __init__(self, project: Project, names: frozenset[str], known: Set[bytes]) -> None:
        self._edits, self.names, self._known = project.edits, names, known
        self.gone: list[Embeddings] = []
        self.scores = 0
        self._lost: set[str] = set()
        self._left: set[str] = set()
        self._renamed: dict[str, dict[str, None]] = {}  # a photo with no path goes by its row, which moves up
        last = _owners(project) | {edit.subject: edit.to for edit in project.edits if edit.action == "relabel"}
        self._given = {photo for photo, to in last.items() if to in names}  # by the pair table, or by an edit

    def system(self, system: System) -> System:
        data, test = self._data(system.data, True), None if system.test is None else self._data(system.test, False)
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

    def pairs(self, pairs: PairList) -> PairList | None:
        gone = set(pairs.within(self._left | self._lost).lines) - set(pairs.within(self._left).lines)
        is_theirs = self._is_theirs if pairs.by_path else self.names.__contains__
        kept = [
            at
            for at, (line, pair) in enumerate(zip(pairs.lines, pairs.pairs, strict=True))
            if line not in gone and not any(is_theirs(name) for name, _ in pair)
        ]
        return pairs if len(kept) == len(pairs.pairs) else pairs.only(kept) if kept else None

    def groups(self, table: GroupTable) -> GroupTable | None:
        theirs = set(map(plain, self.names))
        if table.by_photo:
            theirs = {key for key in table.groups if _bears(key, theirs)} | set(map(plain, self._lost | self._given))
            theirs -= set(map(plain, self._left))
        kept = {key: group for key, group in table.groups.items() if key not in theirs}
        return table if len(kept) == len(table.groups) else replace(table, groups=kept) if kept else None

    def text(self, words: str) -> str:
        """A number or a letter or two could mean anything, and is left."""
        for name in sorted(self.names, key=len, reverse=True):
            if len(name) >= len(BLANK) and not name.isdigit():
                words = re.sub(rf"(?<!\w){'[ _]'.join(map(re.escape, re.split('[ _]', name)))}(?!\w)", BLANK, words)
        return words

    def _is_theirs(self, photo: str) -> bool:
        """Only for a photo that the data does not have does the path decide."""
        return photo not in self._left and (photo in self._lost or photo in self._given or _bears(photo, self.names))

    def _skipped_of_theirs(self, file: Skipped, given: Set[str]) -> bool:
        return file.path in given or (file.person in self.names if file.failure else _bears(file.path, self.names))

    def _data(self, data: Data, is_edited: bool) -> Data:
        if isinstance(data, Embeddings):
            return self._faces(data, is_edited)
        return self._scores(data) if isinstance(data, Scores) else data

    def _faces(self, faces: Embeddings, is_edited: bool) -> Embeddings:
        """A test set's paths start from another folder, so edits and the pair table say nothing of them."""
        labels = [edit for edit in self._edits if is_edited and edit.action in ("relabel", "merge", "keep")]
        given = self._given if is_edited else set()
        theirs = np.isin(faces.identities, [*self.names]) | np.isin(edited(faces, labels).identities, [*self.names])
        theirs |= np.isin(faces.names, [*given])
        both = zip(pictures(faces), faces.vectors, strict=True)
        theirs |= np.array([one in self._known or other.tobytes() in self._known for one, other in both], bool)
        skipped = dict.fromkeys(file for file in faces.skipped if self._skipped_of_theirs(file, given))
        rest, gone = faces, faces.only(theirs, skipped=list(skipped))
        if len(gone) or skipped:
            rest = faces.only(~theirs, skipped=[file for file in faces.skipped if file not in skipped])
            self.gone.append(gone)
        if is_edited:
            self._lost |= {*faces.names[theirs].tolist(), *(_photos(gone) if faces.paths is not None else ())}
            self._left.update(_photos(rest))
            for old, new in zip(faces.names[~theirs].tolist(), rest.names.tolist(), strict=True):
                self._renamed.setdefault(old, {})[new] = None
        return rest

    def _scores(self, scores: Scores) -> Scores:
        """In a table, letter case does not make another person."""
        names = set(map(plain, self.names))
        if not (who := scores.who) or not (theirs := np.array([plain(each) in names for each in who.names])).any():
            return scores
        rest = scores.only(*(~(theirs[first] | theirs[second]) for first, second in (who.genuine, who.impostor)))
        self.scores += len(scores.genuine) + len(scores.impostor) - len(rest.genuine) - len(rest.impostor)
        # Which of the lines with no score were theirs is not known, so only the number of the others' is kept.
        count = int(np.isnan(rest.genuine).sum() + np.isnan(rest.impostor).sum())
        failed = [replace(file, path=counted(count, "line"), count=count) for file in scores.skipped if file.failure]
        rest.skipped = (*(file for file in scores.skipped if not file.failure), *failed[: bool(count)])
        return rest
