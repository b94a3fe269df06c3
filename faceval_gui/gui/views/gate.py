"""The gate: fitting it, dragging it, and switching it on."""

from pathlib import Path

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QStackedLayout, QWidget

from faceval_gui.core.progress import Update
from faceval_gui.core.words import printable, rounded
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.chart import ChartPlot
from faceval_gui.gui.parts.plots import MarkerPlot
from faceval_gui.gui.parts.widgets import Notice, button, chooser, column, explain, label, muted, row, tip
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.views.scorers import ScorerTabs
from faceval_gui.outputs.charts import Pin
from faceval_gui.outputs.sections import rejection as sections
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.rejection.gate import DEFAULT_SCORER, IMPORTED, SCORERS
from faceval_gui.workflows.rejection import ungated

INVITATION = (
    "The detector takes many cartoons for people, and two blurred or covered faces often match each other. A gate, "
    "fitted on your own photos in seconds, refuses such photos before they are compared."
)


class GatePlot(MarkerPlot):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.session)
        self._lab = bench.lab

    def _drag(self, point: QPointF) -> None:
        self._lab.drag_to(rounded(point.x(), 5))

    def _nudge(self, steps: int) -> None:
        if self._lab.gate:
            self._drag(QPointF(self._lab.gate.limit + steps * self.viewRect().width() / 200, 0))

    def _release(self) -> None:
        self._lab.release()


class GateView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._lab = bench, bench.lab
        self._drawn: object = None
        lab, session = bench.lab, bench.session
        self.fit = button("Fit the gate", lambda: lab.fit([DEFAULT_SCORER], use=True))
        self.compare, self.more = button("Compare all scorers", lab.fit), QPushButton("Add")
        self.more.setMenu(menu := QMenu(self.more))
        menu.addAction("A folder of non-faces, to test on\u2026", self.choose_non_faces)
        menu.addAction("Ratings from 1 to 10, to learn quality from\u2026", self.choose_ratings)
        menu.addAction("A score of your own for each photo\u2026", self.choose_scores)
        self.cancel, self.use = button("Cancel", lab.worker.cancel), QCheckBox("Use this gate")
        self.scorers = chooser("Scorer", lambda: lab.look_at(self.scorers.currentData()))
        explain(self.use, "Gate")
        self.plot, self.details, self.notice = GatePlot(bench), ScorerTabs(bench), Notice()
        self.effect, self.cost, self.losses = label(bold=True), muted(), ChartPlot(session)
        self._losses = self.losses.framed()
        self._ungated: Derived[Calibration] = Derived(session, self)
        layout = column(body := QWidget(), self.effect, self.cost, self.plot.framed(), self.details)
        layout.setStretch(2, 2)
        layout.setStretch(3, 3)
        column(waiting := QWidget(), self.notice, self._losses).setStretch(1, 1)
        self._pages = QStackedLayout()
        self._pages.addWidget(waiting)
        self._pages.addWidget(body)
        top = row(None, self.fit, self.compare, self.more, self.cancel, None, self.scorers, self.use)
        column(self, top, self._pages, spacing=6, margin=8)
        self.use.clicked.connect(lab.use)
        lab.moved.connect(self._show_limit)
        lab.trained.connect(self._show_losses)
        lab.worker.progressed.connect(self._progressed)
        self._ungated.changed.connect(self._show_cost)
        for signal in (lab.changed, lab.worker.busy_changed, session.project_changed, session.calibration_changed):
            signal.connect(self._refresh)
        self._refresh()

    def choose_non_faces(self) -> None:
        if path := prompts.folder(self, "A folder of pictures that are not people's faces"):
            self._lab.test_on(path)

    def choose_ratings(self) -> None:
        if path := self._table("path, rating"):
            self._lab.fit(["rating"], ratings=path)

    def choose_scores(self) -> None:
        if path := self._table("path, and uncertainty or quality"):
            self._lab.fit([IMPORTED], scores=path)

    def _table(self, columns: str) -> Path | None:
        return prompts.file_to_open(self, f"A table with the columns {columns}", "Tables (*.csv *.tsv *.txt)")

    def _refresh(self) -> None:
        lab, session, busy = self._lab, self._bench.session, self._lab.worker.busy
        study, gate, has_faces = lab.study, lab.gate, session.evaluation.names is not None
        for control in (self.fit, self.compare, self.more):
            control.setEnabled(has_faces and session.complete and not busy)
        self.cancel.setVisible(busy)
        self._pages.setCurrentIndex(shown := bool(study and gate and not busy))
        self.scorers.setVisible(shown)
        self.use.setVisible(shown)
        if not busy:
            self._losses.hide()
            if has_faces:
                self.notice.say("Keep out non-faces and uncertain photos", INVITATION)
            else:
                self.notice.say("A gate needs photos", "This source has only scores. Open a folder to fit one.")
        if not (study and gate):
            return
        if self._drawn != (study, gate.method):
            self._drawn = study, gate.method
            self.scorers.clear()
            for name in study.trials:
                self.scorers.addItem(SCORERS[name].title, name)
            self.scorers.setCurrentIndex(self.scorers.findData(gate.method))
            self.plot.draw(sections.distributions(study, gate.method))
        barred = SCORERS[gate.method].barred
        self.use.setChecked(lab.in_use)
        self.use.setEnabled(not barred)
        self.scorers.setToolTip(tip(f"This one cannot be the gate: {barred}.") if barred else "")
        project = session.project
        if lab.in_use and session.calibration:
            self._ungated.want((study, session.calibration), lambda: ungated(project, study))
        self._show_limit()
        self._show_cost()

    def _show_limit(self) -> None:
        if self._lab.study and (gate := self._lab.gate):
            self.plot.place(Pin("", gate.limit))
            self.effect.setText(sections.effect(self._lab.study, gate))

    def _show_cost(self) -> None:
        session, before = self._bench.session, self._ungated.value
        if not self._lab.in_use:
            other = session.project.system.gate
            self.cost.setText(f"This gate is not in use{f': {other.title} is' if other else ''}. Drag to move it.")
        elif before and session.calibration and not self._ungated.worker.busy:
            self.cost.setText(sections.cost(before, session.calibration))

    def _progressed(self, update: Update) -> None:
        self.notice.say(printable(f"{update.step}\u2026"), update.detail)

    def _show_losses(self, method: str) -> None:
        self._losses.show()
        self.losses.draw(sections.losses(SCORERS[method].title, self._lab.history[method]))
