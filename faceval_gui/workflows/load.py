"""Any source to a `Project`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from faceval_gui.core.errors import Ambiguous, FaceValError, explained
from faceval_gui.core.progress import Progress
from faceval_gui.sources import columns, embedding_files, manifests
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PHOTO_SUFFIXES, PhotoFolder, list_photos
from faceval_gui.sources.groups import PHOTO_COLUMNS
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.pairs import PairList, of_pair_table
from faceval_gui.sources.project import Data, Project, System
from faceval_gui.sources.projectfile import is_project, load_project
from faceval_gui.sources.sample import load_sample
from faceval_gui.sources.score_files import open_table, read_scores
from faceval_gui.sources.tables import Table
from faceval_gui.stats import crossed
from faceval_gui.workflows.embed import Faces, ModelOptions, OnPartial, embed_folder

SAMPLE = "sample"
PARTIAL_SECONDS = 1.0
PARTIAL_SHARE = 0.03  # of the run's time, at most, goes to early results

Source = str | Path | Input | Data | Project
Kind = Literal["scores", "embeddings", "photos", "pairs"]
OnSystem = Callable[[System], None] | None


def load(source: Source, options: ModelOptions, only: PairList | None = None, on_partial: OnSystem = None) -> Project:
    """From a folder, `only` the photos of a pair list are read, and `on_partial` is given those so far now and then."""
    project = _read(source, options, only, on_partial)
    for data in (data for system in project.systems for data in (system.data, system.test)):
        if isinstance(data, Embeddings):
            data.device = options.device
    return project


def _read(source: Source, options: ModelOptions, only: PairList | None, on_partial: OnSystem) -> Project:
    if isinstance(source, Project):
        return source
    if not isinstance(source, str | Path | Input):
        return Project((System(source),))
    given = source if isinstance(source, Input) else Input(source)
    if given.path == SAMPLE:
        given.allow("the bundled sample")
        return Project((System(load_sample()),))
    if (path := existing(given.path)).is_dir() or path.name.lower().endswith(PHOTO_SUFFIXES):
        return _embedded(photos_in(given, only), given, options, on_partial, only)
    Progress.current().report(f"Reading {path.name}")
    if is_project(path):
        given.allow("a project")
        return load_project(path)
    if read := {".npz": embedding_files.read_npz, ".npy": embedding_files.read_npy}.get(path.suffix.lower()):
        return Project((System(read(path, given)),))
    kind = kind_of(table := open_table(path, given.sheet), given)
    if kind == "embeddings":
        return Project((System(embedding_files.of_table(table, given)),))
    if kind == "photos":
        return _embedded(manifests.of_manifest(table, given), given, options, on_partial, only)
    if kind == "pairs":
        given.allow("a list of pairs of photos", "label_column", "genuine_label", "id_columns", "sheet")
        pairs = of_pair_table(table, given)
        folder = manifests.listed(path.absolute().parent, pairs.people(), path)
        return replace(_embedded(folder, given, options, None, pairs), pairs=pairs)
    return Project(tuple(map(System, read_scores(table, given))))


def open_source(
    source: Source, *, model: str | Path | None = None, device: str = "auto", cache: bool = True
) -> Project:
    """Read a source without evaluating it. Each column of scores in a table is one of the project's `systems`."""
    return load(source, ModelOptions(model, device, cache))


def sole(project: Project, source: Source) -> Project:
    """Where one system is wanted, a table with several must say which comes first."""
    given = source if isinstance(source, Input) else Input(source) if isinstance(source, str | Path) else None
    if given and len(project.systems) > 1 and not (given.score_column or is_project(given.path)):
        names = ", ".join(each.name.removesuffix(f" in {Path(given.path).name}") for each in project.systems)
        raise Ambiguous(f"{given.path} has several columns of scores. Choose one with --score-column: {names}.")
    return project


def embed(
    photos: str | Path | Input,
    *,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Embeddings:
    """Embed the main face of each photo in a folder with one subfolder per person, or in a manifest.

    A photo that is unreadable or has no face is listed in the result's `skipped`.
    """
    with (progress := progress or Progress.current()).active():
        folder = photos_in(photos if isinstance(photos, Input) else Input(photos))
        return embed_folder(folder, ModelOptions(model, device, cache), progress)


def kind_of(table: Table, given: Input) -> Kind:
    if given.score_column or given.impostors:
        return "scores"
    if embedding_files.vector_columns(table):
        return "embeddings"
    if any(columns.words(table.title(name)) & columns.SCORES for name in columns.candidates(table, set())):
        return "scores"
    if two := columns.two_of(table, columns.PHOTOS):
        return (
            "scores" if columns.candidates(table, {*two, *(columns.two_of(table, columns.PEOPLE) or ())}) else "pairs"
        )
    owner = given.label_column or embedding_files.owner_column(table)
    return "photos" if table.first_of(PHOTO_COLUMNS) and owner else "scores"


def existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    with explained(f"open '{source}'", ValueError):
        if not (source and path.exists()):
            raise FaceValError(f"There is no folder or file '{source}'.")
    return path


def photos_in(given: Input, only: PairList | None = None) -> PhotoFolder:
    """Of a folder, of a gallery with its probes, or of a manifest."""
    root, progress = existing(given.path).absolute(), Progress.current()
    if not root.is_dir():
        if root.name.lower().endswith(PHOTO_SUFFIXES):
            raise FaceValError(f"{root} is a single photo. Open the folder that has one subfolder per person.")
        return manifests.of_manifest(open_table(root, given.sheet), given)
    given.allow("a folder of photos", "probes" if given.probes else "person_level")
    if only and only.by_path:
        return replace(manifests.listed(root, only.people(), only.path), name="")
    with explained(f"read the folder {root}"):
        both = (root, existing(given.probes)) if given.probes else manifests.gallery_and_probes(root)
    if both and not given.person_level:
        return manifests.of_gallery(*both, progress)
    return replace(list_photos(root, progress), level=given.person_level)


def _embedded(
    folder: PhotoFolder, given: Input, options: ModelOptions, on_partial: OnSystem, only: PairList | None
) -> Project:
    if only:
        needed = {path for pair in only.find(folder.paths, str(folder.root)) for path in pair}
        folder = replace(folder, paths=sorted(needed), ignored=[])
    else:
        folder.check_comparable()
    if folder.probes:
        crossed.check_size(folder.name, len(folder.probes), len(folder.paths) - len(folder.probes))
    plain = not given.given and existing(given.path).is_dir()
    system = partial(System, photos=folder.root, given=None if plain else given.anchored())
    now_and_then = on_partial and _now_and_then(lambda faces: on_partial(system(faces)))
    return Project((system(embed_folder(folder, options, Progress.current(), now_and_then)),))


def _now_and_then(on_partial: Callable[[Embeddings], None]) -> OnPartial:
    due = time.monotonic() + PARTIAL_SECONDS

    def maybe(so_far: Faces) -> None:
        nonlocal due
        if (started := time.monotonic()) >= due:
            # The first photos may lack genuine pairs.
            with suppress(FaceValError), Progress.current().silent().active():
                on_partial(so_far())
            due = started + max(PARTIAL_SECONDS, (time.monotonic() - started) / PARTIAL_SHARE)

    return maybe
