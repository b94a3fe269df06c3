"""The analyses that have a tab: each one's controls, and the job that they ask for."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QSpinBox

from faceval_gui.core.errors import FaceValError
from faceval_gui.gui import prompts
from faceval_gui.gui.analysis import AnalysisView, Job
from faceval_gui.gui.session import Session
from faceval_gui.gui.widgets import button
from faceval_gui.outputs.sections import Section, comparison, groups, risk, validation
from faceval_gui.sources.groups import attributes
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.risk import MOST_TRIES, Usage
from faceval_gui.stats.validation import MOST_FOLDS, validate
from faceval_gui.workflows.compare import compare
from faceval_gui.workflows.evaluate import evaluate

FOLDER_TITLE = "A folder with one subfolder per person"


def plain_tab(session: Session, section: Callable[[Calibration], Section]) -> AnalysisView:
    return AnalysisView(session, lambda calibration: (calibration, partial(section, calibration)))


def _count(name: str, value: int, least: int, most: int, changed: Callable[[], None]) -> QSpinBox:
    box = QSpinBox(minimum=least, maximum=most, value=value)
    box.setAccessibleName(name)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(lambda: changed())
    return box


class ValidationTab(AnalysisView):
    def __init__(self, session: Session) -> None:
        self._other: Path | None = None
        self.folds = _count("Folds", 5, 2, MOST_FOLDS, lambda: self.test_on(None))
        controls = (
            button("Cross-validate", lambda: self.test_on(None)),
            button(
                "Test on another folder\u2026", lambda: self.test_on(prompts.folder(self, FOLDER_TITLE) or self._other)
            ),
            button("Test on another file\u2026", lambda: self.test_on(prompts.data_file(self) or self._other)),
        )
        super().__init__(session, self._job, "Folds", self.folds, *controls)

    def test_on(self, other: Path | None) -> None:
        self._other = other
        self.refresh()

    def _job(self, calibration: Calibration) -> Job:
        other, folds, options = self._other, self.folds.value(), self._session.options
        if other is None:
            return (calibration, folds), partial(validation.folds_section, calibration, folds)
        return (calibration, other), lambda: validation.other_set_section(
            validate(calibration, evaluate(other, **vars(options)))
        )


class GroupsTab(AnalysisView):
    def __init__(self, session: Session) -> None:
        self.choose = button("Choose a table of groups\u2026", self._choose)
        self.every_group = QCheckBox("Hold every group to the target FMR")
        self.every_group.clicked.connect(session.set_every_group)
        super().__init__(session, self._job, self.choose, self.every_group)
        session.target_changed.connect(self._target_changed)

    def _target_changed(self) -> None:
        self.every_group.setChecked(bool(self._session.target and self._session.target.every_group))

    def _choose(self) -> None:
        if not (path := prompts.file_to_open(self, "A table of groups", "Tables (*.csv *.tsv *.txt)")):
            return
        try:
            columns = attributes(path)
        except FaceValError as error:
            self._session.failed.emit(error)
            return
        if len(columns) < 2:
            self._session.reopen_with(groups=path, group_by=None)
        elif column := prompts.choice(self, "Group by", "Which column holds the groups?", columns):
            self._session.reopen_with(groups=path, group_by=column)

    def _job(self, calibration: Calibration) -> Job | str:
        if not calibration.evaluation.groups:
            return "Does the threshold treat everyone alike? Choose a table with columns such as: identity, sex."
        return calibration, partial(groups.section, calibration)


class RiskTab(AnalysisView):
    def __init__(self, session: Session) -> None:
        self.attempts = _count("Genuine attempts a day", int(Usage.attempts_per_day), 0, 10**7, self.refresh)
        self.strangers = _count("Strangers' attempts a day", int(Usage.strangers_per_day), 0, 10**6, self.refresh)
        self.gallery = _count("Gallery size", Usage.gallery, 1, 10**7, self.refresh)
        self.tries = _count("Tries", Usage.tries, 1, MOST_TRIES, self.refresh)
        self._boxes = self.attempts, self.strangers, self.gallery, self.tries
        super().__init__(session, self._job, *(part for box in self._boxes for part in (box.accessibleName(), box)))

    def _job(self, calibration: Calibration) -> Job:
        usage = Usage(*(box.value() for box in self._boxes))
        return (calibration, usage), partial(risk.section, calibration, usage)


class CompareTab(AnalysisView):
    def __init__(self, session: Session) -> None:
        self._other: tuple[Path | None, Path | None] | None = None  # a source or, for the same photos, weights
        self.with_file = button("Scores or embeddings\u2026", lambda: self._against(prompts.data_file(self), None))
        weights = button("Other weights on these photos\u2026", lambda: self._against(None, prompts.weights(self)))
        super().__init__(session, self._job, "System B:", self.with_file, weights)

    def _against(self, source: Path | None, weights: Path | None) -> None:
        if source or weights:
            self._other = source, weights
            self.refresh()

    def _job(self, calibration: Calibration) -> Job | str:
        opened, options, target = self._session.opened, self._session.options, calibration.target
        if not (opened and self._other):
            return "Is another system really better? What is open is system A. Choose B's results for the same pairs."
        source, weights = self._other
        if weights and not Path(opened.source).is_dir():
            return "Other weights need photos to run on. Open a folder first."
        work = partial(compare, opened.source, source or opened.source, pairs=opened.pairs, model_b=weights)
        return (calibration.evaluation, target.fmr, self._other), lambda: comparison.section(
            work(preset=target, **vars(options))
        )
