"""A download that the user asked for. Nothing else in FaceVal fetches anything."""

import hashlib
from pathlib import Path

from faceval_gui.core.errors import explained
from faceval_gui.core.progress import Progress


def download(address: str, path: Path, step: str, progress: Progress) -> None:
    """Raises `OSError`, which every error of `requests` is, and leaves no part behind."""
    import pooch

    bar = _Bar(step, progress)
    bar.update(0)
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    try:
        pooch.HTTPDownloader(progressbar=bar, chunk_size=256_000, timeout=15)(address, str(path), None)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def sha256(*paths: Path) -> str:
    """Of the files, one after the other."""
    digest = hashlib.sha256()
    for path in paths:
        with explained(f"read {path}"), path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, step: str, progress: Progress) -> None:
        self._step, self._progress = step, progress
        self._done = self.total = 0

    def update(self, count: int) -> None:
        self._done = min(self._done + count, self.total)
        self._progress.report(self._step, self._done // 10**6, self.total // 10**6, "MB")

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        """There is nothing to release."""
