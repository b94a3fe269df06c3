"""Named thresholds: pinning them, and the table that compares them."""

import math
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import load_preset, preset_files
from faceval_gui.core.words import percent
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.chart import MOST_NAMED_PINS
from faceval_gui.gui.parts.table import Column, Table
from faceval_gui.gui.parts.widgets import button, column, explain, literal, row, typed_number
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.state.session import Session
from faceval_gui.gui.views import verdict
from faceval_gui.outputs import text
from faceval_gui.sources.project import Marker
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.rules import Rule
from faceval_gui.workflows.evaluate import calibrated

Pinned = list[tuple[Marker, Calibration]]


class PinButton(QPushButton):
    def __init__(self, session: Session) -> None:
        super().__init__("Pin")
        self._session, self._menu = session, QMenu(self)
        self.setMenu(self._menu)
        explain(self, "Marker")
        self._menu.aboutToShow.connect(self._fill)

    def pin_current(self) -> None:
        if (rates := self._session.rates) and (name := prompts.words(self, "Pin this threshold", "Its name:")):
            self.pin(Marker(name, rates.cut))

    def pin_todays(self) -> None:
        unit = self._session.unit
        if typed := prompts.words(self, "Pin today's threshold", f"The {unit.title} that your system accepts from:"):
            if math.isfinite(value := typed_number(typed)):
                self.pin(Marker("Today", unit.threshold(value)))
            else:
                self._session.failed.emit(FaceValError(f"The threshold must be a number; it is '{typed}'."))

    def pin_scenarios(self, *names: str) -> None:
        try:
            self.pin(*(Marker(target.title, target=target) for target in map(load_preset, names)))
        except FaceValError as error:
            self._session.failed.emit(error)

    def pin(self, *new: Marker) -> None:
        """One with a name that is taken replaces the old."""
        markers = {marker.name: marker for marker in (*self._session.project.system.markers, *new)}
        self._session.choose_for_system(markers=tuple(markers.values()))

    def _fill(self) -> None:
        menu, names = self._menu, list(preset_files())
        menu.clear()
        menu.addAction("This threshold\u2026", self.pin_current)
        menu.addAction("The threshold in use today\u2026", self.pin_todays)
        menu.addAction("Equal errors (EER)", lambda: self.pin(Marker("EER", rule=Rule("eer"))))
        menu.addSeparator()
        for name in names:
            menu.addAction(literal(name), partial(self.pin_scenarios, name))
        menu.addAction("Every scenario", lambda: self.pin_scenarios(*names))


class MarkersView(QWidget):
    """A scenario's marker is judged against that scenario, and any other against the chosen one."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.table = session, Table("Pinned thresholds")
        self.found: Derived[Pinned] = Derived(session, self)
        self.use, self.unpin = button("Use", self._use, "Use this threshold"), button("Unpin", self._unpin)
        row(self, self.table, column(None, self.use, self.unpin, None))
        self.table.setMinimumHeight(3 * self.table.verticalHeader().defaultSectionSize())
        self.table.activated.connect(lambda: self._use())
        QShortcut(QKeySequence.StandardKey.Delete, self.table, self._unpin, context=Qt.ShortcutContext.WidgetShortcut)
        self.found.changed.connect(self._show)
        self.found.worker.failed.connect(session.failed)
        session.evaluation_changed.connect(self.found.clear)
        session.project_changed.connect(self._follow)
        self._unit = session.unit
        self._follow()

    @property
    def pinned(self) -> Pinned:
        return self.found.value or []

    def _follow(self) -> None:
        project, evaluation = self._session.project, self._session.evaluation
        markers = project.system.markers
        self.setVisible(bool(markers))
        self.found.want(
            (evaluation, markers, project.target),
            lambda: [(marker, calibrated(project, evaluation, marker)) for marker in markers],
        )
        if self._unit != self._session.unit:
            self._show()

    def _show(self) -> None:
        self._unit, pinned = self._session.unit, self.pinned
        cells = [
            {
                "Marker": f"{number}. " * (len(pinned) > MOST_NAMED_PINS)
                + marker.name
                + " (a stand-in)" * each.stand_in,
                "Threshold": text.threshold(each.evaluation, each.cut, self._unit),
                "FMR": text.fmr(each),
                "FMR bound": percent(each.fmr_bound, up=True),
                "FNMR": text.fnmr(each),
                "FNMR bound": percent(each.fnmr_bound, up=True),
                "Scenario": each.target.title,
                "Verdict": verdict.heading(each.verdict) if self._session.complete else "",
            }
            for number, (marker, each) in enumerate(pinned, 1)
        ]
        columns = [
            Column(
                title, [each[title] for each in cells].__getitem__, is_text=title in ("Marker", "Scenario", "Verdict")
            )
            for title in (cells[0] if cells else ())
        ]
        self.table.show_records(columns, range(len(cells)), self.table.currentIndex().row())
        self.changed.emit()

    def _use(self) -> None:
        if (at := self.table.current) is not None and at < len(self.pinned):
            marker = self.pinned[at][0]
            if marker.threshold is None:
                self._session.choose(target=marker.target or self._session.project.target, rule=marker.rule)
            self._session.set_threshold(marker.threshold)

    def _unpin(self) -> None:
        if (at := self.table.current) is not None and at < len(self.pinned):
            markers = self._session.project.system.markers
            self._session.choose_for_system(markers=tuple(each for each in markers if each != self.pinned[at][0]))
