"""A chart's axes, series and pins as pyqtgraph items, in the theme's colours."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import GREY, OPACITY, Chart, Pin, Series


class AxisItem(pg.AxisItem):  # type: ignore[misc]
    """Labels positions as a chart's `Axis` does. pyqtgraph's own log mode would leave the markers untransformed."""

    axis = Axis("", 0, 1)

    def show_axis(self, axis: Axis) -> None:
        self.axis, text = axis, theme.colour(theme.Role.Text)
        self.enableAutoSIPrefix(False)
        self.setPen(theme.colour(theme.MUTED))
        self.setTextPen(text)
        self.setLabel(axis.label, color=text.name())
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[])

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph leaves no room for the label of a tick at the very end, and drops it."""
        area: QRectF = super().boundingRect()
        return area.adjusted(0, -8, 22, 0)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        span = max(low, self.axis.span[0]), min(high, self.axis.span[1])
        if span[0] >= span[1]:
            return []
        longest = max(map(len, self.tickStrings(self.axis.ticks(5, span))), default=1)
        room = 22 if self.orientation == "left" else max(42, 7.5 * longest)
        return [(1, self.axis.ticks(min(10, size / room), span))]

    def tickStrings(self, values: list[float], scale: float = 1, spacing: float = 1) -> list[str]:
        return [self.axis.tick_label(value) for value in values]


def series_item(series: Series) -> QGraphicsItem:
    colour = theme.ink(series.colour)
    item: QGraphicsItem
    if series.style == "dots":
        item = pg.ScatterPlotItem(series.x, series.y, size=11, brush=colour, pen=theme.colour(theme.Role.Base))
    elif series.style in OPACITY:
        (tint := QColor(colour)).setAlphaF(OPACITY[series.style])
        item = QGraphicsPathItem(pg.arrayToQPath(series.x, series.y))
        item.setBrush(QBrush(tint, Qt.BrushStyle.BDiagPattern) if series.style == "hatched" else QBrush(tint))
        item.setPen(pg.mkPen(colour, width=1.5) if series.style == "filled" else pg.mkPen(None))
        item.setZValue(0 if series.style == "filled" else -1)
    else:
        dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
        pen = pg.mkPen(colour, width=2 if series.style == "line" else 1.5, style=dashes)
        item = pg.PlotCurveItem(series.x, series.y, pen=pen, antialias=True)
    # These are slow to draw, and do not change while a marker moves over them.
    item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
    return item


def pin_items(pin: Pin, place: int, chart: Chart) -> list[QGraphicsItem]:
    """Names are staggered by `place`, since pins crowd together."""
    colour = theme.ink(GREY)
    (veil := theme.colour(theme.Role.Base)).setAlphaF(0.7)
    name = pg.TextItem(printable(pin.name), theme.colour(theme.Role.Text), fill=veil)
    name.textItem.document().setDocumentMargin(1)
    name.setZValue(5)
    side = 1.05 if pin.x > np.interp(0.85, (0, 1), chart.x.span) else -0.05
    if pin.y is not None:
        name.setPos(pin.x, pin.y)
        name.setAnchor((side, -0.2 - place % 3 if pin.y > np.mean(chart.y.span) else 1.2))
        return [pg.ScatterPlotItem([pin.x], [pin.y], symbol="d", size=12, brush=colour, pen=None), name]
    name.setPos(pin.x, chart.y.span[1])
    name.setAnchor((side, -(place % 5)))
    return [pg.InfiniteLine(pin.x, pen=pg.mkPen(colour, style=Qt.PenStyle.DotLine, width=1.5)), name]
