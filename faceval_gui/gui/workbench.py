"""The side panel, beside the tabs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProxyStyle, QStyle, QStyleOption, QTabWidget, QWidget

from faceval_gui.gui import theme
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import Later, Scrolling, button, column, make, row
from faceval_gui.gui.views import tabs
from faceval_gui.gui.views.curves import CurvesView
from faceval_gui.gui.views.detector import DetectorView
from faceval_gui.gui.views.errors import ErrorsView
from faceval_gui.gui.views.gate import GateView
from faceval_gui.gui.views.health import HealthView
from faceval_gui.gui.views.live import LiveView
from faceval_gui.gui.views.monitor import MonitorView
from faceval_gui.gui.views.people import PeopleView
from faceval_gui.gui.views.rule import RuleView
from faceval_gui.gui.views.scenario import ScenarioView
from faceval_gui.gui.views.systems import SystemsView
from faceval_gui.gui.views.verdict import VerdictCard

PANEL_LETTERS = 46
TAB_PADDING = 14

VIEWS: dict[str, tuple[Callable[[Bench], QWidget], str]] = {
    "Curves": (CurvesView, "What does each threshold do?"),
    "Errors": (ErrorsView, "Which faces are wrongly accepted or rejected?"),
    "People": (PeopleView, "Who is easily imitated, or often rejected?"),
    "Health": (HealthView, "Are there duplicates or wrong labels in the data?"),
    "Gate": (GateView, "Which photos are not faces, or too poor to judge, and what does refusing them cost?"),
    "Live": (LiveView, "Does it let the right person in, in front of a camera?"),
    "Monitor": (MonitorView, "Has new data moved away from the calibration's?"),
    "Compare": (tabs.CompareTab, "Is another system really better?"),
    "Groups": (tabs.GroupsTab, "Does the threshold treat every group alike?"),
    "Risk": (tabs.RiskTab, "How many strangers get in, and how many staff are locked out, in a year?"),
    "1:N": (tabs.search_tab, "What happens when a face is searched against a whole gallery?"),
    "New people": (tabs.ValidationTab, "Does the threshold hold on people who took no part in choosing it?"),
    "Measures": (tabs.measures_tab, "How sure is each figure?"),
    "Evidence": (tabs.likelihood_tab, "How strong is the evidence of one score, as a likelihood ratio?"),
    "Detector": (DetectorView, "Does the face detector find every face, and how fast is each model?"),
}


class _NarrowTabs(QProxyStyle):
    """So that every tab fits a small screen. A style sheet would stop them following the palette."""

    def pixelMetric(
        self, metric: QStyle.PixelMetric, /, option: QStyleOption | None = None, widget: QWidget | None = None
    ) -> int:
        if metric == QStyle.PixelMetric.PM_TabBarTabHSpace:
            return TAB_PADDING
        return super().pixelMetric(metric, option, widget)


class Workbench(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session = session = bench.session
        self.tabs = make(QTabWidget, documentMode=True, accessibleName="Views")
        (narrow := _NarrowTabs(self.style().name())).setParent(self)
        self.tabs.tabBar().setStyle(narrow)
        self._views = {title: Later(partial(build, bench)) for title, (build, _) in VIEWS.items()}
        for title, view in self._views.items():
            view.setAutoFillBackground(True)
            view.setBackgroundRole(theme.Role.Base)
            self.tabs.setTabToolTip(self.tabs.addTab(view, title), VIEWS[title][1])
        self.systems = SystemsView(bench, lambda: self.show_view("Health"))
        self.scenario, self.rule, self.verdict = ScenarioView(session), RuleView(session), VerdictCard(bench)
        self.export_policy = button("Export threshold\u2026", bench.exports.policy)
        self.export_report = button("Export PDF\u2026", bench.exports.report)
        column(choices := QWidget(), self.systems, column(None, self.scenario, self.rule), None, spacing=10)
        (scrolling := Scrolling(choices)).setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        exports = row(None, self.export_policy, self.export_report)
        column(panel := QWidget(), scrolling, self.verdict, exports, None, spacing=6).setContentsMargins(10, 2, 10, 0)
        panel.setFixedWidth(max(330, self.fontMetrics().horizontalAdvance("x" * PANEL_LETTERS)))
        row(self, panel, self.tabs, spacing=0)
        for signal in (session.calibration_changed, session.exporter.busy_changed, session.scorer.busy_changed):
            signal.connect(self._enable_exports)
        self._enable_exports()

    def view(self, title: str) -> QWidget:
        return self._views[title].view

    def show_view(self, title: str) -> QWidget:
        self.tabs.setCurrentWidget(self._views[title])
        return self.view(title)

    def _enable_exports(self) -> None:
        for control in (self.export_policy, self.export_report):
            control.setEnabled(self._session.can_export)
