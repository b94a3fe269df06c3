"""The live score: over the last seconds, and on the distributions."""

import math
import time
from collections import deque

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceval_gui.gui import theme
from faceval_gui.gui.parts.plots import MarkerPlot, ThresholdPlot
from faceval_gui.gui.parts.widgets import column, label, row
from faceval_gui.gui.state.camera import Camera
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs import text
from faceval_gui.outputs.axes import Axis
from faceval_gui.outputs.charts import COLOURS, GREY, Chart, Pin, score_axis
from faceval_gui.outputs.curves import Scene, distributions

SECONDS = 15
REDRAW_SECONDS = 0.08
LIVE = COLOURS[3]


class _TracePlot(MarkerPlot):
    def _drag(self, point: QPointF) -> None:
        self._session.drag_to(point.y())

    def _nudge(self, steps: int) -> None:
        if rates := self._session.rates:
            self._session.drag_to(self._session.evaluation.nudged(rates.cut, steps))

    def _release(self) -> None:
        self._session.release()


class LivePlots(QWidget):
    def __init__(self, session: Session, camera: Camera) -> None:
        super().__init__()
        self._session, self._camera = session, camera
        self._drawn: object = None
        self._history, self._redrawn = deque[tuple[float, float]](maxlen=1000), 0.0
        self.trace, self.scores, self.odds = (
            _TracePlot(session, upright=False),
            ThresholdPlot(session),
            label(wrap=False),
        )
        self.odds.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.line, self.now = pg.PlotCurveItem(connect="finite"), pg.InfiniteLine()
        self._adjusted = pg.InfiniteLine(angle=0, label="adjusted for the gallery", labelOpts={"position": 0.25})
        for plot, item in ((self.trace, self.line), (self.trace, self._adjusted), (self.scores, self.now)):
            plot.addItem(item, ignoreBounds=True)
        (plots := row(None, self.trace.framed(), self.scores.framed())).setStretch(0, 1)
        plots.setStretch(1, 1)
        column(self, self.odds, plots, spacing=0).setStretch(1, 1)
        session.project_changed.connect(self._draw)
        session.rates_changed.connect(self._place)
        camera.seen.connect(self._follow)
        self._draw()
        self._follow()

    def _draw(self) -> None:
        evaluation, unit = self._session.evaluation, self._session.unit
        if self._drawn != (evaluation, unit):
            self._drawn, axis = (evaluation, unit), score_axis(evaluation, "Score").in_unit(unit)
            y = Axis("", max(axis.low, -0.2), max(axis.high, 1), unit=unit)
            self.trace.draw(Chart("Live score", Axis("Seconds", -SECONDS, 0), y, []))
            self.scores.draw(distributions(Scene(evaluation)).in_unit(unit))
        self._place()

    def _place(self) -> None:
        self.trace.place(Pin("", self._session.rates.cut) if self._session.rates else None)

    def _follow(self) -> None:
        reading, now = self._camera.moment.reading, time.monotonic()
        self._history.append((now, math.nan if reading.score is None else reading.score))
        if now - self._redrawn < REDRAW_SECONDS and reading.score is not None:
            return
        self._redrawn, (times, scores), pen = now, np.array(self._history).T, pg.mkPen(theme.ink(LIVE), width=2)
        self.line.setData(times - now, scores, pen=pen)
        self.now.setVisible(reading.score is not None)
        search = reading.search if reading.search and reading.search.gallery > 1 else None
        self._adjusted.setVisible(bool(search))
        if search:
            self._adjusted.setPen(pg.mkPen(theme.ink(GREY), style=Qt.PenStyle.DashLine))
            self._adjusted.label.setColor(theme.ink(GREY))
            self._adjusted.setValue(search.threshold)
        if reading.score is not None:
            self.now.setPen(pen)
            self.now.setValue(reading.score)
        self.odds.setText(
            "" if reading.score is None else text.rarity(self._session.evaluation, reading.score, self._session.unit)
        )
