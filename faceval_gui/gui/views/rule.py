"""The rule that chooses the threshold."""

from PySide6.QtWidgets import QFormLayout, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import number, rounded
from faceval_gui.gui.parts.widgets import chooser, field, typed_number
from faceval_gui.gui.state.session import Session
from faceval_gui.stats.rules import RULES, Rule

SETTINGS = {  # each one's label, and what is typed for 1
    "beta": ("Beta", 1),
    "false_accept_cost": ("Cost of a false accept", 1),
    "false_reject_cost": ("Cost of a false reject", 1),
    "impostor_prior": ("Attempts by strangers, %", 100),
}


class RuleView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rules = chooser("Choose the threshold by", self._changed, RULES)
        self.rules.setToolTip("Target FMR is the safe choice: it keeps strangers to the scenario's rate.")
        self.settings = {name: field(title, self._changed) for name, (title, _) in SETTINGS.items()}
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self._form.addRow("Choose by", self.rules)
        for name, entry in self.settings.items():
            self._form.addRow(SETTINGS[name][0], entry)
        session.project_changed.connect(self._refresh)
        self._refresh()

    def _changed(self) -> None:
        typed = {name: typed_number(entry.text()) / SETTINGS[name][1] for name, entry in self.settings.items()}
        try:
            rule = Rule(self.rules.currentData(), **typed)
            self._session.set_rule(None if rule.name == "fmr" else rule)
        except FaceValError as error:
            self._session.failed.emit(error)
        self._refresh()

    def _refresh(self) -> None:
        rule = self._session.project.rule or Rule()
        self.rules.setCurrentIndex(self.rules.findData(rule.name))
        for name, entry in self.settings.items():
            if not entry.isModified():
                entry.setText(number(rounded(getattr(rule, name) * SETTINGS[name][1], 10)))
            self._form.setRowVisible(entry, name in rule.settings)
