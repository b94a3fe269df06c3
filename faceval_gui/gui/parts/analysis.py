"""A view of one `Section`, which is worked out in the background whenever it is on show and out of date."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from faceval_gui.core.progress import Update
from faceval_gui.gui.parts.section import SectionView
from faceval_gui.gui.parts.widgets import Notice, Part, button, column, row
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration

Job = tuple[object, Callable[[], Section]]
"""What the result depends on, and the work, which must not touch any widget."""


@dataclass(frozen=True)
class Empty:
    title: str
    words: str = ""


class AnalysisView(QWidget):
    """`plan` gives the job for a calibration, or what to say in its place."""

    def __init__(self, session: Session, plan: Callable[[Calibration], Job | Empty], *controls: Part) -> None:
        super().__init__()
        self._session, self._plan = session, plan
        self._found: Derived[Section] = Derived(session, self)
        self.worker, self.notice, self.content = self._found.worker, Notice(), SectionView(session)
        self.cancel = button("Cancel", self.worker.cancel)
        layout = column(self, row(None, *controls, None, self.cancel), self.content, self.notice, spacing=10, margin=12)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.worker.progressed.connect(self._progressed)
        self.worker.cancelled.connect(self._cancelled)
        self._found.changed.connect(self._show)
        session.evaluation_changed.connect(self._clear)
        session.calibration_changed.connect(self.refresh)
        session.project_changed.connect(self.refresh)
        self._clear()

    @property
    def section(self) -> Section | None:
        return None if self.worker.busy else self._found.value

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if not self._session.complete:
            self._say(Empty("This comes when all the data is read"))
        elif calibration := self._session.calibration:
            if isinstance(job := self._plan(calibration), Empty):
                self._found.clear()
                self._say(job)
            elif self._found.want((job[0], self._session.unit), job[1]):
                self._say(Empty("Working\u2026"))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _clear(self) -> None:
        self._found.clear()
        self._say(Empty("Working\u2026"))

    def _progressed(self, update: Update) -> None:
        self.notice.say(f"{update.step}\u2026", update.detail)

    def _cancelled(self) -> None:
        self._found.clear()
        self._say(Empty("Stopped", "Open this tab again to start afresh."))

    def _say(self, empty: Empty | None) -> None:
        self.cancel.setVisible(self.worker.busy)
        self.content.setVisible(not empty)
        self.notice.setVisible(bool(empty))
        if empty:
            self.notice.say(empty.title, empty.words)

    def _show(self) -> None:
        if not (section := self._found.value):
            self._say(Empty("This cannot be worked out here", str(self._found.error)))
            return
        self.content.show_section(section)
        self._say(None)
