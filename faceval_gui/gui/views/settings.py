"""The dialog for the model and the device."""

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QWidget

from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.widgets import button, make, muted
from faceval_gui.vision.weights import DEFAULT_MODEL, MODELS
from faceval_gui.workflows.embed import ModelOptions

DEVICES = ("auto", "cpu", "cuda", "mps")


class SettingsDialog(QDialog):
    def __init__(self, options: ModelOptions, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings")
        self.model, self.device = QComboBox(editable=True), QComboBox(editable=True)
        for box, name, choices, chosen in (
            (self.model, "Face model", list(MODELS), options.model or DEFAULT_MODEL),
            (self.device, "Device", list(DEVICES), options.device),
        ):
            box.addItems(choices)
            box.setCurrentText(str(chosen))
            box.setAccessibleName(name)
        self.cache = make(QCheckBox, "Keep embeddings on this machine", checked=options.cache)
        row = QHBoxLayout()
        row.addWidget(self.model, 1)
        row.addWidget(button("Weights file\u2026", self._browse))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("Face model", row)
        form.addRow(
            "", muted("It applies to the next photos that are read. A threshold holds for one model only.", wrap=False)
        )
        form.addRow("Device", self.device)
        form.addRow("", muted("auto uses a GPU where there is one. Type cuda:1 for a second card.", wrap=False))
        form.addRow("Cache", self.cache)
        form.addRow("", muted("Folders then reopen at once, and unsaved work survives a crash.", wrap=False))
        form.addRow(buttons)
        self.setMinimumWidth(640)

    @property
    def options(self) -> ModelOptions:
        model, device = (box.currentText().strip() for box in (self.model, self.device))
        return ModelOptions(model or DEFAULT_MODEL, device or "auto", self.cache.isChecked())

    def _browse(self) -> None:
        if path := prompts.weights(self):
            self.model.setCurrentText(str(path))
