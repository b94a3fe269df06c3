"""Any source to a `Project`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.progress import Progress
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PHOTO_SUFFIXES, list_photos
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.project import Data, Project, System
from faceval_gui.sources.projectfile import is_project, load_project
from faceval_gui.sources.sample import load_sample
from faceval_gui.sources.scores import Scores, read_scores
from faceval_gui.workflows.embed import ModelOptions, OnPartial, embed_folder

SAMPLE = "sample"
PARTIAL_SECONDS = 1.0
PARTIAL_SHARE = 0.03  # of the run's time, at most, goes to early results

Source = str | Path | Data | Project


def load(
    source: Source,
    options: ModelOptions,
    only: PairList | None = None,
    on_partial: Callable[[System], None] | None = None,
) -> Project:
    """From a folder, `only` the photos of a pair list are read, and `on_partial` is given those so far now and then."""
    if isinstance(source, Project):
        return source
    if not isinstance(source, str | Path):
        return Project((System(source),))
    if source == SAMPLE:
        return Project((System(load_sample()),))
    if (path := existing(source)).is_dir():
        return Project((_embedded(path.absolute(), only, options, on_partial),))
    Progress.current().report(f"Reading {path.name}")
    return load_project(path) if is_project(path) else Project((System(_read(path)),))


def existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    with explained(f"open '{source}'"):
        if not (source and path.exists()):
            raise FaceValError(f"There is no folder or file '{source}'.")
    return path


def _read(path: Path) -> Embeddings | Scores:
    if path.suffix.lower() == ".npz":
        return Embeddings.load(path)
    if path.name.lower().endswith(PHOTO_SUFFIXES):
        raise FaceValError(f"{path} is a single photo. Open the folder that has one subfolder per person.")
    return read_scores(path)


def _embedded(
    root: Path, only: PairList | None, options: ModelOptions, on_partial: Callable[[System], None] | None
) -> System:
    folder = list_photos(root, progress := Progress.current())
    if only:
        needed = {path for pair in only.find(folder.paths, str(root)) for path in pair}
        folder = replace(folder, paths=sorted(needed), ignored=[])
    else:
        folder.check_comparable()
    return System(embed_folder(folder, options, progress, on_partial and _now_and_then(on_partial, root)), root)


def _now_and_then(on_partial: Callable[[System], None], root: Path) -> OnPartial:
    due = time.monotonic() + PARTIAL_SECONDS

    def maybe(so_far: Callable[[], Embeddings]) -> None:
        nonlocal due
        if (started := time.monotonic()) >= due:
            with (
                suppress(FaceValError),
                Progress.current().silent().active(),
            ):  # the first photos may lack genuine pairs
                on_partial(System(so_far(), root))
            due = started + max(PARTIAL_SECONDS, (time.monotonic() - started) / PARTIAL_SHARE)

    return maybe
