"""Draws a `Section`: its finding, its note, its table and its charts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.parts.chart import ChartPlot
from faceval_gui.gui.parts.widgets import Scrolling, column, explain, label, muted, terms_in
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs.sections import Section


class SectionView(Scrolling):
    def __init__(self, session: Session) -> None:
        super().__init__(content := QWidget())
        self._session, self.plots = session, list[ChartPlot]()
        self.lead, self._note, self._body = label(scale=1.15, bold=True), muted(), QWidget()
        self._layout = column(content, self.lead, self._note, self._body, spacing=8)

    def show_section(self, section: Section) -> None:
        while self.plots:
            self.plots.pop().close()  # pyqtgraph must take its scene apart before Qt deletes it
        grid, beside = QGridLayout(body := QWidget()), section.beside
        grid.setContentsMargins(0, 0, 0, 0)
        if section.table:
            grid.addWidget(_table(section.table), 0, 0, 1, 1 if beside else 2, Qt.AlignmentFlag.AlignTop)
        for index, chart in enumerate(section.charts):
            self.plots.append(plot := ChartPlot(self._session))
            plot.draw(chart.in_unit(self._session.unit))
            grid.addWidget(plot.framed(), int(not beside), index + beside, 1, 2 if len(section.charts) == 1 else 1)
            grid.setRowStretch(int(not beside), 1)
            grid.setColumnStretch(index + beside, 1)
        self.lead.setText(printable(section.lead))
        self.lead.setVisible(bool(section.lead))
        self._note.setText(printable(section.note))
        explain(self._note, *terms_in(section.note))
        self._layout.replaceWidget(self._body, body)
        self._layout.setStretchFactor(body, 1)
        self._body.hide()
        self._body.deleteLater()
        self._body = body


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
