"""Starts Qt without showing anything, for `faceval doctor`. Qt aborts if it cannot, so this needs its own process."""

from PySide6.QtCore import qVersion
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication


def try_qt(platform: str | None) -> tuple[str, str, bool]:
    """Qt's version, the platform that it runs on, and whether it has a font."""
    app = QApplication(["FaceVal", *(("-platform", platform) if platform else ())])
    import faceval_gui.gui.app  # noqa: F401 (and with it every part of Qt that the window needs)

    # Qt lists its generic families even on a system that has no font.
    return str(qVersion()), app.platformName(), QFontMetrics(app.font()).inFont("A")
