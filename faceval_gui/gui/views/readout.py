"""What the threshold does, in plain words and in counts. It follows a marker as it is dragged."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.parts.widgets import explain, label, muted, tip
from faceval_gui.gui.state.session import Session
from faceval_gui.outputs import text
from faceval_gui.stats.custom import installed_metrics
from faceval_gui.stats.rates import Rates


class Readout(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.strangers = label(scale=1.35, bold=True, ink=theme.IMPOSTOR, wrap=False)
        self.genuine_users = label(scale=1.35, bold=True, ink=theme.GENUINE, wrap=False)
        self._details = muted(wrap=False), muted(wrap=False)
        layout = QGridLayout(self)
        layout.setVerticalSpacing(0)
        layout.setContentsMargins(0, 2, 0, 4)
        for column, parts in enumerate(zip((self.strangers, self.genuine_users), self._details, strict=True)):
            layout.setColumnStretch(column, 1)
            for row, part in enumerate(parts):
                # Changing words must not resize the plots under the pointer.
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                layout.addWidget(part, row, column)
                explain(part, *(("FRR", "FNMR") if column else ("FAR", "FMR")))
        self.custom = label(wrap=False)
        self.custom.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        layout.addWidget(self.custom, 2, 0, 1, 2)
        self.custom.hide()
        self._loader, self._loaded = session.new_worker(), False
        self._loader.failed.connect(session.failed)
        session.rates_changed.connect(self._refresh)
        self._refresh()

    def _show_custom(self, rates: Rates) -> None:
        """Other packages' metrics are first imported in the background, once there is something to look at."""
        if self._loaded:
            rows = [printable(f"{name}: {value}") for name, value in text.custom_rows(rates)]
            self.custom.setText("  \u00b7  ".join(rows))
            self.custom.setToolTip(tip("\n".join(rows)))
            self.custom.setVisible(bool(rows))
        elif not self._loader.busy:
            self._loader.start(lambda _: installed_metrics(), self._metrics_loaded)

    def _metrics_loaded(self, _: object) -> None:
        self._loaded = True
        self._refresh()

    def _refresh(self) -> None:
        if not (rates := self._session.rates):
            return
        self._show_custom(rates)
        self.strangers.setText(text.strangers(rates))
        self.genuine_users.setText(text.genuine_users(rates))
        far, frr, fmr, fnmr = text.rate_rows(rates)
        for detail, both in zip(self._details, ((far, fmr), (frr, fnmr)), strict=True):
            (first, value), (second, other) = both
            detail.setText(
                f"{first} {value}  \u00b7  {second} {other}" if rates.fta else f"{first} and {second}: {value}"
            )


class ConfusionMatrix(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        colours = {(1, 2): theme.GENUINE, (2, 1): theme.IMPOSTOR}
        layout = QGridLayout(self)
        layout.setVerticalSpacing(1)
        layout.setContentsMargins(12, 0, 22, 0)
        self.cells = {}
        for row in range(3):
            layout.setColumnStretch(row, 1)
            for column in range(3):
                error = colours.get((row, column))
                cell = label(bold=bool(error), ink=error if row and column else theme.MUTED, wrap=False)
                cell.setAlignment(Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft)
                layout.addWidget(cell, row, column)
                self.cells[row, column] = cell
        session.rates_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if not self._session.rates:
            return
        values = text.confusion(self._session.rates)
        for (row, column), cell in self.cells.items():
            cell.setText(values[row][column])
