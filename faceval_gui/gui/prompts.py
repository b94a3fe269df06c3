"""Asking the user. Nothing here acts on the answer."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget


def folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, filter=f"{kinds};;All files (*)")
    return Path(chosen) if chosen else None


def data_file(parent: QWidget) -> Path | None:
    return file_to_open(parent, "Open embeddings or scores", "Embeddings or scores (*.npz *.csv *.tsv *.txt)")


def weights(parent: QWidget) -> Path | None:
    return file_to_open(parent, "Choose a weights file", "PyTorch weights (*.pt *.pth)")


def words(parent: QWidget, title: str, question: str) -> str | None:
    answer, accepted = QInputDialog.getText(parent, title, question)
    return answer if accepted else None


def choice(parent: QWidget, title: str, question: str, choices: list[str]) -> str | None:
    answer, accepted = QInputDialog.getItem(parent, title, question, choices, editable=False)
    return answer if accepted else None


def file_to_save(parent: QWidget, title: str, name: str) -> Path | None:
    """The dialog adds a missing suffix itself, so that it asks about replacing the file that is really written."""
    suffix = Path(name).suffix
    dialog = QFileDialog(parent, title, filter=f"{suffix[1:].upper()} (*{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def confirmed(parent: QWidget, title: str, reason: str, go_ahead: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, title, reason, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    yes = box.addButton(go_ahead, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is yes
