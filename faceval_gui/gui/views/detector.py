"""The Detector tab's pages."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QTabWidget, QWidget

from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.section import SectionView
from faceval_gui.gui.parts.widgets import Notice, Part, button, column, row
from faceval_gui.gui.state.trial import Trial
from faceval_gui.gui.views.boxes import BoxesView
from faceval_gui.outputs.sections import Section
from faceval_gui.outputs.sections import detection as words
from faceval_gui.stats.detection import Detection
from faceval_gui.workflows.detection import quality_scores

NO_LANDMARKS = (
    "Both the annotations and the right detections need them: 5 or 68 points for each face, as dlib's parts or COCO's "
    "keypoints. FaceVal's own detector always gives them."
)


class DetectorView(QTabWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Ways to judge the detector")
        self.trial = trial = Trial(bench.session, self)
        self.boxes, self.quality = BoxesView(bench, trial), QualityPage(bench)
        self.classes = ResultPage(bench, trial, "How good is it over every confidence?", words.boxes_section)
        self.landmarks = ResultPage(
            bench, trial, "Does it place the eyes, nose and mouth well?", words.landmarks_section
        )
        self.addTab(self.boxes, "Boxes")
        self.addTab(self.classes, "Average precision")
        self.addTab(self.landmarks, "Landmarks")
        self.addTab(self.quality, "Quality scores")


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
