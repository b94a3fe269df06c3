"""The main view: three linked plots, what the threshold does, and the pinned markers."""

from dataclasses import replace

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QComboBox, QSplitter, QWidget

from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.plots import ThresholdPlot
from faceval_gui.gui.parts.widgets import chooser, column, explain
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.views.markers import MarkersView, PinButton
from faceval_gui.gui.views.readout import ConfusionMatrix, Readout
from faceval_gui.gui.views.threshold import ThresholdBar
from faceval_gui.outputs.curves import CURVES, Scene
from faceval_gui.stats.intervals import Band, RateBands, intervals, rate_bands

FIRST_CHOICES = ("ROC curve", "FAR and FRR", "Distributions")


class CurvesView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session = session = bench.session
        self._preferences = bench.preferences
        self._drawn: object = None
        self.bands: Derived[tuple[Band, RateBands]] = Derived(session, self)
        self.pin, self.markers = PinButton(session), MarkersView(session)
        self.bar, self.readout, self.confusion = (
            ThresholdBar(session, self.pin),
            Readout(session),
            ConfusionMatrix(session),
        )
        self.plots = [ThresholdPlot(session) for _ in FIRST_CHOICES]
        self.kinds = [self._kind_chooser(place) for place in range(len(self.plots))]
        first, second, third = (plot.framed(kind) for plot, kind in zip(self.plots, self.kinds, strict=True))
        column(left := QWidget(), first, self.confusion).setStretch(0, 1)
        right = _splitter(bench.preferences, "right", Qt.Orientation.Vertical, {second: 1, third: 1})
        plots = _splitter(bench.preferences, "plots", Qt.Orientation.Horizontal, {left: 1, right: 1})
        body = _splitter(bench.preferences, "markers", Qt.Orientation.Vertical, {plots: 4, self.markers: 1})
        column(self, self.bar, self.readout, body, margin=8).setStretch(2, 1)
        session.evaluation_changed.connect(self.bands.clear)
        session.calibration_changed.connect(self._want_bands)
        for signal in (session.project_changed, self.bands.changed, self.markers.changed):
            signal.connect(self._draw)
        self._want_bands()
        self._draw()

    def _kind_chooser(self, place: int) -> QComboBox:
        def chosen() -> None:
            self._preferences.set(f"plot{place}", box.currentData())
            self._draw()

        box = chooser(f"What plot {place + 1} shows", chosen, {title: title for title in CURVES})
        kind = self._preferences.get(f"plot{place}", "")
        box.setCurrentText(kind if kind in CURVES else FIRST_CHOICES[place])
        return box

    def _want_bands(self) -> None:
        """After the verdict, which is wanted first."""
        if self._session.complete and self._session.calibration:
            evaluation = self._session.evaluation
            self.bands.want(evaluation, lambda: (evaluation.once(intervals).band, evaluation.once(rate_bands)))

    def _draw(self) -> None:
        session, pinned = self._session, self.markers.pinned
        kinds, project = [box.currentData() for box in self.kinds], session.project
        state = session.evaluation, project.target, project.rule, session.unit, bool(self.bands.value), pinned, kinds
        if state == self._drawn:
            return
        self._drawn = state
        scene = Scene(session.evaluation, project.target, project.rule, *self.bands.value or ())
        for plot, box, kind in zip(self.plots, self.kinds, kinds, strict=True):
            chart = CURVES[kind](scene).in_unit(session.unit)
            plot.draw(replace(chart, pins=tuple(chart.pin(marker.name, rates) for marker, rates in pinned)))
            explain(box, kind)


def _splitter(preferences: Preferences, key: str, way: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(way, childrenCollapsible=False, handleWidth=10)
    for part in shares:
        splitter.addWidget(part)
    if not splitter.restoreState(preferences.get(f"split/{key}", QByteArray())):
        splitter.setSizes([1000 * share for share in shares.values()])
    splitter.splitterMoved.connect(lambda: preferences.set(f"split/{key}", splitter.saveState()))
    return splitter
