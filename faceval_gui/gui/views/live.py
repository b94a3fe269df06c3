"""Live verification: choosing a camera, enrolling people, and capturing photos to calibrate on."""

from pathlib import Path
from typing import cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QListWidget, QMenu, QPushButton, QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.parts.stage import Stage
from faceval_gui.gui.parts.widgets import Card, button, chooser, column, heading, label, make, muted, row
from faceval_gui.gui.state.camera import Camera
from faceval_gui.gui.views.trace import LivePlots
from faceval_gui.outputs import text
from faceval_gui.sources.video import VideoSource, cameras

FILE, STREAM = "A video file\u2026", "A network camera\u2026"


class LiveView(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._bench, self._dataset = bench, cast(Path | None, None)
        self.camera = camera = Camera(bench.session)
        self._lister, self._sources = bench.session.new_worker(), list[VideoSource]()
        self.sources, self.switch = chooser("Camera", self._start), button("Start", self._switch)
        self.sources.setMaximumWidth(300)
        self.stage, self.plots, self.demo = (
            Stage(camera, bench.thumbnails),
            LivePlots(bench.session, camera),
            Stage(camera, bench.thumbnails),
        )
        self.demo.setParent(self, Qt.WindowType.Window)
        self.people = make(QListWidget, accessibleName="Whom to verify against")
        self.people.setMinimumHeight(44)
        self.enrol, self.remove = QPushButton("Enrol"), button("Remove", lambda: camera.remove(camera.claim or ""))
        self.enrol.setMenu(menu := QMenu(self.enrol))
        self._from_camera = menu.addAction("From the camera\u2026", self.enrol_from_camera)
        menu.addAction("From a photo\u2026", self.enrol_from_photo)
        self._from_project = menu.addAction("A person in this project\u2026", self.enrol_from_project)
        self.capture = button("Capture photos to calibrate on\u2026", self.capture_photos)
        self.cancel = button("Stop taking photos", lambda: camera.set_capture(None))
        self.calibrate = button("Calibrate on the captured photos", lambda: bench.commands.open(self._dataset))
        self._warning, self.warning = Card(), label(scale=0.9)
        self._warning.set_tone("caution")
        column(self._warning, self.warning, margin=6)
        parts = heading("Verify against"), self.people, row(None, self.enrol, self.remove), self._warning
        column(
            side := QWidget(), *parts, self.capture, self.cancel, self.calibrate, muted(text.NO_SPOOF_CHECK, scale=0.9)
        )
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("x" * 42))
        top = row(None, self.sources, self.switch, None, button("Full screen", self.demo.showFullScreen))
        layout = column(self, top, row(None, self.stage, side, spacing=10), self.plots, spacing=6, margin=8)
        layout.setStretch(1, 2)
        layout.setStretch(2, 1)
        QShortcut(QKeySequence("F11"), self, self.demo.showFullScreen)
        self.people.currentRowChanged.connect(self._claimed)
        camera.changed.connect(self._refresh)
        camera.seen.connect(self._warn)
        camera.captured.connect(bench.session.exported)
        bench.session.evaluation_changed.connect(self._refresh)
        self._list([])
        self._refresh()
        self._warn()

    def showEvent(self, event: QShowEvent) -> None:
        self._lister.start(lambda _: cameras(), self._list)

    def hideEvent(self, event: QHideEvent) -> None:
        """Leaving the view lets go of the camera. So does minimising the window, unless the demo is on."""
        if not (event.spontaneous() and self.demo.isVisible()):
            self.demo.close()
            self.camera.stop()

    def enrol_from_camera(self) -> None:
        self.camera.set_capture(prompts.words(self, "Enrol", "Who is in front of the camera?"))

    def enrol_from_photo(self) -> None:
        path = prompts.file_to_open(self, "A photo to enrol", "Photos (*.jpg *.jpeg *.png *.webp *.heic)")
        if path and (name := prompts.words(self, "Enrol", "Who is in this photo?", path.parent.name)):
            self.camera.enrol_photo(name, path)

    def enrol_from_project(self) -> None:
        names = np.unique(np.asarray(self._bench.session.evaluation.identities)).tolist()
        if name := prompts.choice(self, "Enrol", "Whom?", names):
            self.camera.enrol_from_project(name)

    def capture_photos(self) -> None:
        self._dataset = self._dataset or prompts.folder(
            self, "A folder to keep the photos in, one subfolder per person"
        )
        question = f"Who is in front of the camera? Their photos will be saved in {self._dataset}."
        if self._dataset and (name := prompts.words(self, "Capture photos", question)):
            self.camera.set_capture(name, self._dataset)

    def _switch(self) -> None:
        if self.camera.worker.busy:
            self.camera.stop()
        else:
            self._start()

    def _start(self) -> None:
        """An address stays in memory only, under a name that has no password in it."""
        if (place := self.sources.currentIndex()) >= len(self._sources):
            if self.sources.currentText() == FILE:
                given: str | Path | None = prompts.file_to_open(
                    self, "A video", "Videos (*.mp4 *.mkv *.mov *.avi *.webm)"
                )
            else:
                given = prompts.words(
                    self, "A network camera", "Its address, such as rtsp://user:password@camera/stream"
                )
            try:
                source = VideoSource.parse(given) if given else None
            except FaceValError as error:
                self._bench.session.failed.emit(error)
                source = None
            if not source:
                return
            self._sources.append(source)
            self._list(None)
            self.sources.setCurrentIndex(place := self._sources.index(source))
        self.camera.start(self._sources[place])

    def _list(self, found: list[VideoSource] | None) -> None:
        chosen = self.sources.currentText()
        if found is not None:
            self._sources = found + [each for each in self._sources if not isinstance(each.where, int)]
        self._sources = list(dict.fromkeys(self._sources))
        self.sources.clear()
        self.sources.addItems([*(printable(each.name) for each in self._sources), FILE, STREAM])
        self.sources.setCurrentIndex(0 if chosen == FILE else max(0, self.sources.findText(chosen)))
        if found == [] and not self._sources and self.isVisible():
            self.camera.stop("No camera was found. Plug one in and come back to this tab, or choose a video.")

    def _claimed(self, place: int) -> None:
        self.camera.set_claim(list(self.camera.templates)[place - 1] if place > 0 else None)

    def _refresh(self) -> None:
        camera, running = self.camera, self.camera.worker.busy
        names = list(camera.templates)
        self.switch.setText("Stop" if running else "Start")
        self.people.blockSignals(True)
        self.people.clear()
        self.people.addItems([f"Anyone enrolled ({len(names)})", *map(printable, names)])
        self.people.setCurrentRow(0 if camera.claim is None else 1 + names.index(camera.claim))
        self.people.blockSignals(False)
        self.remove.setEnabled(camera.claim is not None)
        self._from_camera.setEnabled(running)
        provenance = (evaluation := self._bench.session.evaluation).provenance
        self._from_project.setEnabled(bool(evaluation.names is not None and provenance.pipeline))
        self.capture.setEnabled(running)
        self.capture.setVisible(not camera.capture)
        self.cancel.setVisible(bool(camera.capture))
        self.calibrate.setVisible(bool(self._dataset))

    def _warn(self) -> None:
        reading = self.camera.moment.reading
        notes = " ".join(text.live_notes(reading.search, reading.unlike))
        self.warning.setText(notes)
        self._warning.setVisible(bool(notes))
