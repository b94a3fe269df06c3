"""What the window remembers from one run to the next, apart from any project."""

import os
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSettings, Signal

from faceval_gui.core.files import config_folder
from faceval_gui.gui.theme import THEMES
from faceval_gui.workflows.embed import ModelOptions

T = TypeVar("T")

MOST_RECENT = 8


class Preferences(QObject):
    changed = Signal(str)  # the key

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._store = QSettings(str(config_folder() / "window.ini"), QSettings.Format.IniFormat, self)

    def get(self, key: str, default: T) -> T:
        value = self._store.value(key, default, type(default))
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: Any) -> None:
        self._store.setValue(key, value)
        self.changed.emit(key)

    def flush(self) -> None:
        self._store.sync()

    @property
    def theme(self) -> str:
        return name if (name := self.get("theme", "system")) in THEMES else "system"

    @property
    def hide_faces(self) -> bool:
        return self.get("hide_faces", False)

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
