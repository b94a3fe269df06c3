"""What FaceVal keeps on this machine of its own accord, and erasing all of it."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import explained
from faceval_gui.core.files import PARTS, cache_folder, config_folder
from faceval_gui.core.words import counted
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.recovery import recovery_files, recovery_folder
from faceval_gui.vision.cache import cache_files, count_cached
from faceval_gui.vision.weights import MODELS
from faceval_gui.workflows.erase import stored_project
from faceval_gui.workflows.load import existing
from faceval_gui.workflows.removal import held, named_scores, people_in

KEPT = "Your photos, and the projects, exports and presets that you saved, are not touched."


@dataclass(frozen=True)
class Stored:
    """One kind of thing. Its `files` go by the names that FaceVal gives, so nothing else in `folder` is among them."""

    name: str
    holds: str
    biometric: bool
    folder: Path
    files: tuple[Path, ...]
    size: int  # in bytes

    @property
    def amount(self) -> str:
        if not self.files:
            return "nothing"
        return f"{self.size / 1e6:,.1f} MB" if self.size >= 100_000 else f"{-(-self.size // 1000)} kB"


def stored() -> list[Stored]:
    """All that `erase_everything` would erase."""
    with explained(f"look in {cache_folder()} and {config_folder()}"):
        cached, copies, weights = count_cached(), recovery_files(), cache_folder() / "weights"
        photos = "photos that can no longer be read" if cached is None else counted(cached, "photo")
        photos = "the photos that you open" if cached == 0 else photos
        beside = [*recovery_files(".json"), *recovery_files(".lock"), *recovery_folder().glob(PARTS)]
        work = f"{counted(len(copies), 'unsaved project') if copies else 'Unsaved work'}, with names and embeddings"
        models = [weights / file for file, *_ in MODELS.values()]
        models += [path.with_suffix(".unchecked") for path in models]
        settings = [config_folder() / "window.ini", config_folder() / "dialogs" / "QtProject.conf"]
        return [
            _stored("Cache", f"Embeddings of {photos}, with no names", True, cache_folder(), cache_files()),
            _stored("Recovery copies", work, True, recovery_folder(), copies + beside),
            _stored("Settings", "The window's choices, and recent paths", False, config_folder(), settings),
            _stored("Weights", "Downloaded face models", False, weights, models),
        ]


def people_stored(source: str | Path) -> dict[str, dict[str, int]]:
    """Each name in a project or an `.npz`, with how many `embeddings` and imported `scores` are filed under it."""
    project, scores = stored_project(existing(source)), Counter[str]()
    embeddings = Counter(name for faces in held(project, Embeddings) for name in faces.identities.tolist())
    for who in named_scores(project):
        counts = np.bincount(np.append(who.genuine[0], who.impostor), minlength=len(who.names))
        scores.update(dict(zip(who.names.tolist(), counts.tolist(), strict=True)))
    return {name: {"embeddings": embeddings[name], "scores": scores[name]} for name in people_in(project)}


def erase_everything() -> list[Stored]:
    """For good, and without asking. It gives what there was."""
    for kind in (found := stored()):
        for path in kind.files:
            with explained(f"delete {path}"):
                path.unlink(missing_ok=True)
    for folder in (recovery_folder(), cache_folder() / "weights"):
        with suppress(OSError):  # it holds something else
            folder.rmdir()
    return found


def _stored(name: str, holds: str, biometric: bool, folder: Path, paths: list[Path]) -> Stored:
    sizes = {}
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            if not path.is_dir():
                sizes[path] = os.lstat(path).st_size
    return Stored(name, holds, biometric, folder, tuple(sizes), sum(sizes.values()))
