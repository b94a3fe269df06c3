"""A copy of unsaved work, kept in the cache folder until the work is saved or given up."""

import json
import uuid
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from faceval_gui.core.errors import explained
from faceval_gui.core.files import cache_folder, replacing
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import SUFFIX, bulk, choices, load_project, save_project


class Recovery:
    """The data is written when it changes, and the choices beside it each time. A lock shows that its window lives."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or cache_folder() / "recovery" / f"{uuid.uuid4().hex}{SUFFIX}"
        self._choices, self._lock = self.path.with_suffix(".json"), QLockFile(str(self.path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone
        self._written: tuple[object, ...] | None = None

    @classmethod
    def orphan(cls) -> "Recovery | None":
        """The latest that a crashed window left."""
        with suppress(OSError):
            for path in sorted(
                (cache_folder() / "recovery").glob(f"*{SUFFIX}"), key=lambda each: -each.stat().st_mtime
            ):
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
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            if self._written != bulk(project):
                self._written = None
                self._choices.unlink(missing_ok=True)  # they must never be read with other data
                save_project(project, self.path)
                self._written = bulk(project)
        record = {"origin": origin and str(origin), "choices": choices(project, self.path).decode()}
        with replacing(self._choices) as file:
            file.write(json.dumps(record).encode())

    def read(self) -> tuple[Project, Path | None]:
        """With the file that the project was last saved in, if any."""
        if not self._choices.exists():
            return load_project(self.path), None
        with explained(f"read {self._choices}", ValueError, KeyError):
            record = json.loads(self._choices.read_bytes())
            return load_project(self.path, record["choices"].encode()), record["origin"] and Path(record["origin"])

    def erase(self) -> None:
        self._written = None
        with suppress(OSError):
            for path in (self._choices, self.path):
                path.unlink(missing_ok=True)
        self.release()

    def release(self) -> None:
        self._lock.unlock()
