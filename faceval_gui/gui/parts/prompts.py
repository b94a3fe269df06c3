"""Asking the user. Nothing here acts on the answer."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui.parts.widgets import tip
from faceval_gui.vision.profiles import PROFILES, named_profile


def folder(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title)
    return Path(chosen) if chosen else None


def photo_folder(parent: QWidget) -> Path | None:
    return folder(parent, "A folder with one subfolder per person")


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, filter=f"{kinds};;All files (*)")
    return Path(chosen) if chosen else None


def data_file(parent: QWidget) -> Path | None:
    kinds = "*.faceval *.npz *.npy *.csv *.tsv *.txt *.xlsx *.parquet"
    return file_to_open(parent, "Open a file", f"Projects, scores, embeddings or manifests ({kinds})")


def weights(parent: QWidget) -> str | None:
    """As `--model` takes it."""
    path = file_to_open(parent, "Choose a model", "PyTorch weights or ONNX (*.pt *.pth *.ckpt *.onnx)")
    if not path or path.suffix.lower() != ".onnx" or named_profile(path):
        return str(path) if path else None
    profile = choice(parent, "ONNX model", "Which model's preprocessing does it expect?", list(PROFILES))
    return profile and f"{path}:{profile}"


def words(parent: QWidget, title: str, question: str, suggestion: str = "") -> str | None:
    answer, accepted = QInputDialog.getText(parent, title, tip(question), text=suggestion)
    return answer.strip() if accepted else None


def choice(parent: QWidget, title: str, question: str, choices: list[str], or_new: bool = False) -> str | None:
    """With `or_new`, the user may type an answer of their own, and none is filled in."""
    answer, accepted = QInputDialog.getItem(parent, title, tip(question), [""] * or_new + choices, editable=or_new)
    return (answer if answer in choices else answer.strip() or None) if accepted else None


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


def save_first(parent: QWidget, name: str) -> bool | None:
    """None to cancel."""
    buttons = QMessageBox.StandardButton
    question = printable(f"Save the work on {name} as a project first?")
    box = QMessageBox(QMessageBox.Icon.Question, "Unsaved work", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
    box.setDefaultButton(buttons.Save)
    answer = box.exec()
    box.deleteLater()
    return {buttons.Save.value: True, buttons.Discard.value: False}.get(answer)


def confirmed(parent: QWidget, title: str, reason: str, go_ahead: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Warning, title, reason, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    yes = box.addButton(go_ahead, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    box.deleteLater()
    return box.clickedButton() is yes
