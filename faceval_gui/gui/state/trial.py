"""The Detector tab's files, settings and result. They are no part of the project."""

from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.errors import FaceValError
from faceval_gui.gui.state.session import Session
from faceval_gui.stats.detection import MOST_PER_PHOTO, Detection
from faceval_gui.workflows.detection import detection


@dataclass(frozen=True)
class Inputs:
    annotations: Path
    detections: Path | None = None
    photos: Path | None = None
    face_class: str | None = None


class Trial(QObject):
    changed = Signal()  # there is another result, or none
    moved = Signal()  # only the confidence has changed, as in a drag

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.worker, self._matcher = session, session.new_worker(), session.new_worker()
        self.inputs: Inputs | None = None
        self.found: Detection | None = None
        self.error: FaceValError | None = None
        self.iou, self.beta, self.most = 0.5, 1.0, MOST_PER_PHOTO
        self.chosen: float | None = None  # the user's own confidence, or None to follow the best F-beta
        self.worker.failed.connect(self._failed)
        self._matcher.failed.connect(session.failed)

    def run(self, inputs: Inputs) -> None:
        self._matcher.abandon()
        self.inputs, self.found, self.error, self.chosen = inputs, None, None, None
        iou, beta, most, device = self.iou, self.beta, self.most, self._session.options.device
        self.worker.start(
            lambda _: detection(**vars(inputs), iou=iou, beta=beta, max_detections=most, device=device), self._show
        )
        self.changed.emit()

    def use_detections(self, path: Path | None) -> None:
        if self.inputs:
            self.run(replace(self.inputs, detections=path, face_class=None))

    def drag_to(self, confidence: float) -> None:
        if self.found:
            self.chosen, self.found = confidence, self.found.at(confidence)
            self.moved.emit()

    def choose(self, confidence: float | None) -> None:
        self.chosen = confidence
        self._rematch()

    def weigh(self, iou: float, beta: float) -> None:
        self.iou, self.beta = iou, beta
        self._rematch()

    def _rematch(self) -> None:
        if found := self.found:
            iou = self.iou
            self._matcher.start(lambda _: found.at(iou=iou), self._show)

    def _show(self, found: Detection) -> None:
        self.found = found.at(self.chosen, beta=self.beta)
        self.changed.emit()

    def _failed(self, error: FaceValError) -> None:
        self.error = error
        self.changed.emit()
