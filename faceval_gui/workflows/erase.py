"""Erases one person from a project, and from all that FaceVal keeps beside it. Photos are only ever read."""

from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import FACE
from faceval_gui.core.files import sweep
from faceval_gui.core.words import counted
from faceval_gui.sources import archives, manifests
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PhotoFolder, read_photo
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.pairs import of_pair_table
from faceval_gui.sources.project import Project, System
from faceval_gui.sources.projectfile import is_project, load_project, save_project
from faceval_gui.sources.recovery import (
    delete_copy,
    read_copy,
    recovery_files,
    recovery_folder,
    write_choices,
    write_data,
)
from faceval_gui.sources.score_files import open_table
from faceval_gui.vision.cache import forget
from faceval_gui.workflows.load import existing, kind_of, photos_in
from faceval_gui.workflows.removal import Removal, amount, held, marks, people_in, pictures, without

ALIKE = 0.7  # a cached face this similar goes too: it may be an older photo of them, and is cheap to read again
BITS_APART = 40  # of a picture's hash, which a GPU's decoder moves a little
UNTOUCHED = (
    "Their photos, and files that were exported or copied, are not touched. "
    "Delete their photos and their rows in your own tables too, or reading those again brings them back."
)


@dataclass(frozen=True)
class Erased:
    """How much went. It names nobody, so it can be kept as a record."""

    photos: int
    cached: int
    recovery_copies: int
    gates: int = 0
    test_sets: int = 0
    scores: int = 0

    def __str__(self) -> str:
        copies = counted(self.recovery_copies, "recovery copy", "recovery copies")
        words = f"Erased {'the data of ' * bool(self.photos)}{amount(self.photos, self.scores)}"
        words += f", and {counted(self.cached, 'cached face')}." if self.photos else "."
        words += f" They are also gone from {copies}." * bool(self.recovery_copies)
        words += f" Removed {counted(self.gates, 'gate')} fitted on them; fit again." * bool(self.gates)
        return words + f" Removed {counted(self.test_sets, 'test set')} with no pairs left." * bool(self.test_sets)


@dataclass(frozen=True)
class Erasure:
    """What is about to be erased, to put to the user first."""

    source: Path
    names: frozenset[str]
    photos: frozenset[str]
    removal: Removal | None = None  # photos have only the cache to erase from

    def carry_out(self) -> Erased:
        """The file comes last. Only it says which faces are theirs, so an erasure that is cut short can be repeated."""
        if not self.removal:
            found = _hashes(self.source / photo for photo in self.photos)
            return Erased(len(self.photos), _from_cache([], found), _from_copies(self.names, [], found, set()))
        erased, rest = erase_traces(self.removal), self.removal.project
        if is_project(self.source):
            save_project(rest, self.source)
        else:
            held(rest, Embeddings)[0].save(self.source)
        return erased


def erase_person(source: str | Path | Input, person: str) -> Erased:
    """For good, from a project or an `.npz` of FaceVal's own, from the cache, and from recovery copies.

    Given a folder of photos, or a table that lists photos, it erases what was cached of that person's.
    """
    return plan_erasure(source, person).carry_out()


def plan_erasure(source: str | Path | Input, person: str) -> Erasure:
    path = existing((given := source if isinstance(source, Input) else Input(source)).path)
    if path.is_dir() or not (is_project(path) or path.suffix.lower() == ".npz"):
        folder = _listed(given)
        if not (photos := _photos_of(person, folder)):
            people = {name for photo in folder.paths for name in photo.split("/")[:-1]}
            raise _nobody(person, str(path), set(folder.people.values()) if folder.people else people)
        return Erasure(folder.root, frozenset([person]), photos)
    if path.suffix.lower() == ".npz":
        with archives.opened(path, "an .npz file") as file:
            if "faceval" not in file:
                raise FaceValError(f"{path} was not written by FaceVal, which would lose its other arrays.")
    removal = removal_of(stored_project(path), person)
    return Erasure(path, removal.names, removal.photos, removal)


def stored_project(path: Path) -> Project:
    if not (is_project(path) or path.suffix.lower() == ".npz"):
        raise FaceValError(f"{path} is neither a project (.faceval) nor embeddings (.npz).")
    return load_project(path) if is_project(path) else Project((System(Embeddings.load(path)),))


def removal_of(project: Project, person: str) -> Removal:
    if not (removal := without(project, person)).found:
        raise _nobody(person, project.system.name, people_in(project))
    return removal


