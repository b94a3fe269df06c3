"""A detector against marked boxes: its curve with a confidence to drag, and each photo's boxes."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox, QStackedLayout, QWidget

from faceval_gui.core.progress import Update
from faceval_gui.core.words import number, printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.boxed import BoxedPhoto
from faceval_gui.gui.parts.plots import MarkerPlot
from faceval_gui.gui.parts.table import Column, Table
from faceval_gui.gui.parts.widgets import (
    Notice,
    button,
    column,
    explain,
    field,
    label,
    make,
    muted,
    row,
    tip,
    typed_number,
)
from faceval_gui.gui.state.session import Session
from faceval_gui.gui.state.trial import Inputs, Trial
from faceval_gui.outputs.sections import detection as words
from faceval_gui.stats.boxes import Annotations
from faceval_gui.stats.comparisons import Ints
from faceval_gui.stats.detection import MOST_BETA, Detection
from faceval_gui.workflows.detection import NoPhotos, WhichClass

INVITATION = (
    "Open photos' marked boxes: COCO JSON, dlib XML or Pascal VOC. FaceVal runs its own detector on the photos, and "
    "shows each face that it misses. Then import another detector's results, to judge those instead."
)
FIGURE_TERMS = ("Detector's precision and recall", "Detector's precision and recall", "F1", "AP", "AP")
MOST_NOTE_LETTERS = 260


class ConfidencePlot(MarkerPlot):
    def __init__(self, session: Session, trial: Trial) -> None:
        super().__init__(session)
        self._trial, self._points, self._dragged = trial, np.empty(0, int), False
        self.setCursor(Qt.CursorShape.CrossCursor)

    def show_curve(self, found: Detection) -> None:
        self._points = words.drawn_points(found.curve)
        self.draw(words.curve_chart(found))

    def _nearest(self, point: QPointF) -> float | None:
        """The confidence at the nearest point of the line."""
        if not (self.chart and self._trial.found and len(self._points)):
            return None
        (width, height), line = np.ptp(self.viewRange(), axis=1), self.chart.series[0]
        gaps = np.hypot((line.x - point.x()) / width, (line.y - point.y()) / height)
        return self._trial.found.curve.confidence(int(self._points[gaps.argmin()]))

    def _drag(self, point: QPointF) -> None:
        if (confidence := self._nearest(point)) is not None:
            self._dragged = True
            self._trial.drag_to(confidence)

    def _nudge(self, steps: int) -> None:
        if found := self._trial.found:
            self._dragged = True
            self._trial.drag_to(found.curve.confidence(found.curve.place(found.confidence) + steps))

    def _release(self) -> None:
        if self._dragged:
            self._dragged = False
            self._trial.choose(self._trial.chosen)

    def _describe(self, point: QPointF) -> str:
        if (confidence := self._nearest(point)) is None or not (found := self._trial.found):
            return ""
        counts = found.at(confidence).counts
        return f"At {number(confidence)}: {counts.found:,} found, {counts.missed:,} missed, {counts.false:,} false"


class BoxesView(QWidget):
    def __init__(self, bench: Bench, trial: Trial) -> None:
        super().__init__()
        self._trial = trial
        self._listed: Annotations | None = None
        self.open_file = button("Open annotations\u2026", self._open_file)
        self.open_folder = button("Open a VOC folder\u2026", self._open_folder)
        self.imported = button("Import detections\u2026", self._import)
        self.own = button("Run FaceVal's detector", lambda: trial.use_detections(None))
        self.locate = button("Locate photos\u2026", self._locate)
        self.face_class = button("Choose the faces' class\u2026", self._choose_class)
        self.cancel = button("Cancel", trial.worker.cancel)

        self.confidence = field("Confidence", self._typed, letters=9)
        self.best = button("Best F-score", lambda: trial.choose(None))
        self.iou = self._setting("IoU", trial.iou, 0.05, 1, 0.05)
        self.beta = self._setting("Beta", trial.beta, 1 / MOST_BETA, MOST_BETA, 0.5)
        self.most = make(QSpinBox, minimum=1, maximum=100_000, value=trial.most, keyboardTracking=False)
        self.most.setAccessibleName("Most detections that count in a photo")
        self.most.setToolTip("COCO counts a photo's 100 surest detections of each class. Raise it for crowds.")
        self.most.editingFinished.connect(self._limit)
        self.lead, self.note = label(scale=1.15, bold=True), muted()
        self.figures = [(muted(scale=0.9, wrap=False), label(scale=1.15, bold=True, wrap=False)) for _ in FIGURE_TERMS]
        for labels, term in zip(self.figures, FIGURE_TERMS, strict=True):
            for each in labels:
                explain(each, term)
        self.plot, self.photo, self.notice = ConfidencePlot(bench.session, trial), BoxedPhoto(bench), Notice()
        self.table = Table("Photos", sortable=True)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.DescendingOrder)

        figures = row(None, *(column(None, *labels, spacing=0) for labels in self.figures), spacing=10)
        (left := column(None, figures, self.plot.framed(), spacing=8)).setStretch(1, 1)
        (right := column(None, self.photo, self.table, spacing=6)).setStretch(0, 5)
        right.setStretch(1, 2)
        (sides := row(None, left, right, spacing=12)).setStretch(0, 5)
        sides.setStretch(1, 6)
        settings = row(None, "Confidence", self.confidence, self.best, muted("or drag on the curve", wrap=False), None)
        settings.addLayout(row(None, "IoU", self.iou, "Beta", self.beta, "Most per photo", self.most))
        column(body := QWidget(), self.lead, self.note, settings, sides, spacing=6).setStretch(3, 1)
        self._pages = QStackedLayout()
        self._pages.addWidget(self.notice)
        self._pages.addWidget(body)
        files = self.open_file, self.open_folder, self.imported, self.own, self.locate, self.face_class
        column(self, row(None, *files, None, self.cancel), self._pages, spacing=8, margin=8)

        self.table.chosen.connect(self._show_photo)
        trial.changed.connect(self._show)
        trial.moved.connect(self._show_counts)
        trial.worker.busy_changed.connect(self._show_state)
        trial.worker.progressed.connect(self._progressed)
        self._show_state()

    def _setting(self, name: str, value: float, least: float, most: float, step: float) -> QDoubleSpinBox:
        box = make(QDoubleSpinBox, minimum=least, maximum=most, singleStep=step, value=value, accessibleName=name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda: self._trial.weigh(self.iou.value(), self.beta.value()))
        return box

    def _open_file(self) -> None:
        if path := prompts.file_to_open(self, "The marked boxes", "COCO, dlib or Pascal VOC (*.json *.xml)"):
            self._trial.run(Inputs(path))

    def _open_folder(self) -> None:
        if path := prompts.folder(self, "A Pascal VOC folder"):
            self._trial.run(Inputs(path))

    def _import(self) -> None:
        kinds = "COCO results or tables (*.json *.csv *.tsv *.txt)"
        if path := prompts.file_to_open(self, "COCO results, or a table of path, x, y, width, height, score", kinds):
            self._trial.use_detections(path)

    def _locate(self) -> None:
        if (inputs := self._trial.inputs) and (path := prompts.folder(self, "The folder of the marked photos")):
            self._trial.run(replace(inputs, photos=path))

    def _choose_class(self) -> None:
        inputs, error = self._trial.inputs, self._trial.error
        assert inputs and isinstance(error, WhichClass)
        if name := prompts.choice(self, "Class", "Which class marks the faces?", error.classes):
            self._trial.run(replace(inputs, face_class=name))

    def _typed(self) -> None:
        if math.isfinite(confidence := typed_number(self.confidence.text())):
            self._trial.choose(confidence)
        else:
            self._show_counts()

    def _limit(self) -> None:
        if self._trial.inputs and self.most.value() != self._trial.most:
            self._trial.most = self.most.value()
            self._trial.run(self._trial.inputs)

    def _progressed(self, update: Update) -> None:
        self.notice.say(f"{update.step}\u2026", update.detail)

    def _show_state(self) -> None:
        trial, busy = self._trial, self._trial.worker.busy
        self._pages.setCurrentIndex(bool(trial.found))
        self.cancel.setVisible(busy)
        for control in (self.imported, self.locate):
            control.setVisible(bool(trial.inputs))
        self.own.setVisible(
            bool(trial.inputs and (trial.inputs.detections or not (busy or trial.found or trial.error)))
        )
        self.face_class.setVisible(isinstance(trial.error, WhichClass))
        if busy:
            self.notice.say("Working\u2026")
        elif isinstance(trial.error, WhichClass):
            self.notice.say("Which boxes are the faces?", "Choose their class, or import another detector's results.")
        elif isinstance(trial.error, NoPhotos):
            self.notice.say("Where are the photos?", f"{trial.error.fact} Locate them, or import a detector's results.")
        elif trial.error:
            self.notice.say("This cannot be measured", str(trial.error))
        elif trial.inputs:
            self.notice.say("Stopped", "Run the detector again, or import another one's results.")
        else:
            self.notice.say("Does the detector find every face?", INVITATION)

    def _show(self) -> None:
        self._show_state()
        if not (found := self._trial.found):
            return
        note = printable(" ".join([words.subject(found), *found.notes]))
        self.note.setText(note if len(note) <= MOST_NOTE_LETTERS else f"{note[:MOST_NOTE_LETTERS]}\u2026")
        self.note.setToolTip(tip(note))
        self.plot.show_curve(found)
        names, counts = found.annotations.photos, found.by_photo
        left_out = {each.path for each in found.skipped}

        def counted(title: str, values: Ints) -> Column:
            return Column(title, lambda at: words.NONE if names[at] in left_out else f"{values[at]:,}", values)

        columns = [Column("Photo, worst first", names.__getitem__, np.array(names, object), is_text=True)]
        columns += [counted("Found", counts[:, 0]), counted("Missed", counts[:, 2]), counted("False", counts[:, 1])]
        chosen, self._listed = self.table.current if self._listed is found.annotations else None, found.annotations
        self.table.show_records(columns, found.worst_photos, 0 if chosen is None else None)
        if chosen is not None:
            self.table.choose(chosen)
        self._show_counts()

    def _show_counts(self) -> None:
        if found := self._trial.found:
            self.lead.setText(words.sentence(found))
            self.confidence.setText(number(found.confidence))
            self.best.setEnabled(self._trial.chosen is not None)
            for (name, value), texts in zip(self.figures, words.figures(found), strict=True):
                name.setText(texts[0])
                value.setText(texts[1])
            self.plot.place(words.pin(found))
            self._show_photo()

    def _show_photo(self) -> None:
        if (found := self._trial.found) and (photo := self.table.current) is not None:
            self.photo.show_photo(found, photo)
