"""Plots with a marker to drag."""

from dataclasses import replace
from typing import Any, cast

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent

from faceval_gui.core.words import number
from faceval_gui.gui import theme
from faceval_gui.gui.parts.chart import ChartPlot
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs import text
from faceval_gui.outputs.charts import MARKER, Chart, Pin
from faceval_gui.outputs.curves import ThresholdChart

NUDGES = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: -1, Qt.Key.Key_Up: 1}
HELP = "Click or drag to move the marker. The arrow keys nudge it, ten times as far with Shift."


class MarkerPlot(ChartPlot):
    """A click or a drag anywhere on the plot moves the marker, so it is never hard to catch."""

    def __init__(self, session: Session, upright: bool = True) -> None:
        super().__init__(session)
        self._held, self._pin = False, cast(Pin | None, None)
        self._line = pg.InfiniteLine(angle=90 if upright else 0)
        self._dot = pg.TargetItem(size=15, symbol="o", movable=False)
        self._line.addMarker("<|>", position=0.5, size=12)
        for marker in (self._line, self._dot):
            marker.setZValue(10)
            marker.hide()
            self.addItem(marker, ignoreBounds=True)
        self.setCursor(Qt.CursorShape.SizeHorCursor if upright else Qt.CursorShape.SizeVerCursor)
        self.setAccessibleDescription(HELP)

    @property
    def marker(self) -> Any:
        return self._dot if self._pin and self._pin.y is not None else self._line

    def place(self, pin: Pin | None) -> None:
        self._pin = pin
        for marker in (self._line, self._dot):
            marker.setVisible(bool(pin) and marker is self.marker)
        if pin:
            self.marker.setPos(pin.x if pin.y is None else (pin.x, pin.y))

    def draw(self, chart: Chart) -> None:
        super().draw(chart)
        self._line.setPen(pg.mkPen(theme.ink(MARKER), width=2))
        self._dot.setPen(pg.mkPen(theme.colour(theme.Role.Base), width=2))
        self._dot.setBrush(theme.ink(MARKER))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """From the keyboard, it closes in on the marker."""
        if about is None and (pin := self._pin):
            about = QPointF(pin.x, self.viewRect().center().y() if pin.y is None else pin.y)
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
            self._drag(self._point(event))
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: Any) -> None:
        super().mouseReleaseEvent(event)
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            self._held = False
            self._release()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in NUDGES and self.chart:
            far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._nudge(NUDGES[Qt.Key(event.key())] * (10 if far else 1))
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() in NUDGES and not event.isAutoRepeat():
            self._release()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.getViewBox().setBorder(pg.mkPen(theme.colour(theme.Role.Highlight)))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.getViewBox().setBorder(None)
        self._held = False
        self._release()  # its key or button will now be let go elsewhere

    def _as_saved(self) -> Chart:
        assert self.chart
        return replace(self.chart, pins=(*self.chart.pins, self._pin)) if self._pin else self.chart

    def _drag(self, point: QPointF) -> None:
        raise NotImplementedError

    def _nudge(self, steps: int) -> None:
        raise NotImplementedError

    def _release(self) -> None:
        raise NotImplementedError


class ThresholdPlot(MarkerPlot):
    """Its marker is on the session's one threshold."""

    chart: ThresholdChart | None = None

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The same in all of them, so that their markers line up.
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.000001%") + 26)
        session.rates_changed.connect(self._follow)

    def draw(self, chart: Chart) -> None:
        super().draw(chart)
        self._follow()

    def _drag(self, point: QPointF) -> None:
        assert self.chart
        self._session.drag_to(self.chart.threshold_at(point.x()))

    def _nudge(self, steps: int) -> None:
        if self.chart and (rates := self._session.rates):
            self._session.drag_to(self._session.evaluation.nudged(rates.cut, -steps if self.chart.locate else steps))

    def _release(self) -> None:
        self._session.release()

    def _follow(self) -> None:
        self.place(self.chart.pin("", self._session.rates) if self.chart and self._session.rates else None)

    def _describe(self, point: QPointF) -> str:
        assert self.chart
        evaluation = self.chart.evaluation
        rates = evaluation.at_cut(evaluation.snap(self.chart.threshold_at(point.x())))
        threshold = number(round(float(self._session.unit.of(rates.cut)), evaluation.curve.decimals))
        return f"At {threshold}: FMR {text.fmr(rates)}, FNMR {text.fnmr(rates)}"
