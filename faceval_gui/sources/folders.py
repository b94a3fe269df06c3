"""A folder with one subfolder per person."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from stat import S_ISREG

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.face import Failure
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped

MOST_FILES = 2_000_000
FILE_LIMIT_MB = 400
PHOTO_SUFFIXES = (
    ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif",
    ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".pnm", ".gif",
)  # fmt: skip
CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "system volume information"}
LAYOUT = "FaceVal needs one subfolder per person, holding that person's photos."


@dataclass(frozen=True)
class PhotoFolder:
    root: Path
    paths: list[str]  # relative to the root, with forward slashes, sorted
    ignored: list[Skipped]
    people: dict[str, str] | None = None  # by path, where the folders do not say
    probes: frozenset[str] | None = None
    name: str = ""  # if it is not the root's
    level: int | None = None  # of the people's folders, if the user has said

    @property
    def is_nested(self) -> bool:
        """Then the faces have to show which folders are the people's."""
        return not self.people and (bool(self.level) or any(path.count("/") > 1 for path in self.paths))

    def person(self, path: str) -> str:
        return self.people[path] if self.people else identity(path)

    def check_comparable(self) -> None:
        """Refuse, before any photo is read, a folder that cannot give both kinds of pair."""
        photos = Counter(map(self.person, self.paths))
        if self.is_nested and len({path.rpartition("/")[0] for path in self.paths}) > 1:
            return
        if len(photos) == 1:
            (name,) = photos
            raise FaceValError(
                f"{self.root} holds photos of only one person ('{name}'), so there are no strangers to compare. "
                + LAYOUT
            )
        if max(photos.values()) == 1:
            raise FaceValError(
                f"Nobody in {self.root} has two photos, so there are no same-person (genuine) pairs to compare. "
                "Add a second photo of each person."
            )


def identity(path: str) -> str:
    """The top subfolder."""
    return path.partition("/")[0]


def list_photos(root: Path, progress: Progress, loose: bool = False) -> PhotoFolder:
    """With `loose`, a photo need not be in a subfolder."""
    paths: list[str] = []
    ignored: list[Skipped] = []
    with explained(f"read the folder {root}"):
        # Each folder goes with the folders above it, so that a link back to one of them is seen.
        waiting: list[tuple[str, tuple[os.stat_result, ...]]] = [("", (root.stat(),))]
        progress.report("Listing photos")
        while waiting:
            progress.check()
            prefix, above = waiting.pop()
            try:
                entries = list(os.scandir(f"{root}/{prefix}"))
            except OSError as error:
                if not prefix:
                    raise
                ignored.append(Skipped(prefix, f"folder cannot be read ({error.strerror})", failure=False))
                continue
            for entry in entries:
                name, path = entry.name.lower(), prefix + entry.name
                if name.startswith(".") or name in CLUTTER:
                    continue
                if os.path.isdir(entry):  # noqa: PTH112 (entry.is_dir() raises on a link to itself)
                    this = os.stat(entry.path)  # noqa: PTH116 (on Windows, entry.stat() has no file number)
                    if not (this.st_ino and any(os.path.samestat(this, other) for other in above)):
                        waiting.append((f"{path}/", (*above, this)))
                elif not name.endswith(PHOTO_SUFFIXES):
                    ignored.append(Skipped(path, "not named as a photo", failure=False))
                elif not (prefix or loose):
                    ignored.append(Skipped(path, "not in a person's subfolder", failure=False))
                else:
                    paths.append(path)
            if len(paths) + len(ignored) > MOST_FILES:
                raise FaceValError(f"{root} holds more than the limit of {MOST_FILES:,} files.")
    if not paths:
        some = any(file.path.lower().endswith(PHOTO_SUFFIXES) for file in ignored)
        fault = "has photos but none in a subfolder" if some else "holds no photos"
        raise FaceValError(f"{root} {fault}." + f" {LAYOUT}" * (not loose))
    return PhotoFolder(root, sorted(paths), sorted(ignored, key=lambda file: file.path))


def read_photo(path: Path) -> bytes | Failure:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            return Failure("not a regular file")
        if status.st_size > FILE_LIMIT_MB * 1_000_000:
            return Failure(f"larger than the limit of {FILE_LIMIT_MB} MB")
        return path.read_bytes()
    except OSError as error:
        return Failure(f"cannot be read ({error.strerror})")
