"""A copy of unsaved work, kept in the cache folder until the work is saved or given up."""

import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import cache_folder, private_folder, sweep
from faceval_gui.sources import recovery as files
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import SUFFIX, bulk


class Recovery:
    """The data is written when it changes, and the choices beside it each time. A lock shows that its window lives."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or files.recovery_folder() / f"{uuid.uuid4().hex}{SUFFIX}"
        self._choices, self._lock = self.path.with_suffix(".json"), QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone
        self._written: tuple[object, ...] | None = None

    @classmethod
    def orphan(cls) -> "Recovery | None":
        """The latest that a crashed window left."""
        sweep(files.recovery_folder())
        with suppress(OSError):
            for path in sorted(files.recovery_files(), key=lambda each: -each.stat().st_mtime):
                if (found := cls(path))._lock.tryLock(0):
                    return found
        return None

    @property
    def written_at(self) -> datetime | None:
        with suppress(OSError):
            return datetime.fromtimestamp((self._choices if self._choices.exists() else self.path).stat().st_mtime)
        return None

    def write(self, project: Project, origin: Path | None) -> None:
        with explained(f"keep a recovery copy in {self.path.parent}"):
            private_folder(cache_folder(), self.path.parent.name)
            if not self.path.with_suffix(".lock").exists():
                self._lock.unlock()
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            if self._written != self._state(project):
                self._written = None
                files.write_data(project, self.path)
                self._written = self._state(project)
        files.write_choices(project, self.path, origin)

    def read(self) -> tuple[Project, Path | None]:
        return files.read_copy(self.path)

    def erase(self) -> None:
        self._written = None
        with suppress(FaceValError):
            files.delete_copy(self.path)
        self.release()

    def release(self) -> None:
        self._lock.unlock()

    def _state(self, project: Project) -> tuple[object, ...]:
        """With the file's own, since another instance may have erased from it."""
        return *bulk(project), self.path.exists() and self.path.stat().st_mtime_ns
