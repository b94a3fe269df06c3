"""The one owner of the window's state. A gesture calls it, it signals, and the views redraw."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.target import Target
from faceval_gui.gui.jobs import Post, Worker
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rates import Rates
from faceval_gui.stats.rules import Rule
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import evaluate


@dataclass(frozen=True)
class Opening:
    source: str | Path
    pairs: Path | None = None
    groups: Path | None = None
    group_by: str | None = None


class Session(QObject):
    evaluation_changed = Signal()
    target_changed = Signal()
    rule_changed = Signal()
    rates_changed = Signal()
    calibration_changed = Signal()
    failed = Signal(object)  # a FaceValError
    exported = Signal(object)  # a Path

    def __init__(self, options: ModelOptions, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.options = options
        self.opening: Opening | None = None  # what was last asked for
        self.opened: Opening | None = None  # what `evaluation` came from
        self.evaluation: Evaluation | None = None
        self.complete = False  # false while `evaluation` covers only some of the photos
        self.target: Target | None = None
        self.rule: Rule | None = None  # None for the target's own
        self.own_threshold: float | None = None  # None while the threshold follows the rule
        self.rates: Rates | None = None  # at the threshold that every marker shows
        self.calibration: Calibration | None = None  # None unless it is up to date
        self._dragging = False
        self._workers: list[Worker] = []
        self.loader, self._judge, self.exporter = self.new_worker(), self.new_worker(), self.new_worker()
        for worker in self._workers:
            worker.failed.connect(self.failed)
        self._judge.failed.connect(self._drop_rule)

    def new_worker(self) -> Worker:
        """One that is stopped and joined when the session closes."""
        self._workers.append(Worker(self))
        return self._workers[-1]

    @property
    def can_export(self) -> bool:
        return self.complete and self.calibration is not None and not self.exporter.busy

    def open(self, source: str | Path, pairs: Path | None = None) -> None:
        self._open(Opening(source, pairs))

    def reopen_with(self, **changes: Any) -> None:
        """What is on show, read again with some of its `Opening` changed."""
        if self.opened:
            self._open(replace(self.opened, **changes))

    def _open(self, opening: Opening) -> None:
        """What is on show stays until the new source gives curves, so a failed opening loses nothing."""
        self.opening, options = opening, self.options

        def work(post: Post) -> Evaluation:
            def partial(evaluation: Evaluation) -> None:
                evaluation.prepare()
                post(lambda: self._show(opening, evaluation, complete=False))

            return evaluate(on_partial=partial, **vars(opening), **vars(options)).prepare()

        self.loader.start(work, lambda evaluation: self._show(opening, evaluation, complete=True))

    def use_model(self, model: Path) -> None:
        self.options = replace(self.options, model=model)
        if self.opening and Path(self.opening.source).is_dir():
            self._open(self.opening)

    def set_target(self, target: Target) -> None:
        self.target = target
        self.target_changed.emit()
        self.set_threshold(None)

    def set_every_group(self, every_group: bool) -> None:
        if self.target:
            self.set_target(replace(self.target, every_group=every_group and bool(self.target.fmr)))

    def set_rule(self, rule: Rule | None) -> None:
        self.rule = rule
        self.rule_changed.emit()
        self.set_threshold(None)

    def set_threshold(self, threshold: float | None) -> None:
        """Judge a threshold of the user's own or, given None, follow the rule again."""
        self.own_threshold, self._dragging = threshold, False
        self._calibrate()

    def drag_to(self, threshold: float) -> None:
        """Only counts, which are instant. The bounds and the verdict wait for `release`."""
        if self.evaluation:
            self.own_threshold, self._dragging = self.evaluation.snap(threshold), True
            self._judge.abandon()
            self.rates = self.evaluation.at(self.own_threshold)
            self.rates_changed.emit()
            if self.calibration:
                self._set_calibration(None)

    def drag_to_far(self, far: float) -> None:
        if self.evaluation:
            self.drag_to(self.evaluation.curve.threshold_at_far(far))

    def release(self) -> None:
        self.set_threshold(self.own_threshold)

    def export(self, write: Callable[[Calibration, Path], None], path: Path) -> None:
        if self.can_export and (calibration := self.calibration):
            self.exporter.start(lambda _: write(calibration, path), lambda _: self.exported.emit(path))
        else:
            self.failed.emit(FaceValError(f"{path} was not written, because the results are still changing."))

    def close(self) -> None:
        """Stop all other work, let an export finish, and wait for every thread."""
        for worker in self._workers:
            if worker is not self.exporter:
                worker.abandon()
        for worker in self._workers:
            worker.join()

    def _show(self, opening: Opening, evaluation: Evaluation, complete: bool) -> None:
        if not self.opened or opening.source != self.opened.source:
            self.own_threshold, self.rates, self._dragging = None, None, False
        self.opened, self.evaluation, self.complete = opening, evaluation, complete
        self.evaluation_changed.emit()
        if self._dragging and self.own_threshold is not None:
            self.drag_to(self.own_threshold)
        else:
            self._calibrate()

    def _calibrate(self) -> None:
        evaluation, target, threshold = self.evaluation, self.target, self.own_threshold
        rule = self.rule if threshold is None else None
        self._set_calibration(None)
        if evaluation and target:
            self._judge.start(
                lambda _: evaluation.calibrate(preset=target, rule=rule, threshold=threshold), self._set_calibration
            )

    def _drop_rule(self) -> None:
        """A rule that the target cannot serve gives way to the target's own, so that no stale threshold stays."""
        if self.rule:
            self.set_rule(None)

    def _set_calibration(self, calibration: Calibration | None) -> None:
        self.calibration = calibration
        if calibration:
            self.rates = calibration
            self.rates_changed.emit()
        self.calibration_changed.emit()
