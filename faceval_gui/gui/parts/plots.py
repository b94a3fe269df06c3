"""A plot with a marker on the session's one threshold."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent

from faceval_gui.gui import theme
from faceval_gui.gui.parts.chart import ChartPlot
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs import text
from faceval_gui.outputs.charts import MARKER, Chart
from faceval_gui.outputs.curves import ThresholdChart

NUDGES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
HELP = "Click or drag to move the threshold. The left and right arrow keys nudge it, ten times as far with Shift."


class ThresholdPlot(ChartPlot):
    """A click or a drag anywhere on the plot moves the threshold, so the marker is never hard to catch."""

    chart: ThresholdChart | None = None

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._held = False
        self._line, self._dot = pg.InfiniteLine(), pg.TargetItem(size=15, symbol="o", movable=False)
        self._line.addMarker("<|>", position=0.5, size=12)
        for marker in (self._line, self._dot):
            marker.setZValue(10)
            marker.hide()
            self.addItem(marker, ignoreBounds=True)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self.setAccessibleDescription(HELP)
        # The same in all of them, so that their markers line up.
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.000001%") + 26)
        session.rates_changed.connect(self._place_marker)

    @property
    def marker(self) -> Any:
        return self._dot if self.chart and self.chart.locate else self._line

    def draw(self, chart: Chart) -> None:
        super().draw(chart)
        self._line.setPen(pg.mkPen(theme.ink(MARKER), width=2))
        self._dot.setPen(pg.mkPen(theme.colour(theme.Role.Base), width=2))
        self._dot.setBrush(theme.ink(MARKER))
        self._line.hide()
        self._dot.hide()
        self._place_marker()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """From the keyboard, it closes in on the marker."""
        if about is None and self.marker.isVisible():
            height = self.marker.pos().y() if self.marker is self._dot else self.viewRect().center().y()
            about = QPointF(self.marker.pos().x(), height)
        super().zoom(factor, about)

    def mousePressEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and event.modifiers() != Qt.KeyboardModifier.ShiftModifier:
            self._held = self._inside(event)
            self.mouseMoveEvent(event)
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if self._held and self.chart:
            self._show_hover("")
            self._session.drag_to(self.chart.threshold_at(self._point(event).x()))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: Any) -> None:
        super().mouseReleaseEvent(event)
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            self._held = False
            self._session.release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in NUDGES and self.chart and (rates := self._session.rates):
            far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            steps = NUDGES[Qt.Key(event.key())] * (-1 if self.chart.locate else 1) * (10 if far else 1)
            self._session.drag_to(self._session.evaluation.nudged(rates.threshold, steps))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in NUDGES and not event.isAutoRepeat():
            self._session.release()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.getViewBox().setBorder(pg.mkPen(theme.colour(theme.Role.Highlight)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.getViewBox().setBorder(None)
        self._held = False
        self._session.release()  # its key or button will now be let go elsewhere

    def _as_saved(self) -> Chart:
        assert self.chart
        return self.chart.marked(self._session.rates) if self._session.rates else self.chart

    def _describe(self, point: QPointF) -> str:
        assert self.chart
        evaluation = self.chart.evaluation
        rates = evaluation.at(evaluation.snap(self.chart.threshold_at(point.x())))
        threshold = text.threshold(evaluation, rates.threshold, self._session.unit)
        return f"At {threshold}: FMR {text.fmr(rates)}, FNMR {text.fnmr(rates)}"

    def _place_marker(self) -> None:
        self.marker.setVisible(bool(self.chart and self._session.rates))
        if self.chart and self._session.rates:
            pin = self.chart.pin("", self._session.rates)
            self.marker.setPos(pin.x if pin.y is None else (pin.x, pin.y))
