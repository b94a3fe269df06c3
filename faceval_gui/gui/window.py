"""The main window: it lays out the views and the menus."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QMainWindow,
    QMenu,
    QScrollArea,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from faceval_gui.core.words import printable
from faceval_gui.gui import tabs
from faceval_gui.gui.banner import Banner
from faceval_gui.gui.commands import Commands
from faceval_gui.gui.data import DataView
from faceval_gui.gui.plots import RocPlot, ThresholdPlot
from faceval_gui.gui.readout import ConfusionMatrix, Readout
from faceval_gui.gui.scenario import ScenarioView
from faceval_gui.gui.session import Session
from faceval_gui.gui.threshold import ThresholdView
from faceval_gui.gui.widgets import button, column
from faceval_gui.outputs import charts
from faceval_gui.outputs.sections import identification, likelihood, measures
from faceval_gui.workflows.embed import ModelOptions

PANEL_LETTERS = 50


class MainWindow(QMainWindow):
    def __init__(self, options: ModelOptions) -> None:
        super().__init__()
        self.session = session = Session(options, self)
        self._commands = commands = Commands(session, self)
        self.banner = Banner(session, commands.open_folder, commands.choose_weights)
        self.data, self.scenario, self.threshold = DataView(session), ScenarioView(session), ThresholdView(session)
        self.readout, self.confusion = Readout(session), ConfusionMatrix(session)
        self.roc = RocPlot(session)
        self.errors = ThresholdPlot(session, charts.error_rates)
        self.scores = ThresholdPlot(session, charts.distributions)
        self.analyses = {
            "New people": tabs.ValidationTab(session),
            "Groups": tabs.GroupsTab(session),
            "Yearly risk": tabs.RiskTab(session),
            "1:N search": tabs.plain_tab(session, identification.section),
            "Compare": tabs.CompareTab(session),
            "Measures": tabs.plain_tab(session, measures.section),
            "Likelihood ratios": tabs.plain_tab(session, likelihood.section),
        }
        self.tabs = QTabWidget(documentMode=True)
        self.open_folder = button("Open folder\u2026", commands.open_folder)
        self.export_policy = button("Export threshold\u2026", commands.export_policy)
        self.export_report = button("Export PDF\u2026", commands.export_report)

        layout = QHBoxLayout(body := QWidget())
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._side_panel())
        layout.addWidget(self._work_area(), 1)
        self.setCentralWidget(body)
        self._add_menus()
        self.setWindowTitle("FaceVal")
        self.statusBar()
        self.setMinimumWidth(1180)
        self.resize(1280, 760)

        for signal in (session.calibration_changed, session.exporter.busy_changed):
            signal.connect(self._enable_actions)
        session.exported.connect(self._exported)
        self._enable_actions()

    def _side_panel(self) -> QWidget:
        column(inside := QWidget(), self.data, self.scenario, self.threshold, spacing=16).addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(inside)
        layout = QGridLayout(panel := QWidget())
        layout.setContentsMargins(12, 10, 12, 4)
        layout.setVerticalSpacing(12)
        layout.addWidget(self.open_folder, 0, 0)
        layout.addWidget(button("Open file\u2026", self._commands.open_file), 0, 1)
        layout.addWidget(scroll, 1, 0, 1, 2)
        layout.addWidget(self.export_policy, 2, 0)
        layout.addWidget(self.export_report, 2, 1)
        panel.setFixedWidth(max(340, self.fontMetrics().horizontalAdvance("x" * PANEL_LETTERS)))
        return panel

    def _work_area(self) -> QWidget:
        self.tabs.addTab(self._plots(), "Threshold")
        for title, view in self.analyses.items():
            self.tabs.addTab(scroll := QScrollArea(widgetResizable=True), title)
            scroll.setFrameShape(QFrame.Shape.NoFrame)
            scroll.setWidget(view)
            view.setBackgroundRole(view.palette().ColorRole.Base)
        column(area := QWidget(autoFillBackground=True), self.banner, self.tabs, spacing=6, margin=6).setStretch(1, 1)
        area.setBackgroundRole(area.palette().ColorRole.Base)
        return area

    def _plots(self) -> QWidget:
        left, right = QVBoxLayout(), QVBoxLayout()
        left.addWidget(self.roc.with_caption(), 1)
        left.addWidget(self.confusion)
        right.addWidget(self.errors.with_caption(), 1)
        right.addWidget(self.scores.with_caption(), 1)
        layout = QGridLayout(area := QWidget())
        layout.addWidget(self.readout, 0, 0, 1, 2)
        for side, plots in enumerate((left, right)):
            layout.addLayout(plots, 1, side)
            layout.setColumnStretch(side, 1)
        layout.setRowStretch(1, 1)
        return area

    def _add_menus(self) -> None:
        def add(menu: QMenu, text: str, command: Callable[[], object], keys: str = "") -> QAction:
            action = menu.addAction(text)
            action.setShortcut(QKeySequence(keys))
            action.triggered.connect(lambda: command())
            return action

        commands, file = self._commands, self.menuBar().addMenu("&File")
        add(file, "&Open folder\u2026", commands.open_folder, "Ctrl+O")
        add(file, "Open &embeddings or scores\u2026", commands.open_file, "Ctrl+Shift+O")
        add(file, "Open the &sample", commands.open_sample)
        file.addSeparator()
        self._pair_list = add(file, "Compare only a &list of pairs\u2026", commands.use_pair_list)
        self._all_pairs = add(file, "Compare &all pairs", commands.use_all_pairs)
        add(file, "Choose &weights file\u2026", commands.choose_weights)
        add(file, "Edit this s&cenario's file", self.scenario.edit)
        add(file, "Save these targets as a sce&nario\u2026", self.scenario.save)
        file.addSeparator()
        self._exports = [
            add(file, "Export &threshold\u2026", commands.export_policy, "Ctrl+E"),
            add(file, "Export &PDF\u2026", commands.export_report, "Ctrl+P"),
        ]
        file.addSeparator()
        add(file, "&Quit", self.close, "Ctrl+Q")

    def _enable_actions(self) -> None:
        session = self.session
        controls: list[QWidget | QAction] = [self.export_policy, self.export_report, *self._exports]
        for control in controls:
            control.setEnabled(session.can_export)
        self._pair_list.setEnabled(session.opened is not None)
        self._all_pairs.setEnabled(bool(session.opened and session.opened.pairs))

    def _exported(self, path: Path) -> None:
        self.statusBar().showMessage(printable(f"Wrote {path}"), 15_000)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.scenario.reload()  # the user may be back from editing a preset
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()
        self.session.close()
        super().closeEvent(event)
