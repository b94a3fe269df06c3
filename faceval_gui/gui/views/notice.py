"""The strip that shows FaceVal's logged warnings, since a window's user sees no terminal."""

import logging

from PySide6.QtCore import Qt, Signal

from faceval_gui.core.words import printable
from faceval_gui.gui.parts.widgets import Card, button, label, row


class Notice(Card):
    """It says how work goes on in a lesser way, such as without the GPU or the cache, until it is dismissed."""

    _warned = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._warnings: list[str] = []
        self.message, self.dismiss = label(), button("Dismiss", self._clear)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        row(self, self.message, self.dismiss, margin=6).setStretch(0, 1)
        self.set_tone("caution")
        self.hide()
        self._warned.connect(self._add, Qt.ConnectionType.QueuedConnection)
        logging.getLogger("faceval").addFilter(self._overhear)  # a handler would take the terminal's place

    def stop_listening(self) -> None:
        logging.getLogger("faceval").removeFilter(self._overhear)

    def _overhear(self, record: logging.LogRecord) -> bool:
        """Pass a warning to the window's thread, from any other, and let every record through."""
        if record.levelno == logging.WARNING:
            self._warned.emit(record.getMessage())
        return True

    def _add(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.append(warning)
        self.message.setText(printable("\n".join(self._warnings)))
        self.show()

    def _clear(self) -> None:
        self._warnings.clear()
        self.hide()
