"""Light and dark. Widgets take their colours from the palette, so a change of theme reaches them all."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from faceval_gui.outputs import charts

Role = QPalette.ColorRole
MUTED, GENUINE, IMPOSTOR = Role.PlaceholderText, Role.Link, Role.LinkVisited

THEMES = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
ROLES = {  # light, then dark
    (Role.Window,): ("#f2f4f7", "#1c1f25"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#2a2f37"),
    (Role.AlternateBase,): ("#f6f8fa", "#30353e"),
    (Role.Button,): ("#f7f8fa", "#3a404a"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1f242c", "#e6e9ee"),
    (Role.Highlight, Role.Accent): ("#0072b2", "#2479b5"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (Role.Mid,): ("#b9bfc8", "#555c68"),
    (MUTED,): ("#5c6470", "#a3abb8"),
    (GENUINE,): ("#0068a3", "#56b4e9"),
    (IMPOSTOR,): ("#b44f00", "#f59a4e"),
}
TONES = {  # text and background, light and then dark
    "good": (("#00624a", "#dff2e9"), ("#9be8cb", "#15382f")),
    "bad": (("#a3211a", "#fde8e6"), ("#ffbdb5", "#4a2321")),
    "caution": (("#6f4700", "#fff0cc"), ("#f7d98f", "#41361a")),
    "plain": (("#333a44", "#e4e9f0"), ("#dbe0e8", "#39404b")),
}
ON_DARK = {
    charts.GENUINE: "#56b4e9",
    charts.IMPOSTOR: "#f08a3c",
    charts.TARGET: "#2fc79a",
    charts.GREY: "#a3abb8",
    charts.MARKER: "#f2f4f7",
    "#56b4e9": "#f0e442",
}


def apply(name: str) -> None:
    hints = QApplication.styleHints()
    hints.setColorScheme(THEMES[name])  # for the title bar, and native dialogs
    dark = name == "dark" or (name == "system" and hints.colorScheme() == Qt.ColorScheme.Dark)
    palette = QPalette(QColor(ROLES[Role.Button,][dark]), QColor(ROLES[Role.Window,][dark]))
    for roles, colours in ROLES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(("#9aa1ab", "#737b88")[dark]))
    QApplication.setPalette(palette)


def is_dark() -> bool:
    return QApplication.palette().color(Role.Base).lightness() < 128


def colour(role: Role) -> QColor:
    return QApplication.palette().color(role)


def ink(chart_colour: str) -> QColor:
    """Charts' colours are chosen for white paper."""
    return QColor(ON_DARK.get(chart_colour, chart_colour) if is_dark() else chart_colour)
