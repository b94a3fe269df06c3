"""Choosing the target and the threshold, and the verdict on them."""

import math

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import DEFAULT_PRESET, choose_target, editable_copy, load_preset, preset_files
from faceval_gui.core.target import Target
from faceval_gui.core.words import number, one_in, rounded
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import GREY, Card, button, column, field, heading, label
from faceval_gui.outputs import text
from faceval_gui.stats.verdict import Verdict

TONES = {Verdict.MET: "good", Verdict.NOT_MET: "bad", Verdict.INSUFFICIENT_DATA: "caution"}


class ScenarioView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.presets = QComboBox(placeholderText=Target.title)
        self.presets.setAccessibleName("Scenario")
        self.presets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.presets.activated.connect(lambda: self._choose(self.presets.currentData()))
        self._description = label(colour=GREY)
        self.fmr = field("Most strangers accepted, in percent", self._typed)
        self.fnmr = field("Most genuine tries rejected, in percent", self._typed, "any")
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for row, widget in enumerate((heading("Scenario"), self.presets, self._description)):
            layout.addWidget(widget, row, 0, 1, 3)
        for row, name, entry in ((3, "Strangers accepted (FMR)", self.fmr), (4, "Genuine rejected (FNMR)", self.fnmr)):
            entry.setFixedWidth(76)
            for place, part in enumerate((label(f"{name} \u2264", wrap=False), entry, label("%"))):
                layout.addWidget(part, row, place)
        layout.setColumnStretch(0, 1)
        session.target_changed.connect(self._refresh)

    def reload(self) -> None:
        """Read the preset files again, and follow a change to the chosen one."""
        current, wanted = self._session.target, None
        self.presets.clear()
        for name in preset_files():
            try:
                target = load_preset(name)
            except FaceValError as error:
                self._session.failed.emit(error)
                continue
            self.presets.addItem(target.title, name)
            if name == (current.name if current else DEFAULT_PRESET):
                wanted = target
        if wanted and wanted != current:
            self._session.set_target(wanted)
        self._refresh()

    def edit(self) -> None:
        target = self._session.target
        try:
            path = editable_copy(target.name if target and target.name in preset_files() else DEFAULT_PRESET)
        except FaceValError as error:
            self._session.failed.emit(error)
            return
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            self._session.failed.emit(FaceValError(f"No editor would open {path}. Open it in any text editor."))

    def _choose(self, name: str) -> None:
        try:
            self._session.set_target(load_preset(name))
        except FaceValError as error:
            self._session.failed.emit(error)
            self._refresh()

    def _typed(self) -> None:
        fmr, fnmr = (entry.text().strip(" %").replace(",", ".") for entry in (self.fmr, self.fnmr))
        try:
            self._session.set_target(choose_target(None, f"{fmr}%", f"{fnmr}%" if fnmr else None))
        except FaceValError:
            self._session.failed.emit(FaceValError("A target must be a percentage above 0 and below 100, such as 0.1."))
            self._refresh()

    def _refresh(self) -> None:
        if target := self._session.target:
            self.presets.setCurrentIndex(self.presets.findData(target.name) if target.name else -1)
            self._description.setText(f"{target.description} At most {one_in(target.fmr, 'stranger')}.".strip())
            for entry, rate in ((self.fmr, target.fmr), (self.fnmr, target.fnmr)):
                entry.setText("" if rate is None else number(rounded(rate * 100, 10)))


class ThresholdView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.field = field("Threshold", self._typed)
        self.reset = button("Use recommended", lambda: session.set_threshold(None))
        self._origin = label(colour=GREY)
        self._card = Card()
        self.verdict, self.sentence, self._bounds = label(scale=1.2, bold=True), label(), label(scale=0.9)
        column(self._card, self.verdict, self.sentence, self._bounds, margin=10)
        row = QHBoxLayout()
        row.addWidget(self.field)
        row.addWidget(self.reset)
        column(self, heading("Threshold"), self._origin, self._card, spacing=6).insertLayout(1, row)
        session.rates_changed.connect(self._show_threshold)
        session.calibration_changed.connect(self._show_verdict)
        self._show_verdict()

    def _typed(self) -> None:
        try:
            threshold = float(self.field.text().replace(",", "."))
        except ValueError:
            threshold = math.nan
        if math.isfinite(threshold):
            self._session.set_threshold(threshold)
        else:
            self._session.failed.emit(FaceValError(f"The threshold must be a number; it is '{self.field.text()}'."))
            self._show_threshold()

    def _show_threshold(self) -> None:
        if self._session.rates and not (self.field.hasFocus() and self.field.isModified()):
            self.field.setText(number(self._session.rates.threshold))

    def _show_verdict(self) -> None:
        session, calibration = self._session, self._session.calibration
        own = session.own_threshold is not None
        self.reset.setEnabled(own)
        self._origin.setText("Set by you." if own else "Recommended. Drag in any plot to try another.")
        judged = calibration if session.complete else None
        self._card.set_tone(TONES[judged.verdict] if judged else "plain")
        self._bounds.setVisible(bool(judged))
        if judged:
            self.verdict.setText(judged.verdict.heading)
            self.sentence.setText(judged.sentence)
            self._bounds.setText(f"{text.bounds(judged)}.")
        else:
            self.verdict.setText("No verdict yet")
            waiting = "the threshold is set" if session.complete else "all the data is read"
            self.sentence.setText(f"It comes when {waiting}.")
