"""Works a real window on an X display with the keyboard, as a user would."""

import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


class Desktop:
    """The display is the one that `env` names. It needs no window manager."""

    def __init__(self, env: dict[str, str], patience_seconds: float) -> None:
        self._env, self._patience_seconds = env, patience_seconds

    def find(self, title: str) -> str | None:
        """Return the number of a visible window whose title matches this pattern."""
        return next(iter(self._xdotool("search", "--onlyvisible", "--name", title).split()), None)

    def press(self, title: str, *keys: str) -> None:
        self._focus(title)
        self._xdotool("key", *keys)

    def answer(self, dialog: str, *keys: str) -> None:
        """Press keys in a dialog, and wait until it has closed. The next one may have the same title."""
        window = self._focus(dialog)
        self._xdotool("key", *keys)
        self.wait_for(lambda: self.find(dialog) != window, f"the end of the dialog '{dialog}'")

    def open_dialog(self, title: str, keys: str, dialog: str) -> None:
        """Press a shortcut until its dialog appears, since it does nothing while the window is still working."""

        def opened() -> str | None:
            if not self.find(dialog):
                self.press(title, keys)
                time.sleep(1)
            return self.find(dialog)

        self.wait_for(opened, f"the dialog '{dialog}'")

    def save_as(self, dialog: str, path: Path) -> None:
        """Type a path into a file dialog, and wait for that file."""
        self.press(dialog, "ctrl+a")
        self._xdotool("type", str(path))
        self._xdotool("key", "Return")
        self.wait_for(path.exists, str(path))

    def wait_for(self, look: Callable[[], T | None], what: str) -> T:
        deadline = time.monotonic() + self._patience_seconds
        while not (found := look()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{what} did not appear")
            time.sleep(0.1)
        return found

    def _focus(self, title: str) -> str:
        window = self.wait_for(lambda: self.find(title), f"the window '{title}'")
        self._xdotool("windowfocus", "--sync", window)
        time.sleep(0.3)  # until Qt has heard of it
        return window

    def _xdotool(self, *words: str) -> str:
        return subprocess.run([shutil.which("xdotool"), *words], env=self._env, capture_output=True, text=True).stdout
