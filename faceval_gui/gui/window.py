"""The main window: the welcome view until something is open, and then the workbench."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QToolButton, QWidget

from faceval_gui.core.words import printable
from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.menus import Menus
from faceval_gui.gui.parts.widgets import Later, column, make
from faceval_gui.gui.views.banner import Banner
from faceval_gui.gui.views.fault import Faults
from faceval_gui.gui.views.notice import Notice
from faceval_gui.gui.views.welcome import WelcomeView
from faceval_gui.gui.workbench import Workbench
from faceval_gui.workflows.embed import ModelOptions

WRITING = "Writing\u2026"
TITLE_BAR = QSize(8, 40)  # which a window's size leaves out


class MainWindow(QMainWindow):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__()
        self.bench = bench = Bench(options, self)
        self.faults, self._may_close = Faults(bench, self), False
        self._restyle("theme")
        self.banner, self.notice, self.welcome = Banner(bench), Notice(), WelcomeView(bench)
        self._workbench, self._pages = Later(lambda: Workbench(bench)), QStackedWidget()
        self._pages.addWidget(self.welcome)
        self._pages.addWidget(self._workbench)
        column(body := QWidget(), self.banner, self.notice, self._pages).setContentsMargins(0, 4, 0, 0)
        self.setCentralWidget(body)
        self.menus = Menus(self, bench, lambda: self.workbench)
        hide_faces = self.menus.actions["Hide faces"]
        self.hide_faces = make(
            QToolButton, text="Hide faces", checkable=True, checked=hide_faces.isChecked(), toolTip=hide_faces.toolTip()
        )
        self.hide_faces.clicked.connect(hide_faces.trigger)
        hide_faces.toggled.connect(self.hide_faces.setChecked)
        self.statusBar().addPermanentWidget(self.hide_faces)
        self.setAcceptDrops(True)
        self.setWindowTitle("FaceVal")
        self.setMinimumSize(1180, 620)
        if not self.restoreGeometry(bench.preferences.get("geometry", QByteArray())):
            self.resize((self.screen().availableSize() - TITLE_BAR).boundedTo(self.minimumSize() * 1.25))
        bench.opener.started.connect(self._show_workbench)
        for signal in (bench.opener.started, bench.opener.worker.busy_changed, bench.session.scorer.busy_changed):
            signal.connect(self._hold_still)
        bench.document.changed.connect(self._show_title)
        bench.session.exporter.busy_changed.connect(self._exporting)
        bench.session.exported.connect(self._exported)
        bench.erasing.done.connect(self._erased)
        bench.preferences.changed.connect(self._restyle)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    @property
    def workbench(self) -> Workbench:
        return cast(Workbench, self._workbench.view)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        """As a copy, since the other program deletes what it thinks was moved. Asking waits for the drop to end."""
        path = Path(event.mimeData().urls()[0].toLocalFile())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.bench.commands.open(path))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.bench.session.is_open:
            self.workbench.scenario.reload()  # the user may be back from editing a preset
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.bench.commands.when_safe(self._allow_closing)
        event.setAccepted(self._may_close)
        if self._may_close and self.isVisible():
            self.bench.preferences.set("geometry", self.saveGeometry())
            self.hide()
            self.bench.close()
            self.notice.stop_listening()

    def _allow_closing(self) -> None:
        """If a save had to finish first, the window has yet to be closed again."""
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

    def _show_workbench(self) -> None:
        self._pages.setCurrentWidget(self._workbench)

    def _hold_still(self) -> None:
        self._workbench.setEnabled(not self.bench.opener.replacing)

    def _show_title(self) -> None:
        if self.bench.session.is_open:
            self.setWindowTitle(f"{printable(self.bench.document.name).replace('[*]', '[*][*]')}[*] \u2013 FaceVal")
            self.setWindowModified(self.bench.document.unsaved)

    def _exporting(self) -> None:
        if self.bench.session.exporter.busy:
            self.statusBar().showMessage(WRITING)
        elif self.statusBar().currentMessage() == WRITING:
            self.statusBar().clearMessage()

    def _exported(self, path: Path) -> None:
        self.statusBar().showMessage(printable(f"Wrote {path}"), 15_000)

    def _erased(self, words: str) -> None:
        self.statusBar().showMessage(words)
        if self.welcome.isVisible():  # it lists the recent projects as it is shown
            self.welcome.hide()
            self.welcome.show()

    def _restyle(self, key: str) -> None:
        if key == "theme":
            theme.apply(self.bench.preferences.theme)

    def _follow_system(self) -> None:
        if self.bench.preferences.theme == "system":
            self._restyle("theme")
