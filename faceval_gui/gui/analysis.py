"""A view of one `Section`, which is worked out in the background whenever it is on show and out of date."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Update
from faceval_gui.core.words import printable
from faceval_gui.gui.chart import ChartPlot
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import GREY, button, column, label
from faceval_gui.outputs.sections import Section
from faceval_gui.stats.calibration import Calibration

Job = tuple[Hashable, Callable[[], Section]]
"""What the result depends on, and the work, which must not touch any widget."""


class AnalysisView(QWidget):
    """`plan` gives the job for a calibration, or the words to show in its place."""

    def __init__(self, session: Session, plan: Callable[[Calibration], Job | str], *controls: QWidget | str) -> None:
        super().__init__()
        self._session, self._plan = session, plan
        self._key: Hashable = None
        self.section: Section | None = None
        self.worker = session.new_worker()
        self.lead, self._note, self._body = label(scale=1.15, bold=True), label(colour=GREY), QWidget()
        self._cancel = button("Cancel", self.worker.cancel)
        self._plots: list[ChartPlot] = []
        row = QHBoxLayout()
        for control in (*controls, self._cancel):
            row.addWidget(label(control, wrap=False) if isinstance(control, str) else control)
        row.addStretch()
        self._layout = column(self, self.lead, self._note, self._body, spacing=8, margin=12)
        self._layout.insertLayout(0, row)
        self._layout.setStretchFactor(self._body, 1)
        self._cancel.hide()
        self.worker.busy_changed.connect(self._busy_changed)
        self.worker.progressed.connect(self._progressed)
        self.worker.failed.connect(self._failed)
        self.worker.cancelled.connect(self._cancelled)
        session.evaluation_changed.connect(self._clear)
        session.calibration_changed.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        calibration = self._session.calibration
        if not self._session.complete:
            self._say("This comes when all the data is read.")
        elif calibration:
            job = self._plan(calibration)
            if isinstance(job, str):
                self._say(job)
            elif job[0] != self._key:
                self._say("Working\u2026")
                self._key, work = job
                self.worker.start(lambda _: work(), self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _clear(self) -> None:
        if self._key is not None:
            self._say("Working\u2026")

    def _busy_changed(self) -> None:
        self._cancel.setVisible(self.worker.busy)

    def _progressed(self, update: Update) -> None:
        self.lead.setText(printable(f"{update.step}\u2026 {update.detail}"))

    def _failed(self, error: FaceValError) -> None:
        self._say(str(error))

    def _cancelled(self) -> None:
        self._say("Stopped. Open this tab again to start afresh.")

    def _say(self, words: str) -> None:
        self.worker.abandon()
        self._key = self.section = None
        self._replace(words, "", QWidget())

    def _show(self, section: Section) -> None:
        grid = QGridLayout(body := QWidget())
        grid.setContentsMargins(0, 6, 0, 0)
        # A tall table goes beside the charts, and a wide one above them.
        beside = len(section.charts) > 2
        grid.addWidget(_table(section.table), 0, 0, 1 + beside, 1 if beside else 2, Qt.AlignmentFlag.AlignTop)
        plots = [ChartPlot() for _ in section.charts]
        for index, (plot, chart) in enumerate(zip(plots, section.charts, strict=True)):
            plot.draw(chart)
            row, place = index // 2 + (not beside), index % 2 + beside
            grid.addWidget(plot.with_caption(), row, place, 1, 2 if len(plots) == 1 else 1)
            grid.setRowStretch(row, 1)
            grid.setColumnStretch(place, 1)
        self._replace(section.lead, section.note, body)
        self.section, self._plots = section, plots

    def _replace(self, lead: str, note: str, body: QWidget) -> None:
        self.lead.setText(printable(lead))
        self._note.setText(printable(note))
        while self._plots:
            self._plots.pop().close()  # pyqtgraph must take its scene apart before Qt deletes it
        self._layout.replaceWidget(self._body, body)
        self._layout.setStretchFactor(body, 1)
        self._body.hide()
        self._body.deleteLater()
        self._body = body


def _table(rows: list[list[str]]) -> QWidget:
    grid = QGridLayout(table := QWidget())
    grid.setContentsMargins(0, 0, 0, 10)
    grid.setHorizontalSpacing(16)
    for row, cells in enumerate(rows):
        for place, words in enumerate(cells):
            cell = label(printable(words), colour="" if row else GREY, wrap=False)
            cell.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            grid.addWidget(cell, row, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft)
    grid.setColumnStretch(len(rows[0]), 1)
    return table