def erase_traces(removal: Removal) -> Erased:
    """From the cache and the recovery copies. The caller then saves `removal.project`."""
    faces, rest = list(removal.faces), removal.project
    found, others = ({each for part in parts for each in pictures(part)} for parts in (faces, held(rest, Embeddings)))
    for system in rest.systems:
        if system.photos:
            found |= _hashes({system.photos / photo for photo in removal.photos} | _photos_now(system, removal.names))
    found -= others | {b""}
    cached = _from_cache(faces, found, others)
    copies = _from_copies(removal.names, faces, found, {system.name for system in rest.systems})
    return Erased(len(removal.photos), cached, copies, removal.gates, removal.test_sets, removal.scores)


def whom(person: str, names: frozenset[str], photos: int, scores: int) -> str:
    return f"{', merged with '.join([person, *sorted(names - {person})])} ({amount(photos, scores)})"


def _listed(given: Input) -> PhotoFolder:
    if (path := existing(given.path)).is_dir():
        return photos_in(given)
    kind = "embeddings" if path.suffix.lower() == ".npy" else kind_of(table := open_table(path, given.sheet), given)
    if kind == "photos":
        return manifests.of_manifest(table, given)
    if kind == "pairs":
        return manifests.listed(path.absolute().parent, of_pair_table(table, given).people(), path)
    raise FaceValError(
        f"FaceVal never changes {path}, and caches no {kind} from it. Take the person's rows out of it yourself, "
        "and erase them from any project that was saved from it."
    )


def _photos_of(person: str, folder: PhotoFolder) -> frozenset[str]:
    """In nested folders, the name must show which level holds the people."""
    if not folder.is_nested:
        return frozenset(path for path in folder.paths if folder.person(path) == person)
    found: dict[int, set[str]] = {}
    for path in folder.paths:
        folders = path.split("/")[:-1]
        for level in [folder.level] if folder.level else range(1, len(folders) + 1):
            if f"/{'/'.join(folders[:level])}".endswith(f"/{person}"):
                found.setdefault(level, set()).add(path)
    if len(found) > 1:
        raise FaceValError(
            f"{folder.root} has folders called '{person}' at several levels. Erase them from a project of these photos."
        )
    return frozenset().union(*found.values())


def _photos_now(system: System, names: frozenset[str]) -> set[Path]:
    """Some may have been added, and cached, since the system was read."""
    with suppress(FaceValError):  # the photos may be gone
        if system.origin:
            folder = _listed(system.origin)
            return {folder.root / photo for name in names for photo in _photos_of(name, folder)}
    return set()


def _nobody(person: str, where: str, people: Iterable[str]) -> FaceValError:
    near = get_close_matches(person, list(people), 1)
    return FaceValError(
        f"There is nobody called '{person}' in {where}." + f" Did you mean '{''.join(near)}'?" * len(near)
    )


def _hashes(photos: Iterable[Path]) -> set[bytes]:
    from faceval_gui.vision.decode import View, decode
    from faceval_gui.vision.picture import picture_hash

    views = (decode(content) for content in map(read_photo, photos) if isinstance(content, bytes))
    return {picture_hash(view.pixels).tobytes() for view in views if isinstance(view, View)}


def _from_cache(faces: list[Embeddings], hashes: set[bytes], others: Set[bytes] = frozenset()) -> int:
    """An embedding finds a photo's record for one model, and that record's picture finds it for every other.

    The pictures of `others` stay, however alike the faces.
    """
    known = [each.vectors / np.linalg.norm(each.vectors, axis=1, keepdims=True) for each in faces if len(each)]
    own = np.frombuffer(b"".join(hashes), np.uint8).reshape(-1, FACE["picture"].itemsize)

    def is_theirs(face: np.void) -> bool:
        vector, picture = face["embedding"], face["picture"].tobytes()
        alike = ((each @ vector).max() >= ALIKE for each in known if each.shape[1] == len(vector))
        near = (np.bitwise_count(own ^ face["picture"]).sum(1) <= BITS_APART).any()
        return picture in hashes or (picture not in others and (near or any(alike)))

    def choose(cached: Callable[[], Iterator[np.void]]) -> Callable[[np.void], bool]:
        hashes.update([face["picture"].tobytes() for face in cached() if face["picture"].any() and is_theirs(face)])
        return is_theirs

    return forget(choose)


def _from_copies(names: frozenset[str], faces: list[Embeddings], hashes: set[bytes], systems: set[str]) -> int:
    """The rest of the unsaved work is kept. A namesake in other data is somebody else."""
    known, count = hashes | marks(faces), 0
    sweep(recovery_folder())
    for path in {each.with_suffix(".faceval") for each in (*recovery_files(), *recovery_files(".json"))}:
        try:
            before, origin = read_copy(path)
        except FaceValError:  # it could hold anyone, and cannot be recovered
            delete_copy(path)
            continue
        project = before
        if known & marks(held(before, Embeddings)) or systems & {system.name for system in before.systems}:
            for name in names:
                project = without(project, name, known).project
        if project is not before:
            write_data(project, path)
            write_choices(project, path, origin)
            count += 1
    return count
