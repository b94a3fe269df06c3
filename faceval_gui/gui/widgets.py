"""Small parts that the views share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QPushButton, QVBoxLayout, QWidget

GREY = "#5c6470"
TONES = {  # text and background
    "good": ("#00624a", "#e3f4ec"),
    "bad": ("#a3211a", "#fdebe9"),
    "caution": ("#7a4f00", "#fff3d6"),
    "plain": ("#333a44", "#e9edf3"),
}


def label(text: str = "", *, scale: float = 1, bold: bool = False, colour: str = "", wrap: bool = True) -> QLabel:
    """Always plain text: a file's name must never be read as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = made.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    made.setFont(font)
    if colour:
        made.setStyleSheet(f"color: {colour}")
    return made


def heading(text: str) -> QLabel:
    return label(text.upper(), scale=0.85, bold=True, colour=GREY)


def button(text: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.clicked.connect(lambda: action())
    return made


def field(name: str, edited: Callable[[], object], placeholder: str = "") -> QLineEdit:
    """`edited` is called when the user has changed the text and pressed Enter or moved on."""
    made = QLineEdit(placeholderText=placeholder)
    made.setAccessibleName(name)

    def finished() -> None:
        if made.isModified():
            made.setModified(False)
            edited()

    made.editingFinished.connect(finished)
    return made


def column(parent: QWidget, *parts: QWidget, spacing: int = 4, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout(parent)
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        layout.addWidget(part)
    return layout


class Card(QFrame):
    """A tinted box."""

    _tone = ""

    def set_tone(self, tone: str) -> None:
        if tone != self._tone:
            self._tone = tone
            text, background = TONES[tone]
            self.setStyleSheet(f"Card {{ background: {background}; border-radius: 6px }} QLabel {{ color: {text} }}")
