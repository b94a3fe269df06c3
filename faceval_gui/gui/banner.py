"""The strip above the plots: progress with Cancel, errors, and what to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QProgressBar

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Update
from faceval_gui.core.words import printable
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import Card, button, label
from faceval_gui.vision.weights import WeightsError

Action = tuple[str, Callable[[], object]]


class Banner(Card):
    """An error stays until it is dismissed or something else is opened."""

    def __init__(self, session: Session, open_folder: Callable[[], None], choose_weights: Callable[[], None]) -> None:
        super().__init__()
        self._session, self._open_folder, self._choose_weights = session, open_folder, choose_weights
        self._error: FaceValError | None = None
        self._update = Update("Opening")
        self._action: Action | None = None
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setMinimumWidth(1)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(200)
        self.button = button("", lambda: self._action and self._action[1]())
        self.dismiss = button("Dismiss", lambda: self._set_error(None))
        layout = QHBoxLayout(self)
        layout.addWidget(self.message, 1)
        for part in (self.bar, self.button, self.dismiss):
            layout.addWidget(part)
        session.failed.connect(self._set_error)
        session.loader.progressed.connect(self._progressed)
        session.loader.busy_changed.connect(self._busy_changed)
        self._refresh()

    def _set_error(self, error: FaceValError | None) -> None:
        self._error = error
        self._refresh()

    def _progressed(self, update: Update) -> None:
        self._update = update
        self._refresh()

    def _busy_changed(self) -> None:
        if self._session.loader.busy:
            self._error, self._update = None, Update("Opening")
        self._refresh()

    def _refresh(self) -> None:
        session, update = self._session, self._update
        self.bar.setVisible(session.loader.busy)
        self.bar.setRange(0, update.total)
        self.bar.setValue(update.done)
        self.dismiss.setVisible(bool(self._error))
        cancel = ("Cancel", session.loader.cancel) if session.loader.busy else None
        if self._error:
            cure = (
                ("Choose weights file\u2026", self._choose_weights) if isinstance(self._error, WeightsError) else None
            )
            self._show("bad", str(self._error), cure or cancel)
        elif cancel:
            self._show("plain", f"{update.step}: {update.detail}" if update.detail else f"{update.step}\u2026", cancel)
        elif session.opened and not session.complete:
            resume = ("Resume", session.reopen_with)
            self._show(
                "caution", "Stopped. These curves cover only some of the photos, and cannot be exported.", resume
            )
        elif not session.evaluation or session.evaluation.provenance.is_sample:
            lead = "You are looking at sample scores. " if session.evaluation else ""
            advice = f"{lead}Open a folder with one subfolder of photos per person."
            self._show("plain", advice, ("Open folder\u2026", self._open_folder))
        else:
            self.hide()

    def _show(self, tone: str, message: str, action: Action | None) -> None:
        self.set_tone(tone)
        self.message.setText(printable(message))
        self._action = action
        self.button.setVisible(bool(action))
        self.button.setText(action[0] if action else "")
        if self.parent():
            self.show()
