"""A view of one `Section`, which is worked out in the background whenever it is on show and out of date."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from faceval_gui.core.progress import Update
from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.parts.chart import ChartPlot
from faceval_gui.gui.parts.widgets import Notice, Part, Scrolling, button, column, explain, label, muted, row, terms_in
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
        self.worker, self.notice, self.plots = self._found.worker, Notice(), list[ChartPlot]()
        self.lead, self._note, self._body = label(scale=1.15, bold=True), muted(), QWidget()
        self.cancel = button("Cancel", self.worker.cancel)
        self._layout = column(content := QWidget(), self.lead, self._note, self._body, spacing=8)
        self._content = Scrolling(content)
        layout = column(
            self, row(None, *controls, None, self.cancel), self._content, self.notice, spacing=10, margin=12
        )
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
        self._content.setVisible(not empty)
        self.notice.setVisible(bool(empty))
        if empty:
            self.notice.say(empty.title, empty.words)

    def _show(self) -> None:
        if not (section := self._found.value):
            self._say(Empty("This cannot be worked out here", str(self._found.error)))
            return
        while self.plots:
            self.plots.pop().close()  # pyqtgraph must take its scene apart before Qt deletes it
        grid = QGridLayout(body := QWidget())
        grid.setContentsMargins(0, 6, 0, 0)
        # A tall table goes beside the charts, and a wide one above them.
        beside = len(section.table) > 8 and len(section.table[0]) < 4
        grid.addWidget(_table(section.table), 0, 0, 1, 1 if beside else 2, Qt.AlignmentFlag.AlignTop)
        for index, chart in enumerate(section.charts):
            self.plots.append(plot := ChartPlot(self._session))
            plot.draw(chart.in_unit(self._session.unit))
            grid.addWidget(plot.framed(), int(not beside), index + beside, 1, 2 if len(section.charts) == 1 else 1)
            grid.setRowStretch(int(not beside), 1)
            grid.setColumnStretch(index + beside, 1)
        self.lead.setText(printable(section.lead))
        self._note.setText(printable(section.note))
        explain(self._note, *terms_in(section.note))
        self._layout.replaceWidget(self._body, body)
        self._layout.setStretchFactor(body, 1)
        self._body.hide()
        self._body.deleteLater()
        self._body = body
        self._say(None)


def _table(rows: list[list[str]]) -> QWidget:
    grid = QGridLayout(table := QWidget())
    grid.setContentsMargins(0, 0, 16, 10)
    grid.setHorizontalSpacing(16)
    for line, cells in enumerate(rows):
        for place, words in enumerate(cells):
            cell = label(printable(words), ink=None if line else theme.MUTED, wrap=False)
            cell.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            explain(cell, *terms_in(words))
            grid.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft)
    grid.setColumnStretch(len(rows[0]), 1)
    return table
