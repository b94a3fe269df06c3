"""What the window remembers from one run to the next, apart from any project."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSettings, Signal

from faceval_gui.core.files import config_folder, private_file, private_folder
from faceval_gui.core.permissions import make_private
from faceval_gui.gui.theme import THEMES
from faceval_gui.workflows.embed import ModelOptions

T = TypeVar("T")

MOST_RECENT = 8


class Preferences(QObject):
    changed = Signal(str)  # the key

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._path = config_folder() / "window.ini"
        self._hidden = False
        self._store = QSettings(str(self._path), QSettings.Format.IniFormat, self)
        with suppress(OSError):  # Qt's own file dialog keeps the folders that it has seen, by default for all to read
            dialogs = private_folder(config_folder(), "dialogs")
            QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, str(dialogs))

    def get(self, key: str, default: T) -> T:
        value = self._store.value(key, default, type(default))
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Any) -> None:
        with suppress(OSError):
            private_folder(self._path.parent)
            private_file(self._path)
        self._store.setValue(key, value)
        self.changed.emit(key)

    def clear(self) -> None:
        """Faces that are hidden stay hidden until the window closes."""
        self._hidden = self.hide_faces
        self._store.clear()
        self.flush()
        self.changed.emit("recent")

    def flush(self) -> None:
        self._store.sync()
        with suppress(OSError):  # Qt writes the file anew, which keeps its mode but not its access list on Windows
            make_private(self._path)

    @property
    def theme(self) -> str:
        return name if (name := self.get("theme", "system")) in THEMES else "system"

    @property
    def hide_faces(self) -> bool:
        return self.get("hide_faces", self._hidden)

    @property
    def recent(self) -> list[Path]:
        return [Path(path) for path in self.get("recent", list[str]())]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", [str(each) for each in paths][:MOST_RECENT])

    def options(self, given: ModelOptions) -> ModelOptions:
        """The command line and FACEVAL_MODEL come before the settings."""
        model = given.model or os.environ.get("FACEVAL_MODEL") or self.get("model", "") or None
        device = self.get("device", "auto") if given.device == "auto" else given.device
        return ModelOptions(model, device, given.cache and self.get("cache", True))
