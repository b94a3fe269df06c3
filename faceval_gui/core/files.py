"""Where FaceVal's own files are, and how it reads and writes users' files."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from faceval_gui.core.errors import FaceValError, explained

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the folder inside the package; a checkout has it alongside.
RESOURCES = _PACKAGE / "_resources" if (_PACKAGE / "_resources").is_dir() else _PACKAGE.parent / "resources"


def cache_folder() -> Path:
    return Path(os.environ.get("FACEVAL_CACHE") or platformdirs.user_cache_dir("faceval", appauthor=False))


def config_folder() -> Path:
    return Path(os.environ.get("FACEVAL_CONFIG") or platformdirs.user_config_dir("faceval", appauthor=False))


def read_text(path: Path, limit_mb: int) -> str:
    """A text file in whichever encoding it was saved."""
    from charset_normalizer import from_bytes

    with explained(f"read {path}"):
        if path.stat().st_size > limit_mb * 1_000_000:
            raise FaceValError(f"{path} is larger than the limit of {limit_mb:,} MB for such a file.")
        text = from_bytes(path.read_bytes()).best()
    if text is None:
        raise FaceValError(f"{path} is not a text file.")
    return str(text)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Fail before a long run, rather than after it, if a result could not be saved or would replace an input."""
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.is_dir():
            raise FaceValError(f"Cannot write {path}: it is a folder. Give a file name.")
        if path.resolve() in taken:
            raise FaceValError(f"Cannot write {path}: this run also reads or writes that file. Give another name.")
        taken.add(path.resolve())
        with explained(f"write {path}"), tempfile.TemporaryFile(dir=path.parent):
            pass


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that only its owner can read. An existing one stays whole until the new one is complete."""
    with explained(f"write {path}"):
        if path.exists() and not path.is_file():
            raise FaceValError(f"Cannot write {path}: it is not a regular file.")
        path = path.resolve()  # write through a link, rather than over it
        handle, partial = tempfile.mkstemp(dir=path.parent, prefix=".faceval-", suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            Path(partial).replace(path)
        finally:
            Path(partial).unlink(missing_ok=True)
