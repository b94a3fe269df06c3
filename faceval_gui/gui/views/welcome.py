"""The first view: drop something, open the sample, or go back to a recent project."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import button, column, heading, label, make, muted, row

STEPS = {
    "1. Open photos": "One subfolder per person, with two or more photos in each.",
    "2. Pick a scenario": "FaceVal finds the threshold, and says if the data can support it.",
    "3. Export": "The threshold for your system, and a report for your auditor.",
}


class WelcomeView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._preferences, commands = bench.preferences, bench.commands
        self.open_folder, self.open_sample = (
            button("Open folder\u2026", commands.open_folder),
            button("Open the sample", commands.open_sample),
        )
        self.recent, self._recent_title = (
            make(QListWidget, accessibleName="Recent projects", spacing=2),
            heading("Recent projects"),
        )
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.recent.clicked, self.recent.activated):
            signal.connect(lambda index: commands.open(self._preferences.recent[index.row()]))
        icon = QLabel(pixmap=QApplication.windowIcon().pixmap(56))
        names = column(
            None,
            label("FaceVal", scale=2.2, bold=True),
            muted("Choose a face-verification threshold, and defend it."),
            spacing=0,
        )
        (top := row(None, icon, names, spacing=14)).setStretch(1, 1)
        words = (
            label("Drop a folder of photos here", scale=1.4, bold=True),
            muted("or a project, embeddings or a table of scores. Nothing leaves this machine."),
        )
        for part in words:
            part.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.download_lfw = button("Download LFW\u2026", commands.download_lfw)
        self.download_lfw.setToolTip("No photos of your own yet? Try FaceVal on a public set of faces.")
        open_file = button("Open file\u2026", commands.open_file)
        buttons = row(None, None, self.open_folder, open_file, self.open_sample, self.download_lfw, None)
        column(zone := _DropZone(), *words, buttons, spacing=12, margin=34)
        steps = row(
            None, *(column(None, label(step, bold=True), muted(how), None) for step, how in STEPS.items()), spacing=20
        )
        column(middle := QWidget(), top, zone, steps, column(None, self._recent_title, self.recent), spacing=20)
        middle.setFixedWidth(self.fontMetrics().horizontalAdvance("x" * 96))
        column(self, None, row(None, None, middle, None), None)

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        self.recent.addItems([printable(f"{path.stem}   \u2013   {path.parent}") for path in self._preferences.recent])
        self.recent.setFixedHeight((self.recent.sizeHintForRow(0) + 4) * min(5, self.recent.count()) + 6)
        for part in (self.recent, self._recent_title):
            part.setVisible(bool(self.recent.count()))
        self.open_folder.setFocus()


class _DropZone(QWidget):
    """Only a hint: the whole window takes a drop."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour(theme.Role.Mid), 2, Qt.PenStyle.DashLine))
            painter.setBrush(theme.colour(theme.Role.Base))
            painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 12, 12)
