"""The analyses that have a tab: each one's controls, and the job that they ask for."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QSpinBox

from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.analysis import AnalysisView, Empty, Job
from faceval_gui.gui.parts.widgets import button, chooser, make
from faceval_gui.outputs.sections import comparison, groups, identification, likelihood, measures, risk, validation
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.risk import MOST_TRIES, Usage
from faceval_gui.stats.validation import MOST_FOLDS
from faceval_gui.workflows.compare import compare


def search_tab(bench: Bench) -> AnalysisView:
    return AnalysisView(bench.session, lambda chosen: (chosen, partial(identification.section, chosen)))


def likelihood_tab(bench: Bench) -> AnalysisView:
    return AnalysisView(bench.session, lambda chosen: (chosen, partial(likelihood.section, chosen)))


def measures_tab(bench: Bench) -> AnalysisView:
    return AnalysisView(bench.session, lambda chosen: (chosen, partial(measures.section, chosen, bench.session.unit)))


def _count(name: str, least: int, most: int, changed: Callable[[], None]) -> QSpinBox:
    box = make(QSpinBox, minimum=least, maximum=most, keyboardTracking=False, accessibleName=name)
    box.valueChanged.connect(lambda: changed())
    return box


def _set(box: QSpinBox, value: float) -> None:
    box.blockSignals(True)
    box.setValue(int(min(value, box.maximum())))
    box.blockSignals(False)


class ValidationTab(AnalysisView):
    def __init__(self, bench: Bench) -> None:
        session = bench.session
        self.folds = _count("Folds", 2, MOST_FOLDS, lambda: session.choose(folds=self.folds.value()))
        self.on_file = button("Test on another file\u2026", bench.commands.test_on_file)
        self._drop = button("Drop the test set", lambda: session.change(lambda project: project.with_system(test=None)))
        on_folder = button("Test on another folder\u2026", bench.commands.test_on_folder)
        super().__init__(session, self._job, "Folds", self.folds, on_folder, self.on_file, self._drop)

    def _job(self, calibration: Calibration) -> Job:
        tested, folds = self._session.validation, self._session.project.folds
        _set(self.folds, folds)
        self.folds.setEnabled(not tested)
        self._drop.setVisible(bool(tested))
        if tested:
            return tested, partial(validation.other_set_section, tested)
        return (calibration, folds), partial(validation.folds_section, calibration, folds, self._session.unit)


class GroupsTab(AnalysisView):
    def __init__(self, bench: Bench) -> None:
        self.choose = button("Choose a table of groups\u2026", bench.commands.use_groups)
        self._drop = button("Drop the groups", lambda: bench.session.change_data(groups=None))
        self.every_group = QCheckBox("Hold every group to the target FMR")
        self.every_group.clicked.connect(self._hold)
        super().__init__(bench.session, self._job, self.choose, self._drop, self.every_group)

    def _hold(self, every_group: bool) -> None:
        if target := self._session.project.target:
            self._session.set_target(replace(target, every_group=every_group))

    def _job(self, calibration: Calibration) -> Job | Empty:
        grouped, target = bool(calibration.evaluation.groups), calibration.target
        self.every_group.setChecked(target.every_group)
        self.every_group.setEnabled(bool(target.fmr))
        self._drop.setVisible(grouped)
        if not grouped:
            how = "Choose a table with a column of people and a column of groups, such as: identity, sex."
            return Empty("Does the threshold treat everyone alike?", how)
        return calibration, partial(groups.section, calibration)


class RiskTab(AnalysisView):
    def __init__(self, bench: Bench) -> None:
        self.attempts = _count("Genuine attempts a day", 0, 10**7, self._changed)
        self.strangers = _count("Strangers a day", 0, 10**6, self._changed)
        self.gallery = _count("Gallery size", 1, 10**7, self._changed)
        self.tries = _count("Tries", 1, MOST_TRIES, self._changed)
        self._boxes = self.attempts, self.strangers, self.gallery, self.tries
        controls = (part for box in self._boxes for part in (box.accessibleName(), box))
        super().__init__(bench.session, self._job, *controls)

    def _changed(self) -> None:
        self._session.choose(usage=Usage(*(box.value() for box in self._boxes)))

    def _job(self, calibration: Calibration) -> Job:
        usage = self._session.project.usage
        for box, value in zip(self._boxes, vars(usage).values(), strict=True):
            _set(box, value)
        return (calibration, usage), partial(risk.section, calibration, usage)


class CompareTab(AnalysisView):
    def __init__(self, bench: Bench) -> None:
        self.rivals = chooser("System B", self.refresh)
        self.rivals.setMaximumWidth(340)
        self.add_file = button("Add scores or embeddings\u2026", bench.commands.add_file)
        weights = button("Add other weights\u2026", bench.commands.add_weights)
        super().__init__(bench.session, self._job, "System B", self.rivals, self.add_file, weights)

    def _job(self, calibration: Calibration) -> Job | Empty:
        project, chosen, target = self._session.project, self.rivals.currentData(), calibration.target
        self.rivals.clear()
        for place, system in enumerate(project.systems):
            if place != project.active:
                self.rivals.addItem(printable(system.title), place)
        self.rivals.setCurrentIndex(max(0, self.rivals.findData(chosen)))
        self.rivals.setEnabled(bool(self.rivals.count()))
        if not self.rivals.count():
            how = "The system on show is A. Add another one's results for the same photos or pairs, or other weights."
            return Empty("Is another system really better?", how)
        rival = project.systems[self.rivals.currentData()].data
        return (calibration.evaluation, target.fmr, rival), lambda: comparison.section(
            compare(project, rival, preset=target)
        )
