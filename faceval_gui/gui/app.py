"""Starts the application."""

import signal
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from faceval_gui.gui.window import MainWindow
from faceval_gui.workflows.embed import ModelOptions


def open_window(source: str | Path, pairs: Path | None, options: ModelOptions) -> MainWindow:
    window = MainWindow(options)
    window.session.open(source, pairs)
    window.scenario.reload()
    window.show()
    return window


def run(source: str, pairs: Path | None, options: ModelOptions) -> int:
    app = QApplication(["FaceVal"])
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Light)  # the plots' colours are made for a light ground
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    window = open_window(source, pairs, options)
    code = app.exec()
    window.session.close()
    return code
