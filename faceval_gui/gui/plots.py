"""The three linked plots. Each draws a `Chart`, with a marker on the session's one threshold."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt

from faceval_gui.gui.chart import ChartPlot
from faceval_gui.gui.session import Session
from faceval_gui.outputs import charts
from faceval_gui.outputs.charts import MARKER, Chart
from faceval_gui.stats.evaluation import Evaluation


class _ChartPlot(ChartPlot):
    """A click or a drag anywhere on the plot moves the threshold, so the marker is never hard to catch."""

    def __init__(self, session: Session, build: Callable[[Evaluation], Chart], marker: Any) -> None:
        super().__init__()
        self._session, self._build, self.marker = session, build, marker
        self._held = False
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        marker.setZValue(10)
        marker.hide()
        self.addItem(marker, ignoreBounds=True)
        session.evaluation_changed.connect(self._redraw)
        session.rates_changed.connect(self._place_marker)

    def _redraw(self) -> None:
        assert self._session.evaluation
        self.draw(self._build(self._session.evaluation))
        self._place_marker()

    def mousePressEvent(self, event: Any) -> None:
        inside = self.getViewBox().sceneBoundingRect().adjusted(-10, -10, 10, 10).contains(self._scene_point(event))
        self._held = inside and event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if self._held and self.chart:
            self._drag(self.chart.x.value(self.getViewBox().mapSceneToView(self._scene_point(event)).x()))

    def mouseReleaseEvent(self, event: Any) -> None:
        if self._held and event.button() == Qt.MouseButton.LeftButton:
            self._held = False
            self._session.release()

    mouseDoubleClickEvent = mousePressEvent

    def _scene_point(self, event: Any) -> Any:
        return self.mapToScene(event.position().toPoint()).toPoint()

    def _drag(self, x: float) -> None:
        raise NotImplementedError

    def _place_marker(self) -> None:
        raise NotImplementedError


class ThresholdPlot(_ChartPlot):
    """A chart whose x is the score."""

    def __init__(self, session: Session, build: Callable[[Evaluation], Chart]) -> None:
        line = pg.InfiniteLine(pen=pg.mkPen(MARKER, width=2))
        line.addMarker("<|>", position=0.5, size=12)
        super().__init__(session, build, line)
        # The same in both, so that their markers line up.
        self.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0.000001%") + 26)

    def _drag(self, x: float) -> None:
        self._session.drag_to(x)

    def _place_marker(self) -> None:
        self.marker.setVisible(bool(rates := self._session.rates))
        if rates:
            self.marker.setValue(rates.threshold)


class RocPlot(_ChartPlot):
    def __init__(self, session: Session) -> None:
        dot = pg.TargetItem(size=15, symbol="o", pen=pg.mkPen("w", width=2), brush=MARKER, movable=False)
        super().__init__(session, charts.roc, dot)

    def _drag(self, x: float) -> None:
        self._session.drag_to_far(x)

    def _place_marker(self) -> None:
        self.marker.setVisible(bool(rates := self._session.rates))
        if rates and self.chart:
            self.marker.setPos(float(self.chart.x.position(rates.far)), 1 - rates.frr)
