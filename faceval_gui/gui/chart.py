"""Draws a `Chart`."""

import html
from collections import defaultdict

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsItem, QWidget

from faceval_gui.gui.widgets import column, label
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import Chart, Series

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
        self.setStyle(hideOverlappingLabels=False, textFillLimits=[])

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph leaves no room for the label of a tick at the very end, and drops it."""
        area: QRectF = super().boundingRect()
        return area.adjusted(0, -8, 22, 0)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        longest = max(map(len, self.tickStrings(self.axis.ticks(5))), default=1)
        room = 24 if self.orientation == "left" else max(42, 7.5 * longest)
        return [(1, self.axis.ticks(min(10, size / room)))]

    def tickStrings(self, values: list[float], scale: float = 1, spacing: float = 1) -> list[str]:
        return [self.axis.tick_label(value) for value in values]


class ChartPlot(pg.PlotWidget):  # type: ignore[misc]
    """`with_caption` gives the widget to lay out: the plot under its title and key."""

    def __init__(self) -> None:
        super().__init__(background="w", axisItems={side: _AxisItem(side) for side in ("left", "bottom")})
        self.chart: Chart | None = None
        self._drawn: list[QGraphicsItem] = []
        self._caption = label()
        self._caption.setTextFormat(Qt.TextFormat.RichText)
        self._caption.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setMenuEnabled(False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.18)
        self.plotItem.layout.setContentsMargins(4, 8, 22, 4)
        self.setMinimumSize(250, 170)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSize())

    def with_caption(self) -> QWidget:
        column(holder := QWidget(), self._caption, self, spacing=0).setStretch(1, 1)
        return holder

    def draw(self, chart: Chart) -> None:
        for item in self._drawn:
            self.removeItem(item)
        self.chart, self._drawn = chart, [_item(series) for series in chart.series if len(series.x)]
        for item in self._drawn:
            self.addItem(item)
        signs = defaultdict(lambda: "\u25a0", dashed="\u254d", band="\u2592")
        keys = "".join(
            f' &nbsp; <nobr style="color:{each.colour}">{signs[each.style]}&nbsp;{html.escape(each.name)}</nobr>'
            for each in chart.series
            if each.name
        )
        self._caption.setText(f"<b>{chart.title}</b>{keys}")
        self.setAccessibleName(chart.title)
        self.getAxis("bottom").show_axis(chart.x)
        self.getAxis("left").show_axis(chart.y)
        self.setXRange(*chart.x.span, padding=0.015)
        self.setYRange(*chart.y.span, padding=0.03)


def _item(series: Series) -> QGraphicsItem:
    tint = QColor(series.colour)
    tint.setAlpha(70)
    item: QGraphicsItem
    if series.style == "dots":
        item = pg.ScatterPlotItem(series.x, series.y, size=11, brush=series.colour, pen="w")
    elif series.style == "band":
        item = pg.FillBetweenItem(pg.PlotCurveItem(series.x, series.y), pg.PlotCurveItem(series.x, series.y_high), tint)
    else:
        fill = {"fillLevel": 0, "brush": tint} if series.style == "filled" else {}
        dashes = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
        pen = pg.mkPen(series.colour, width=2 if series.style == "line" else 1.5, style=dashes)
        item = pg.PlotCurveItem(series.x, series.y, pen=pen, antialias=True, **fill)
        # Smooth lines are slow to draw, and these do not change while a marker moves over them.
        item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
    return item
