"""What the threshold does, in plain words and in counts. It follows a marker as it is dragged."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import GREY, label
from faceval_gui.outputs import text
from faceval_gui.outputs.charts import GENUINE, IMPOSTOR_TEXT

RATES_HELP = "FMR and FNMR count comparisons. FAR and FRR also count photos in which no face could be read."


class Readout(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.strangers = label(scale=1.35, bold=True, colour=IMPOSTOR_TEXT, wrap=False)
        self.genuine_users = label(scale=1.35, bold=True, colour=GENUINE, wrap=False)
        self._details = label(colour=GREY, wrap=False), label(colour=GREY, wrap=False)
        layout = QGridLayout(self)
        layout.setVerticalSpacing(2)
        for column, parts in enumerate(zip((self.strangers, self.genuine_users), self._details, strict=True)):
            layout.setColumnStretch(column, 1)
            for row, part in enumerate(parts):
                # Changing words must not resize the plots under the pointer.
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                layout.addWidget(part, row, column)
        self.setToolTip(RATES_HELP)
        session.rates_changed.connect(self._refresh)

    def _refresh(self) -> None:
        rates = self._session.rates
        assert rates
        self.strangers.setText(text.strangers(rates))
        self.genuine_users.setText(text.genuine_users(rates))
        self._details[0].setText(f"FAR {text.far(rates)}  \u00b7  FMR {text.fmr(rates)}")
        self._details[1].setText(f"FRR {text.frr(rates)}  \u00b7  FNMR {text.fnmr(rates)}")


class ConfusionMatrix(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        colours = {(1, 2): GENUINE, (2, 1): IMPOSTOR_TEXT}
        layout = QGridLayout(self)
        layout.setVerticalSpacing(3)
        layout.setContentsMargins(28, 2, 18, 8)
        self.cells = {}
        for row in range(3):
            layout.setColumnStretch(row, 1)
            for column in range(3):
                error = colours.get((row, column), "")
                cell = label(bold=bool(error), colour=error if row and column else GREY, wrap=False)
                cell.setAlignment(Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
                layout.addWidget(cell, row, column)
                self.cells[row, column] = cell
        session.rates_changed.connect(self._refresh)

    def _refresh(self) -> None:
        assert self._session.rates
        values = text.confusion(self._session.rates)
        for (row, column), cell in self.cells.items():
            cell.setText(values[row][column])
