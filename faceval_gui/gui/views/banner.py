"""The strip across the top: progress with Cancel, errors, and what to do next."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Update
from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import Card, button, label, make, row
from faceval_gui.vision.weights import WeightsError

Action = tuple[str, Callable[[], object]]

QUIET_MS = 600  # quicker work shows no progress, so that an edit does not jolt the window


class Banner(Card):
    """An error stays until it is dismissed, or other work starts."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._workers = bench, (bench.opener.worker, bench.session.scorer)
        self._error: FaceValError | None = None
        self._update = Update("Opening")
        self._actions: list[Action] = []
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._was_busy = False
        self.message = label()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.bar = make(QProgressBar, textVisible=False, accessibleName="Progress")
        self.bar.setFixedWidth(200)
        self.buttons = button("", lambda: self._actions[0][1]()), button("", lambda: self._actions[1][1]())
        row(self, self.message, self.bar, *self.buttons, margin=6).setStretch(0, 1)
        bench.session.failed.connect(self._set_error)
        for signal in (self._quiet.timeout, bench.document.changed):
            signal.connect(self._refresh)
        for worker in self._workers:
            worker.progressed.connect(self._progressed)
            worker.busy_changed.connect(self._busy_changed)
        QTimer.singleShot(0, self, self._refresh)  # once it has a window
        self.hide()

    def _set_error(self, error: FaceValError | None) -> None:
        self._error = error
        self._refresh()

    def _progressed(self, update: Update) -> None:
        self._update = update
        self._refresh()

    def _busy_changed(self) -> None:
        busy = any(worker.busy for worker in self._workers)
        if busy and not self._was_busy:
            self._error, self._update = None, Update("Working")
            self._quiet.start()
        self._was_busy = busy
        self._refresh()

    def _cancel(self) -> None:
        for worker in self._workers:
            worker.cancel()

    def _refresh(self) -> None:
        bench, session, update = self._bench, self._bench.session, self._update
        busy = self._was_busy and (not self._quiet.isActive() or (session.is_open and not session.complete))
        self.bar.setVisible(busy)
        self.bar.setRange(0, update.total)
        self.bar.setValue(update.done)
        cancel: list[Action] = [("Cancel", self._cancel)] * busy
        if self._error:
            cure = ("Choose weights file\u2026", bench.commands.choose_weights)
            first = [cure] if isinstance(self._error, WeightsError) else cancel
            self._show("bad", str(self._error), *first, ("Dismiss", lambda: self._set_error(None)))
        elif busy:
            self._show("plain", f"{update.step}: {update.detail}" if update.detail else f"{update.step}\u2026", *cancel)
        elif session.is_open and not session.complete:
            words = "Stopped. These curves cover only some of the photos, and cannot be exported."
            self._show("caution", words, ("Resume", bench.opener.read_again))
        elif bench.document.orphan:
            actions = ("Recover it", bench.commands.recover), ("Discard it", bench.commands.discard_recovery)
            when = f" from {time:%d %B, %H:%M}" if (time := bench.document.orphan.written_at) else ""
            self._show("caution", f"FaceVal stopped unexpectedly, and left unsaved work{when}.", *actions)
        elif session.is_open and session.evaluation.provenance.is_sample:
            advice = "You are looking at sample scores. Open a folder with one subfolder of photos per person."
            self._show("plain", advice, ("Open folder\u2026", bench.commands.open_folder))
        else:
            self.hide()

    def _show(self, tone: str, message: str, *actions: Action) -> None:
        self.set_tone(tone)
        self.message.setText(printable(message))
        self._actions = list(actions)
        for control, words in zip(self.buttons, [*(words for words, _ in actions), ""], strict=False):
            control.setVisible(bool(words))
            control.setText(words)
            control.setAccessibleName(words)
        self.show()
