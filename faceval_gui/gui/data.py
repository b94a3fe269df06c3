"""What is open, and the files that were skipped or had several faces."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTableView, QVBoxLayout, QWidget

from faceval_gui.core.provenance import Provenance
from faceval_gui.core.words import printable
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import GREY, button, column, heading, label
from faceval_gui.outputs import text

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class DataView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.name, self.facts = label("Nothing is open", scale=1.2, bold=True), label(colour=GREY)
        self.files = button("", self._list_files)
        self.files.hide()
        column(self, heading("Data"), self.name, self.facts, self.files)
        for part in (self.name, self.facts, self.files):
            part.setMinimumWidth(1)  # a long name must not widen the panel
        session.evaluation_changed.connect(self._refresh)

    def _refresh(self) -> None:
        evaluation = self._session.evaluation
        assert evaluation
        provenance = evaluation.provenance
        self.name.setText(printable(provenance.name) + ("" if self._session.complete else " (so far)"))
        rows = [row for row in text.data_rows(evaluation) if row[0] not in ("Skipped", "Several faces")]
        lines = [f"{key}: {value}" for key, value in rows + text.overall_rows(evaluation)]
        self.facts.setText(printable("\n".join(lines)))
        counts = {"skipped": len(provenance.skipped), "with several faces": len(provenance.several_faces)}
        self.files.setText(", ".join(f"{count:,} {what}" for what, count in counts.items() if count) + "\u2026")
        self.files.setVisible(any(counts.values()))

    def _list_files(self) -> None:
        assert self._session.evaluation
        FilesDialog(self._session.evaluation.provenance, self).show()


class FilesDialog(QDialog):
    def __init__(self, provenance: Provenance, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Files to check")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        rows = [(file.path, f"Skipped: {file.reason}") for file in provenance.skipped]
        rows += [(path, "Several faces; the main one was used") for path in provenance.several_faces]
        self.table = QTableView()
        self.table.setModel(_Rows(rows, self))
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.setWordWrap(False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.close)
        layout = QVBoxLayout(self)
        layout.addWidget(
            label("A photo that is unreadable or has no face counts as a failure to acquire, in FAR and FRR.")
        )
        layout.addWidget(self.table)
        layout.addWidget(buttons)
        self.resize(760, 440)


class _Rows(QAbstractTableModel):
    def __init__(self, rows: list[tuple[str, str]], parent: QWidget) -> None:
        super().__init__(parent)
        self._rows = rows

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return printable(self._rows[index.row()][index.column()]) if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        wanted = role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
        return ("File", "What happened")[section] if wanted else None
