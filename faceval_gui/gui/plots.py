"""The three linked plots. Each draws a `Chart`, with a marker on the session's one threshold."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from faceval_gui.gui.session import Session
from faceval_gui.outputs import charts
from faceval_gui.outputs.charts import MARKER, Axis, Chart
from faceval_gui.stats.evaluation import Evaluation

INK = "#333a44"


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    """Labels positions as a chart's `Axis` does. pyqtgraph's own log mode would leave the markers untransformed."""

    axis = Axis("", 0, 1)

    def show_axis(self, axis: Axis) -> None:
        self.axis = axis
        self.enableAutoSIPrefix(False)
        self.setPen("#9aa1ab")
        self.setTextPen(INK)
        self.setLabel(axis.label, color=INK)
        self.setStyle(hideOverlappingLabels=False)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        upright = self.orientation == "left"
        if self.axis.kind == "log_rate":
            step = int(np.ceil((high - low) * (24 if upright else 54) / max(size, 1)))
            return [(step, list(map(float, self.axis.decades[::-step])))]
        wanted = abs(high - low) * (36 if upright else 42) / max(size, 1)
        spacing = min(s for s in 10.0 ** np.floor(np.log10(wanted)) * np.array([1, 2, 5, 10]) if s >= wanted)
        return [(spacing, list(np.arange(np.ceil(low / spacing), np.floor(high / spacing) + 1) * spacing))]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [self.axis.tick_label(value) for value in values]


class _ChartPlot(pg.PlotWidget):  # type: ignore[misc]
    """A click or a drag anywhere on the plot moves the threshold, so the marker is never hard to catch."""

    def __init__(self, session: Session, build: Callable[[Evaluation], Chart], marker: Any) -> None:
        super().__init__(background="w", axisItems={side: _AxisItem(side) for side in ("left", "bottom")})
        self._session, self._build, self.marker = session, build, marker
        self.chart: Chart | None = None
        self._curves: list[pg.PlotCurveItem] = []
        self._held = False
        self.setMenuEnabled(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.18)
        self.plotItem.layout.setContentsMargins(4, 4, 22, 4)
        self.setMinimumSize(300, 190)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        marker.setZValue(10)
        marker.hide()
        self.addItem(marker, ignoreBounds=True)
        session.evaluation_changed.connect(self._draw)
        session.rates_changed.connect(self._place_marker)

    def _draw(self) -> None:
        assert self._session.evaluation
        self.chart = chart = self._build(self._session.evaluation)
        for curve in self._curves:
            self.removeItem(curve)
        self._curves = []
        for series in chart.series:
            tint = QColor(series.colour)
            tint.setAlpha(70)
            fill = {"fillLevel": 0, "brush": tint} if series.filled else {}
            pen = pg.mkPen(series.colour, width=1.5 if series.filled else 2)
            curve = pg.PlotCurveItem(series.x, series.y, pen=pen, antialias=True, **fill)
            # Smooth lines are slow to draw, and these do not change while a marker moves over them.
            curve.setCacheMode(curve.CacheMode.DeviceCoordinateCache)
            self._curves.append(curve)
            self.addItem(curve)
        keys = "".join(f' &nbsp; <span style="color:{s.colour}">\u25a0 {s.name}</span>' for s in chart.series if s.name)
        self.setTitle(f"<b>{chart.title}</b>{keys}", color=INK, size=f"{self.font().pointSize()}pt")
        self.plotItem.titleLabel.setMinimumWidth(0)
        self.setAccessibleName(chart.title)
        self.getAxis("bottom").show_axis(chart.x)
        self.getAxis("left").show_axis(chart.y)
        self.setXRange(*chart.x.span, padding=0.015)
        self.setYRange(*chart.y.span, padding=0.03)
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
