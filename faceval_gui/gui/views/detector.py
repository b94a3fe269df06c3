"""The Detector tab's pages."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QTabWidget, QWidget

from faceval_gui.core.progress import Progress, Update
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.section import SectionView
from faceval_gui.gui.parts.widgets import Notice, Part, button, column, row
from faceval_gui.gui.state.trial import Trial
from faceval_gui.gui.views.boxes import BoxesView
from faceval_gui.outputs.sections import Section, speed
from faceval_gui.outputs.sections import detection as words
from faceval_gui.sources.folders import PhotoFolder, list_photos
from faceval_gui.stats.detection import Detection
from faceval_gui.workflows.detection import quality_scores
from faceval_gui.workflows.load import photos_in
from faceval_gui.workflows.speed import speed_on

NO_LANDMARKS = (
    "Both the annotations and the right detections need them: 5 or 68 points for each face, as dlib's parts or COCO's "
    "keypoints. FaceVal's own detector always gives them."
)
SPEED = (
    "FaceVal times each stage on some of your photos, since their size matters, and gives each model's size. "
    "Close other busy programs first."
)


class DetectorView(QTabWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__(documentMode=True)
        for part in (self, self.tabBar()):
            part.setAccessibleName("Ways to judge the detector")
        self.trial = trial = Trial(bench.session, self)
        self.boxes, self.quality, self.speed = BoxesView(bench, trial), QualityPage(bench), SpeedPage(bench)
        self.classes = ResultPage(bench, trial, "How good is it over every confidence?", words.boxes_section)
        self.landmarks = ResultPage(
            bench, trial, "Does it place the eyes, nose and mouth well?", words.landmarks_section
        )
        self.addTab(self.boxes, "Boxes")
        self.addTab(self.classes, "Average precision")
        self.addTab(self.landmarks, "Landmarks")
        self.addTab(self.quality, "Quality scores")
        self.addTab(self.speed, "Speed")


class SectionPage(QWidget):
    """A section that is worked out in the background, or a notice in its place."""

    def __init__(self, bench: Bench, *controls: Part) -> None:
        super().__init__()
        self.worker, self.notice, self.content = bench.session.new_worker(), Notice(), SectionView(bench.session)
        self.section: Section | None = None
        self._pages = QStackedLayout()
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self.content)
        column(self, *[row(None, *controls, None)] * bool(controls), self._pages, spacing=8, margin=8)
        self.worker.failed.connect(self._failed)

    def say(self, title: str, how: str = "") -> None:
        self.section = None
        self.notice.say(title, how)
        self._pages.setCurrentIndex(0)

    def work_out(self, work: Callable[[], Section | None]) -> None:
        self.say("Working\u2026")
        self.worker.start(lambda _: work(), self._show)

    def _show(self, section: Section | None) -> None:
        if not section:
            self.say("There are no landmarks to compare", NO_LANDMARKS)
            return
        self.section = section
        self.content.show_section(section)
        self._pages.setCurrentIndex(1)

    def _failed(self, error: Exception) -> None:
        self.say("This cannot be measured", str(error))


class ResultPage(SectionPage):
    def __init__(self, bench: Bench, trial: Trial, question: str, make: Callable[[Detection], Section | None]) -> None:
        super().__init__(bench)
        self._trial, self._question, self._make = trial, question, make
        trial.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not (found := self._trial.found):
            self.worker.abandon()
            self.say(self._question, "This comes once the Boxes page has a result.")
        elif self.isVisible():
            self.work_out(lambda: self._make(found))


class QualityPage(SectionPage):
    def __init__(self, bench: Bench) -> None:
        self.choose = button("Open a table of scores\u2026", self._choose)
        super().__init__(bench, self.choose)
        how = "Open a table with a row for each photo, and the columns path, score and reference."
        self.say("Do quality scores agree with their references?", how)

    def _choose(self) -> None:
        if path := prompts.file_to_open(self, "A table of path, score and reference", "Tables (*.csv *.tsv *.txt)"):
            self.work_out(lambda: words.quality_section(quality_scores(path)))


class SpeedPage(SectionPage):
    """It runs only when it is asked to, since it takes every core."""

    def __init__(self, bench: Bench) -> None:
        self._session, self._added = bench.session, list[str]()
        self._photos: Callable[[], PhotoFolder] | None = None
        self.own = button("Time on this project's photos", self._use_own)
        self.choose = button("Time on a folder\u2026", self._choose)
        self.add = button("Add a model\u2026", self._add)
        self.cancel = button("Cancel", lambda: self.worker.cancel())
        super().__init__(bench, self.own, self.choose, self.add, self.cancel)
        self.say("How fast is each model on this machine?", SPEED)
        self.worker.progressed.connect(self._progressed)
        self.worker.cancelled.connect(lambda: self.say("Stopped", SPEED))
        for signal in (self.worker.busy_changed, self._session.project_changed):
            signal.connect(self._show_controls)
        self._show_controls()

    def _use_own(self) -> None:
        if origin := self._session.project.system.origin:
            self._time(partial(photos_in, origin))

    def _choose(self) -> None:
        if path := prompts.folder(self, "A folder with some photos of faces"):
            self._time(lambda: list_photos(path, Progress.current(), loose=True))

    def _add(self) -> None:
        if self._photos and (model := prompts.weights(self)):
            self._time(self._photos, model)

    def _time(self, photos: Callable[[], PhotoFolder], *more: str) -> None:
        """A model joins later runs only once it has worked."""
        options, added = self._session.options, [*self._added, *more]
        models = [*filter(None, [options.model]), *added]

        def keep(section: Section) -> None:
            self._photos, self._added = photos, added
            self._show(section)

        self.say("Working\u2026")
        self.worker.start(lambda _: speed.section(speed_on(photos(), models, options.device, Progress.current())), keep)

    def _progressed(self, update: Update) -> None:
        self.notice.say(f"{update.step}\u2026", update.detail)

    def _show_controls(self) -> None:
        self.own.setVisible(bool(self._session.project.system.origin))
        self.add.setVisible(bool(self._photos))
        self.cancel.setVisible(self.worker.busy)
        for control in (self.own, self.choose, self.add):
            control.setEnabled(not self.worker.busy)
