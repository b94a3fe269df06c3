"""Draws a `Chart`, with a readout under the pointer, zooming and saving."""

import html
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGraphicsItem, QMenu, QToolButton, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.items import AxisItem, pin_items, series_item
from faceval_gui.gui.parts.widgets import Card, column, explain, label, make, row, terms_in
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs.charts import Chart

ZOOM_STEP = 0.8
MOST_NAMED_PINS = 3  # more would overprint, and go by number
MOST_ZOOM = 1000
SIGNS = defaultdict(lambda: "\u25a0", dashed="\u254d", band="\u2592", zone="\u2592", hatched="\u25a8", line="\u2501")


class ChartPlot(pg.PlotWidget):  # type: ignore[misc]
    """`framed` gives the widget to lay out: the plot under its title, key and menu."""

    chart: Chart | None = None

    def __init__(self, session: Session) -> None:
        super().__init__(axisItems={side: AxisItem(side) for side in ("left", "bottom")})
        self._session = session
        self._drawn: list[QGraphicsItem] = []
        self._grip: QPointF | None = None
        self.title, self._key = label(bold=True, wrap=False), label(scale=0.9)
        self._key.setTextFormat(Qt.TextFormat.RichText)
        self._key.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._card, self.hover = Card(self), label(scale=0.9, wrap=False)
        row(self._card, self.hover, margin=4)
        self._card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._card.hide()
        self.setMenuEnabled(False)
        self.hideButtons()
        self.showGrid(x=True, y=True, alpha=0.18)
        self.plotItem.layout.setContentsMargins(4, 8, 22, 3)
        self.setMinimumSize(250, 130)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for words, keys, command in (
            ("Zoom in", ("+", "="), lambda: self.zoom(ZOOM_STEP)),
            ("Zoom out", ("-",), lambda: self.zoom(1 / ZOOM_STEP)),
            ("Reset zoom", ("0", "Esc"), self.reset_zoom),
            ("Save as PNG\u2026", (), lambda: self.save("png")),
            ("Save as SVG\u2026", (), lambda: self.save("svg")),
        ):
            self.addAction(action := QAction(words, self))
            action.setShortcuts([QKeySequence(key) for key in keys])
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            action.triggered.connect(lambda _, command=command: command())
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSize())

    def framed(self, title: QWidget | None = None) -> QWidget:
        menu = make(QToolButton, text="\u22ef", autoRaise=True)
        (entries := QMenu(menu)).addActions(self.actions())
        menu.clicked.connect(lambda: entries.popup(menu.mapToGlobal(menu.rect().bottomLeft())))
        menu.setAccessibleName("Zoom or save this plot")
        menu.setToolTip("Zoom or save this plot. The wheel zooms too, and Shift with a drag moves the view.")
        (top := row(None, title or self.title, self._key, menu)).setStretch(1, 1)
        column(holder := QWidget(), top, self, spacing=0).setStretch(1, 1)
        return holder

    def draw(self, chart: Chart) -> None:
        """The zoom stays, as long as the axes do."""
        before, self.chart = self.chart, chart
        for item in self._drawn:
            self.removeItem(item)
        self._drawn = [series_item(series) for series in chart.series if len(series.x)]
        pins = chart.pins
        if len(pins) > MOST_NAMED_PINS:
            pins = tuple(replace(pin, name=str(number)) for number, pin in enumerate(pins, 1))
        for place, pin in enumerate(sorted(pins, key=lambda pin: pin.x)):
            self._drawn += pin_items(pin, place, chart)
        for item in self._drawn:
            self.addItem(item, ignoreBounds=True)
        named = [each for each in chart.series if each.name and len(each.x)]
        keys = (
            f'<nobr><font color="{theme.ink(each.colour).name()}">{SIGNS[each.style]}</font>&nbsp;'
            f"{html.escape(printable(each.name))}</nobr>"
            for each in named
        )
        self._key.setText(" &nbsp;".join(keys))
        explain(self._key, *(each.name for each in named))
        self.title.setText(chart.title)
        explain(self.title, *terms_in(chart.title))
        self.setAccessibleName(chart.title)
        self.setStatusTip(self.title.statusTip())
        self.setBackground(theme.colour(theme.Role.Base))
        self.getAxis("bottom").show_axis(chart.x)
        self.getAxis("left").show_axis(chart.y)
        if not before or (before.x.span, before.y.span) != (chart.x.span, chart.y.span):
            self.reset_zoom()

    def close(self) -> None:
        self.chart = None  # so that a change of theme does not draw on a scene that is gone
        super().close()

    def reset_zoom(self) -> None:
        if self.chart:
            x, y = (
                np.add(axis.span, np.ptp(axis.span) * np.array([-edge, edge]))
                for axis, edge in ((self.chart.x, 0.015), (self.chart.y, 0.03))
            )
            least = {"minXRange": np.ptp(x) / MOST_ZOOM, "minYRange": np.ptp(y) / MOST_ZOOM}
            self.setLimits(xMin=x[0], xMax=x[1], yMin=y[0], yMax=y[1], **least)
            self.setRange(xRange=x, yRange=y, padding=0)

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        self.getViewBox().scaleBy((factor, factor), about)

    def save(self, kind: str) -> None:
        """On white, whatever the theme, and as far zoomed in as it is here."""
        if self.chart and (path := prompts.file_to_save(self, "Save this plot", f"{self.chart.title}.{kind}")):
            chart, (x, y) = self._as_saved(), self.viewRange()
            view = tuple(np.clip(x, *chart.x.span)), tuple(np.clip(y, *chart.y.span))

            def write() -> None:
                from faceval_gui.outputs.figures import save_chart

                save_chart(chart, path, view)

            self._session.write(write, path)

    def wheelEvent(self, event: Any) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), self._point(event))

    def mousePressEvent(self, event: Any) -> None:
        self._grip = None if event.button() == Qt.MouseButton.RightButton else self._point(event)

    def mouseMoveEvent(self, event: Any) -> None:
        if self._grip is not None:
            self.getViewBox().translateBy(self._grip - self._point(event))
        self._show_hover(self._describe(self._point(event)) if self.chart and self._inside(event) else "")

    def mouseReleaseEvent(self, event: Any) -> None:
        self._grip = None

    def mouseDoubleClickEvent(self, event: Any) -> None:
        self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._show_hover("")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.chart:
            self.draw(self.chart)

    def _as_saved(self) -> Chart:
        assert self.chart
        return self.chart

    def _describe(self, point: QPointF) -> str:
        """The nearest point of any line."""
        assert self.chart
        (width, height), nearest = np.ptp(self.viewRange(), axis=1), []
        for series in self.chart.series:
            if series.style in ("line", "dashed", "dots") and len(series.x):
                gaps = np.hypot((series.x - point.x()) / width, (series.y - point.y()) / height)
                x, y = (
                    self.chart.x.tick_label(series.x[(at := gaps.argmin())], 3),
                    self.chart.y.tick_label(series.y[at], 3),
                )
                nearest.append((gaps[at], f"{series.name}: " * bool(series.name) + f"{y} at {x}"))
        return min(nearest, default=(0, ""))[1]

    def _show_hover(self, words: str) -> None:
        self._card.setVisible(bool(words))
        if words:
            self.hover.setText(printable(words))
            self._card.adjustSize()
            self._card.move(max(0, self.width() - self._card.width() - 22), 0)

    def _point(self, event: Any) -> QPointF:
        return QPointF(self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint())))

    def _inside(self, event: Any) -> bool:
        area = self.getViewBox().sceneBoundingRect().adjusted(-10, -10, 10, 10)
        return bool(area.contains(self.mapToScene(event.position().toPoint())))
