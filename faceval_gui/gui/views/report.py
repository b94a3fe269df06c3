"""The dialog for the report's title, notes and paper."""

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from faceval_gui.gui.parts.widgets import chooser, make
from faceval_gui.sources.project import ReportOptions


class ReportDialog(QDialog):
    def __init__(self, options: ReportOptions, has_photos: bool, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export the report")
        self.title = make(QLineEdit, options.title, placeholderText="Face verification threshold report", maxLength=200)
        self.notes = make(QPlainTextEdit, options.notes, tabChangesFocus=True)
        self.paper = chooser("Paper", lambda: None, {"a4": "A4", "letter": "Letter"})
        self.paper.setCurrentIndex(self.paper.findData(options.paper))
        self.faces = make(QCheckBox, "Show the worst errors, with faces and names", enabled=has_photos)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for name, part in {"&Title": self.title, "&Notes": self.notes, "&Paper": self.paper, "": self.faces}.items():
            form.addRow(name, part)
        form.addRow(buttons)
        self.resize(560, 340)

    @property
    def options(self) -> ReportOptions:
        return ReportOptions(self.title.text().strip(), self.notes.toPlainText().strip(), self.paper.currentData())
