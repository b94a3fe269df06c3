"""Small parts that the views share."""

import html
import math
import re
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QWidget,
)

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.outputs.terms import TERMS

W = TypeVar("W", bound=QWidget)

Part = QWidget | QLayout | str | None
"""Words become a label, and None a stretch."""


def make(kind: Callable[..., W], *arguments: object, **properties: object) -> W:
    """PySide takes any Qt property as a keyword, but its type stubs list only those that a class itself adds."""
    return kind(*arguments, **properties)


def label(
    text: str = "", *, scale: float = 1, bold: bool = False, ink: theme.Role | None = None, wrap: bool = True
) -> QLabel:
    """Always plain text: a file's name must never be read as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    font = made.font()
    font.setPointSizeF(font.pointSizeF() * scale)
    font.setBold(bold)
    made.setFont(font)
    if ink:
        made.setForegroundRole(ink)
    if wrap:
        made.setMinimumWidth(1)  # a long name must not widen the window
    return made


def muted(text: str = "", *, scale: float = 1, wrap: bool = True) -> QLabel:
    return label(text, scale=scale, ink=theme.MUTED, wrap=wrap)


def heading(term: str, text: str = "") -> QLabel:
    made = label((text or term).upper(), scale=0.85, bold=True, ink=theme.MUTED, wrap=False)
    explain(made, term)
    return made


def tip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so users' text is made into markup that shows it as it is."""
    return f"<p>{html.escape(printable(text)).replace(chr(10), '<br>')}</p>"


def literal(text: str) -> str:
    """For a button or a menu, where & marks a shortcut."""
    return printable(text).replace("&", "&&")


def explain(widget: QWidget, *terms: str) -> None:
    """The one-line explanations of these terms: on hovering, in the status bar, and for screen readers."""
    lines = [TERMS[term] for term in terms if term in TERMS]
    widget.setToolTip(tip("\n".join(lines)) if lines else "")
    widget.setStatusTip(" ".join(lines))
    widget.setAccessibleDescription(" ".join(lines))


def terms_in(text: str) -> list[str]:
    words = re.findall(r"\w+", text)
    return [text] if text in TERMS else [term for term in TERMS if term[1:].isupper() and term in words]


class _Button(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """By the second click, a button may already stand for the next finding or person."""


def button(text: str, action: Callable[[], object], name: str = "") -> QPushButton:
    made = _Button(literal(text), autoDefault=False)
    made.setAccessibleName(name or text)
    made.clicked.connect(lambda: action())
    return made


def chooser(name: str, chosen: Callable[[], object], choices: dict[str, str] | None = None) -> QComboBox:
    """`choices` are titles by key, and `chosen` is called only for the user's own choice."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    for key, title in (choices or {}).items():
        made.addItem(title, key)
    made.activated.connect(lambda: chosen())
    return made


def field(name: str, edited: Callable[[], object], placeholder: str = "", letters: int = 0) -> QLineEdit:
    """`edited` is called when the user has changed the text and pressed Enter or moved on."""
    made = QLineEdit(placeholderText=placeholder)
    made.setAccessibleName(name)
    if letters:
        made.setFixedWidth(made.fontMetrics().horizontalAdvance("0" * letters) + 14)

    def finished() -> None:
        if made.isModified():
            made.setModified(False)
            edited()

    made.editingFinished.connect(finished)
    return made


def typed_number(typed: str) -> float:
    """NaN unless it is one. "1,000" could be a thousand or one, so it is neither."""
    plain = typed.strip().replace("\u2212", "-")
    try:
        return math.nan if re.fullmatch(r"[1-9]\d{0,2},\d{3}", plain) else float(plain.replace(",", "."))
    except ValueError:
        return math.nan


def column(parent: QWidget | None, *parts: Part, spacing: int = 4, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout(QBoxLayout.Direction.TopToBottom, parent), parts, spacing, margin)


def row(parent: QWidget | None, *parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout(QBoxLayout.Direction.LeftToRight, parent), parts, spacing, margin)


def _box(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif isinstance(part, str):
            layout.addWidget(words := label(part, wrap=False))
            explain(words, *terms_in(part))
        else:
            layout.addWidget(part)
    return layout


class Card(QFrame):
    """A tinted box."""

    _tone = "plain"

    def set_tone(self, tone: str) -> None:
        self._tone = tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        text, background = map(QColor, theme.TONES[self._tone][theme.is_dark()])
        if self.palette().color(theme.Role.WindowText) != text:
            (palette := QPalette()).setColor(theme.Role.WindowText, text)
            self.setPalette(palette)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(background)
            painter.drawRoundedRect(self.rect(), 6, 6)


class Scrolling(QScrollArea):
    """As tall as its content, where there is room."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._content = content
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        beside_the_bar = self.width() - self.verticalScrollBar().sizeHint().width()
        return QSize(self.width(), max(self._content.heightForWidth(beside_the_bar), self._content.minimumHeight()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().event(event)


class Later(QWidget):
    """Builds its view when it is first shown, so that launching pays only for what is on screen."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._view: QWidget | None = None

    @property
    def view(self) -> QWidget:
        if self._view is None:
            self._view = self._build()
            column(self, self._view)
        return self._view

    def showEvent(self, event: QShowEvent) -> None:
        self.view.show()


class Notice(QWidget):
    """What a view says in place of its content: why it is empty, and what to do about it."""

    def __init__(self) -> None:
        super().__init__()
        self.title, self.words = label(scale=1.3, bold=True), muted()
        for part in (self.title, self.words):
            part.setAlignment(Qt.AlignmentFlag.AlignHCenter)
            part.setFixedWidth(self.fontMetrics().averageCharWidth() * 80)
        column(self, None, row(None, None, column(None, self.title, self.words, spacing=8), None), None, None)

    def say(self, title: str, words: str = "") -> None:
        self.title.setText(printable(title))
        self.words.setText(printable(words))
