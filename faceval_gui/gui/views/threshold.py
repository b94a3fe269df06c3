"""The threshold as a number: its unit, and typing it or the rate that it should give."""

import math
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.units import UNITS
from faceval_gui.core.words import number, rounded
from faceval_gui.gui.parts.widgets import button, chooser, explain, field, label, row, typed_number
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs import text
from faceval_gui.stats.comparisons import Comparisons
from faceval_gui.stats.thresholds import at_fmr, at_fnmr


class ThresholdBar(QWidget):
    def __init__(self, session: Session, *more: QWidget) -> None:
        super().__init__()
        self._session = session
        titles = {name: unit.title for name, unit in UNITS.items()}
        self.units = chooser("Unit", lambda: session.choose(unit=self.units.currentData()), titles)
        self._accept, self.field = label(wrap=False), field("Threshold", self._typed, letters=10)
        self.fmr = field("FMR on this data, in percent", lambda: self._typed_rate(self.fmr, at_fmr), "none", 8)
        self.fnmr = field("FNMR on this data, in percent", lambda: self._typed_rate(self.fnmr, at_fnmr), "none", 6)
        self.reset = button("Recommend", lambda: session.set_threshold(None))
        self.reset.setToolTip("Go back to the threshold that FaceVal chooses for the scenario.")
        for part, term in ((self.units, "Unit"), (self.field, "Threshold"), (self.fmr, "FMR"), (self.fnmr, "FNMR")):
            explain(part, term)
        rates = row(None, "FMR", self.fmr, "%", spacing=3), row(None, "FNMR", self.fnmr, "%", spacing=3)
        row(self, self.units, self._accept, self.field, *rates, None, self.reset, *more, spacing=8)
        session.rates_changed.connect(self._show_rates)
        session.project_changed.connect(self._show_choices)
        self._show_choices()

    def _typed(self) -> None:
        if math.isfinite(value := typed_number(self.field.text())):
            self._session.set_threshold(self._session.unit.threshold(value))
        else:
            self._refuse(f"The threshold must be a number; it is '{self.field.text()}'.")

    def _typed_rate(self, entry: QLineEdit, search: Callable[[Comparisons, float], float]) -> None:
        """The rate on this data, with no margin. The verdict then judges that threshold like any other."""
        if 0 <= (rate := rounded(typed_number(entry.text().strip(" %")) / 100, 12)) < 1:
            self._session.find_threshold(lambda evaluation: search(evaluation.comparisons, rate))
        else:
            self._refuse(f"A rate must be a percentage from 0 to below 100, such as 0.1; it is '{entry.text()}'.")

    def _refuse(self, message: str) -> None:
        self._session.failed.emit(FaceValError(message))
        self._show_rates()

    def _show_choices(self) -> None:
        unit = self._session.unit
        self.units.setVisible(unit.name in UNITS)
        self.units.setCurrentIndex(self.units.findData(self._session.project.unit))
        self._accept.setText(f"{unit.title} " * (unit.name not in UNITS) + unit.operator)
        self.reset.setEnabled(self._session.project.system.threshold is not None)
        self._show_rates()

    def _show_rates(self) -> None:
        if rates := self._session.rates:
            values = [text.threshold(self._session.evaluation, rates.cut, self._session.unit)]
            values += [number(rounded(100 * rate, 3)) if rate else "" for rate in (rates.fmr, rates.fnmr)]
            for entry, value in zip((self.field, self.fmr, self.fnmr), values, strict=True):
                if not (entry.hasFocus() and entry.isModified()):
                    entry.setText(value)
                    entry.setCursorPosition(0)
