"""The dialog for an error that nobody foresaw."""

from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.faults import Unexpected
from faceval_gui.core.version import VERSION
from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench

ADVICE = "Your project is still open. Save it, and restart FaceVal if anything looks wrong."
DETAILS = "The details hold no names or biometric data, so you can send them with a report."


class Faults(QObject):
    """Each fault gets its dialog once, since one that arises in painting would otherwise never let the user save."""

    _caught = Signal(object)

    def __init__(self, bench: Bench, window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._window = bench, window
        self._seen: set[str] = set()
        self.dialog: QMessageBox | None = None
        self._caught.connect(bench.session.failed, Qt.ConnectionType.QueuedConnection)
        bench.session.failed.connect(self._show)

    def catch(self, kind: type[BaseException], error: BaseException | None, where: TracebackType | None) -> None:
        """In place of `sys.excepthook`, on any thread."""
        if not isinstance(error, FaceValError):
            error = Unexpected(error or kind())
            error.log()
        self._caught.emit(error)

    def _show(self, error: FaceValError) -> None:
        if not isinstance(error, Unexpected) or error.trace in self._seen:
            return
        self._seen.add(error.trace)
        if is_open := self._bench.session.is_open:
            self._bench.document.keep()
        if not self.dialog:
            self.dialog = QMessageBox(QMessageBox.Icon.Critical, "Unexpected error", "", parent=self._window)
            self.dialog.setTextFormat(Qt.TextFormat.PlainText)
            self.dialog.setStandardButtons(QMessageBox.StandardButton.Close)
            self.dialog.setDefaultButton(QMessageBox.StandardButton.Close)
        if not self.dialog.isVisible():
            self.dialog.setText("\n\n".join([printable(str(error)), *[ADVICE] * is_open, DETAILS]))
            self.dialog.setDetailedText(f"FaceVal {VERSION}\n{error.trace}")
            self.dialog.open()
