"""The Help menu's pages."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QTextBrowser, QWidget

from faceval_gui.core.version import VERSION
from faceval_gui.gui.parts.widgets import button, column, make, row
from faceval_gui.outputs.terms import TERMS

IN_A_PLOT = {
    "Click or drag": "Move the threshold.",
    "Left and right arrows": "Nudge the threshold. With Shift, ten times as far.",
    "Wheel, + and -": "Zoom. 0 or Esc shows the whole plot again.",
    "Shift and drag": "Move the view, once zoomed in.",
    "Right click": "Zoom, or save the plot as PNG or SVG.",
}


def show_terms(parent: QWidget) -> None:
    def table(title: str, rows: dict[str, str]) -> str:
        cells = (
            f"<tr><td width=170><b>{key}</b></td><td>{html.escape(value)}</td></tr>" for key, value in rows.items()
        )
        return f"<h3>{title}</h3><table cellpadding=3>{''.join(cells)}</table>"

    dialog, page = QDialog(parent), make(QTextBrowser, accessibleName="Terms and keys")
    dialog.setWindowTitle("Terms and keys")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page.setHtml(table("In a plot", IN_A_PLOT) + table("Terms", TERMS))
    column(dialog, page, row(None, None, button("Close", dialog.close)), spacing=8, margin=10)
    dialog.resize(880, 600)
    dialog.show()


def show_about(parent: QWidget) -> None:
    words = "Choose a face-verification threshold, and defend it. Your photos never leave this machine."
    QMessageBox.about(parent, "About FaceVal", f"FaceVal {VERSION}\n\n{words}")
