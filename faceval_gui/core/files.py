"""Where FaceVal's own files are, and how it reads and writes users' files."""

import os
import secrets
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.permissions import create_private, make_private

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the folder inside the package; a checkout has it alongside.
RESOURCES = _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _PACKAGE.parent / "resources"
# On Windows, the cache is a folder in that of the settings.
OWN_NAMES = ("Cache", "faces.sqlite", "recovery", "weights", "presets", "dialogs", "window.ini", ".faceval-")
PARTS = ".faceval-????????.part"
PART_SECONDS = 60


def cache_folder() -> Path:
    return Path(os.environ.get("FACEVAL_CACHE") or platformdirs.user_cache_dir("faceval", appauthor=False))


def config_folder() -> Path:
    return Path(os.environ.get("FACEVAL_CONFIG") or platformdirs.user_config_dir("faceval", appauthor=False))


def private_folder(root: Path, name: str = "") -> Path:
    """Make the cache or config folder, and `name` in it, their owner's alone. A root with other things is left open."""
    root.mkdir(0o700, parents=True, exist_ok=True)
    (root / name).mkdir(0o700, exist_ok=True)
    with suppress(OSError):  # it may be somebody else's, or on a disk that has no permissions
        if name:
            make_private(root / name)
        if not root.stat().st_mode & stat.S_ISVTX and all(each.name.startswith(OWN_NAMES) for each in root.iterdir()):
            make_private(root)
    return root / name


def private_file(path: Path) -> None:
    """For a file that a library is about to write, and would let others read."""
    if not path.exists():
        with suppress(FileExistsError):  # another instance was first
            create_private(path).close()
    with suppress(OSError):
        make_private(path)


def partial_path(folder: Path) -> Path:
    """Return a new name in `folder` for something that is not yet complete.

    `tempfile` will not do. On Windows, in Python 3.11 and 3.12, it tries two billion names in a read-only folder.
    """
    return folder / f".faceval-{secrets.token_hex(4)}.part"


def check_writable(folder: Path) -> None:
    """Raise `OSError` unless a file can be made in `folder`. On Windows, only trying tells."""
    create_private(trial := partial_path(folder)).close()
    trial.unlink()


def check_regular(path: Path) -> None:
    """Reading a pipe or a device may never end."""
    if not stat.S_ISREG(mode := path.stat().st_mode):
        raise FaceValError(f"Cannot read {path}: it is {'a folder' if stat.S_ISDIR(mode) else 'not a regular file'}.")


def read_text(path: Path, limit_mb: int) -> str:
    """A text file in whichever encoding it was saved."""
    from chardet import EncodingEra, detect

    with explained(f"read {path}", ValueError, MemoryError):
        check_regular(path)
        if path.stat().st_size > limit_mb * 1_000_000:
            raise FaceValError(f"{path} is larger than the limit of {limit_mb:,} MB for such a file.")
        data = path.read_bytes()
        if not (encoding := detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)["encoding"]):
            raise FaceValError(f"{path} is not a text file.")
        return data.decode(encoding)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Fail before a long run, rather than after it, if a result could not be saved or would replace an input."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir():
            raise FaceValError(f"Cannot write {path}: it is a folder. Give a file name.")
        if path.resolve() in taken:
            raise FaceValError(f"Cannot write {path}: this run also reads or writes that file. Give another name.")
        taken.add(path.resolve())
        with explained(f"write {path}"):
            check_writable(path.parent)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that only its owner can read. An existing one stays whole until the new one is complete."""
    with explained(f"write {path}"):
        if path.exists() and not path.is_file():
            raise FaceValError(f"Cannot write {path}: it is not a regular file.")
        path = path.resolve()  # write through a link, rather than over it
        sweep(path.parent)
        file = create_private(partial := partial_path(path.parent))
        try:
            with file:
                with suppress(OSError):  # where there are no locks, nothing is swept either
                    _lock(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
                _move_over(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def _move_over(complete: Path, path: Path) -> None:
    """Windows replaces no file that is open, as a report often is, and says only that access is denied."""
    try:
        complete.replace(path)
    except PermissionError as error:
        raise FaceValError(
            f"Cannot replace {path}: it is open in another program, or you may not change it. "
            "Close it there, and try again."
        ) from error


def sweep(folder: Path) -> None:
    """Delete what killed writes left in a folder. A write that is still going holds a lock, which dies with it."""
    with suppress(OSError):
        for part in folder.glob(PARTS):
            with suppress(OSError):
                status = part.lstat()
                may_be_starting = not status.st_size and time.time() - status.st_mtime < PART_SECONDS  # not yet locked
                if stat.S_ISREG(status.st_mode) and not may_be_starting:
                    with part.open("r+b") as file:
                        _lock(file)
                    part.unlink()


def _lock(file: BinaryIO) -> None:
    """Windows needs none: there, `sweep` cannot open a file that is still being written."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
