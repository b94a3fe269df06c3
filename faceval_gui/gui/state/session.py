"""The one owner of the window's state. A gesture calls it, it signals, and the views redraw."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.edits import Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import DEFAULT_PRESET, load_preset
from faceval_gui.core.target import Target
from faceval_gui.core.units import Unit, unit_for
from faceval_gui.gui.state.jobs import Worker
from faceval_gui.sources.project import Project
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.rules import Rule
from faceval_gui.stats.validation import TestSet, Validation
from faceval_gui.workflows import evaluate as workflow
from faceval_gui.workflows.embed import ModelOptions

Change = Callable[[Project], Project]


class Session(QObject):
    """`project` is None only until something is first opened, and the views are built after that."""

    project_changed = Signal()  # in any way at all
    evaluation_changed = Signal()
    rates_changed = Signal()
    calibration_changed = Signal()
    failed = Signal(object)  # a FaceValError
    exported = Signal(object)  # a Path

    def __init__(self, options: ModelOptions, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.options = options
        self._project: Project | None = None
        self._evaluation: Evaluation | None = None
        self.complete = False  # false while `evaluation` covers only some of the photos
        self.rates: Rates | None = None  # at the threshold that every marker shows
        self.calibration: Calibration | None = None  # None unless it is up to date
        self.validation: Validation | None = None
        self.undone: list[Edit] = []
        self.retry: Callable[[], object] = lambda: None  # the last job that may have needed weights
        self._test: TestSet | None = None
        self._pending: list[Change] = []
        self._waiting: list[Callable[[], object]] = []
        self._dragged: float | None = None
        self._workers: list[Worker] = []
        self.scorer, self._judge = self.new_worker(), self.new_worker()
        self.exporter = self.new_worker(finishes=True)
        for worker in self._workers:
            worker.failed.connect(self.failed)
        self.scorer.failed.connect(self._drop_pending)
        self.scorer.cancelled.connect(self._drop_pending)
        self._judge.failed.connect(self._drop_rule)

    def new_worker(self, finishes: bool = False) -> Worker:
        """One that is joined when the session closes. Its job is stopped first, unless it `finishes`."""
        self._workers.append(Worker(self, finishes))
        return self._workers[-1]

    @property
    def is_open(self) -> bool:
        return self._project is not None

    @property
    def project(self) -> Project:
        assert self._project
        return self._project

    @property
    def evaluation(self) -> Evaluation:
        assert self._evaluation
        return self._evaluation

    @property
    def unit(self) -> Unit:
        return unit_for(self.evaluation.provenance.metric, self.project.unit)

    @property
    def settled(self) -> bool:
        """All the data is read, and every change to it is in the evaluation."""
        return self.complete and not self._pending

    @property
    def can_export(self) -> bool:
        return self.settled and self.calibration is not None and not self.exporter.busy

    # Changes to the data. Each takes effect once it has been scored, so one that fails loses nothing.

    def start(self, project: Project, then: Callable[[], object], partial: Evaluation | None = None) -> None:
        """Another project in place of this one. A `partial` evaluation is shown as it is."""
        if project.target is None and self._project:
            project = replace(project, target=self._project.target, unit=self._project.unit)
        elif project.target is None:
            with suppress(FaceValError):  # calibrating will report it
                project = replace(project, target=load_preset(DEFAULT_PRESET))

        def show(evaluations: tuple[Evaluation, TestSet | None]) -> None:
            self.undone, self._dragged, self.rates = [], None, None
            self._show(project, *evaluations, complete=not partial)
            then()

        self._pending, self._waiting = [], []
        if partial:
            self.scorer.abandon()
            show((partial, None))
        else:
            self.scorer.start(lambda _: _scored(project), show)

    def show_partial(self, change: Change, evaluation: Evaluation) -> None:
        self._show(change(self.project), evaluation, None, complete=False)

    def change(self, change: Change, then: Callable[[], object] = lambda: None) -> None:
        """Choices that are made meanwhile are kept, since the change is applied again when its scores are ready."""
        self._pending.append(change)
        self.when_settled(then)
        wanted = self._upcoming

        def show(evaluations: tuple[Evaluation, TestSet | None]) -> None:
            project, self._pending = self._upcoming, []
            if project.system.data is not self.project.system.data and self.complete:
                self._dragged = self.rates = None
            self._show(project, *evaluations, complete=True)
            while self._waiting:
                self._waiting.pop(0)()

        self.scorer.start(lambda _: _scored(wanted), show)

    def when_settled(self, then: Callable[[], object]) -> None:
        """Once the changes under way have taken effect, and never if they fail."""
        if self._pending:
            self._waiting.append(then)
        else:
            then()

    def change_data(self, **changes: Any) -> None:
        if self.complete:
            self.change(lambda project: replace(project, **changes))

    def edit(self, edit: Edit) -> None:
        self.undone = []
        self.change_data(edits=(*self._upcoming.edits, edit))

    def undo(self, edit: Edit | None = None) -> None:
        """This edit, or else the last."""
        edits = list(self._upcoming.edits)
        if places := [place for place, each in enumerate(edits) if edit in (each, None)]:
            self.undone.append(edits.pop(places[-1]))
            self.change_data(edits=tuple(edits))

    def redo(self) -> None:
        if self.undone:
            self.change_data(edits=(*self._upcoming.edits, self.undone.pop()))

    # Choices, which need no scoring.

    def choose(self, **changes: Any) -> None:
        self._set_project(replace(self.project, **changes))

    def choose_for_system(self, **changes: Any) -> None:
        self._set_project(self.project.with_system(**changes))

    def set_target(self, target: Target) -> None:
        self.choose(target=target)
        self.set_threshold(None)

    def set_rule(self, rule: Rule | None) -> None:
        self.choose(rule=rule)
        self.set_threshold(None)

    def set_threshold(self, threshold: float | None) -> None:
        """Judge a threshold of the user's own or, given None, follow the rule again."""
        self._dragged = None
        self.choose_for_system(threshold=threshold)
        self._calibrate()

    def find_threshold(self, search: Callable[[Evaluation], float]) -> None:
        evaluation = self.evaluation
        self._set_calibration(None)
        self._judge.start(lambda _: search(evaluation), self.set_threshold)

    def drag_to(self, threshold: float) -> None:
        """Only counts, which are instant. The bounds and the verdict wait for `release`."""
        self._dragged = self.evaluation.snap(threshold)
        self._judge.abandon()
        self.rates = self.evaluation.at_cut(self._dragged)
        self.rates_changed.emit()
        if self.calibration:
            self._set_calibration(None)

    def release(self) -> None:
        if self._dragged is not None:
            self.set_threshold(self._dragged)

    def export(self, write: Callable[[Calibration, Path], None], path: Path) -> None:
        if self.can_export and (calibration := self.calibration):
            self.write(lambda: write(calibration, path), path)
        else:
            self.failed.emit(FaceValError(f"{path} was not written, because the results are still changing."))

    def write(self, write: Callable[[], None], path: Path) -> None:
        self.exporter.start(lambda _: write(), lambda _: self.exported.emit(path))

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.join()

    @property
    def _upcoming(self) -> Project:
        return reduce(lambda project, change: change(project), self._pending, self.project)

    def _set_project(self, project: Project) -> None:
        self._project = project
        self.project_changed.emit()

    def _show(self, project: Project, evaluation: Evaluation, test: TestSet | None, complete: bool) -> None:
        self._project, self._evaluation, self._test, self.complete = project, evaluation, test, complete
        self.calibration = self.validation = None
        self.evaluation_changed.emit()
        self.project_changed.emit()
        if self._dragged is None:
            self._calibrate()
        else:
            self.drag_to(self._dragged)

    def _calibrate(self) -> None:
        project, evaluation, test = self.project, self.evaluation, self._test
        self._set_calibration(None)
        self._judge.start(
            lambda _: workflow.tested(workflow.calibrated(project, evaluation), test),
            lambda found: self._set_calibration(*found),
        )

    def _drop_pending(self) -> None:
        self._pending, self._waiting = [], []
        if self._project:
            self.project_changed.emit()

    def _drop_rule(self) -> None:
        """A rule that the target cannot serve gives way to the target's own, so that no stale threshold stays."""
        if self.project.rule:
            self.set_rule(None)

    def _set_calibration(self, calibration: Calibration | None, validation: Validation | None = None) -> None:
        self.calibration, self.validation = calibration, validation
        if calibration:
            self.rates = calibration
            self.rates_changed.emit()
        self.calibration_changed.emit()


def _scored(project: Project) -> tuple[Evaluation, TestSet | None]:
    evaluation = workflow.evaluated(project).prepare()
    return evaluation, workflow.test_set(project, evaluation)
