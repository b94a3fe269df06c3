"""The threshold, the rule that chooses it, and the verdict on it."""

import math
import re

from PySide6.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import number, rounded
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import GREY, Card, button, column, field, heading, label
from faceval_gui.outputs import text
from faceval_gui.stats.rules import RULES, Rule
from faceval_gui.stats.verdict import Verdict

TONES = {Verdict.MET: "good", Verdict.NOT_MET: "bad", Verdict.INSUFFICIENT_DATA: "caution"}
SETTINGS = {  # each one's label, and what is typed for 1
    "beta": ("Beta", 1),
    "false_accept_cost": ("Cost of a false accept", 1),
    "false_reject_cost": ("Cost of a false reject", 1),
    "impostor_prior": ("Attempts by strangers, %", 100),
}


def _number(typed: str) -> float:
    """NaN unless it is one. "1,000" could be a thousand or one, so it is neither."""
    try:
        return math.nan if re.fullmatch(r"[1-9]\d{0,2},\d{3}", typed.strip()) else float(typed.replace(",", "."))
    except ValueError:
        return math.nan


class RuleView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rules = QComboBox()
        self.rules.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for name, title in RULES.items():
            self.rules.addItem(title, name)
        self.rules.activated.connect(self._changed)
        self.settings = {name: field(title, self._changed) for name, (title, _) in SETTINGS.items()}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Choose by", self.rules)
        for name, entry in self.settings.items():
            self._form.addRow(SETTINGS[name][0], entry)
        session.rule_changed.connect(self._refresh)
        self._refresh()

    def _changed(self) -> None:
        typed = {name: _number(entry.text()) / SETTINGS[name][1] for name, entry in self.settings.items()}
        try:
            rule = Rule(self.rules.currentData(), **typed)
            self._session.set_rule(None if rule.name == "fmr" else rule)
        except FaceValError as error:
            self._session.failed.emit(error)
        self._refresh()

    def _refresh(self) -> None:
        rule = self._session.rule or Rule()
        self.rules.setCurrentIndex(self.rules.findData(rule.name))
        for name, entry in self.settings.items():
            entry.setText(number(rounded(getattr(rule, name) * SETTINGS[name][1], 10)))
            self._form.setRowVisible(entry, name in rule.settings)


class ThresholdView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.field = field("Threshold", self._typed)
        self.reset = button("Reset", lambda: session.set_threshold(None))
        self._origin = label(colour=GREY)
        self.rule, self._observed, self._card = RuleView(session), label(colour=GREY, scale=0.9), Card()
        self.verdict, self.sentence, self._bounds = label(scale=1.2, bold=True), label(), label(scale=0.9)
        column(self._card, self.verdict, self.sentence, self._bounds, margin=10)
        row = QHBoxLayout()
        row.addWidget(self.field)
        row.addWidget(self.reset)
        column(self, heading("Threshold"), self.rule, self._origin, self._card, self._observed, spacing=6).insertLayout(
            2, row
        )
        session.rates_changed.connect(self._show_threshold)
        session.calibration_changed.connect(self._show_verdict)
        self._show_verdict()

    def _typed(self) -> None:
        if math.isfinite(threshold := _number(self.field.text())):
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
        if own or calibration:
            self._origin.setText(f"{text.origin(calibration)}." if calibration and not own else "Set by you.")
        judged = calibration if session.complete else None
        self._card.set_tone(TONES[judged.verdict] if judged else "plain")
        self._bounds.setVisible(bool(judged))
        self._observed.setText(f"Without a margin, {text.without_margin(judged)}." if judged else "")
        if judged:
            self.verdict.setText(judged.verdict.heading)
            self.sentence.setText(judged.sentence)
            self._bounds.setText(f"{text.bounds(judged)}.")
        else:
            self.verdict.setText("No verdict yet")
            waiting = "the threshold is set" if session.complete else "all the data is read"
            self.sentence.setText(f"It comes when {waiting}.")
