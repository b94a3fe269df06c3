"""Starts the application."""

import signal
import sys
import threading
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from faceval_gui.core.files import RESOURCES
from faceval_gui.gui.window import MainWindow
from faceval_gui.sources.inputs import Input
from faceval_gui.workflows.embed import ModelOptions


def open_window(source: str | Path | Input | None, pairs: Path | None, options: ModelOptions) -> MainWindow:
    _load_before_any_worker()
    QApplication.setStyle("Fusion")  # the native styles ignore parts of a palette
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    window = MainWindow(options)
    if source:
        window.bench.opener.open(source, pairs)
    window.show()
    return window


def _load_before_any_worker() -> None:
    """Import matplotlib on Windows, where a worker that did so for a first report could freeze the window for good.

    Its font library asks for Python's lock while it holds the system's loader lock, and Qt can want them in the other
    order.
    """
    if sys.platform == "win32":
        import matplotlib  # noqa: F401


def run(source: str | Input | None, pairs: Path | None, options: ModelOptions) -> int:
    app = QApplication(["FaceVal"])
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    window = open_window(source, pairs, options)
    sys.excepthook = window.faults.catch  # PySide calls it for an error in a slot
    threading.excepthook = lambda raised: window.faults.catch(raised.exc_type, raised.exc_value, raised.exc_traceback)
    code = app.exec()
    window.bench.session.close()
    return code
