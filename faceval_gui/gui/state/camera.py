"""The running camera, who is enrolled, and the latest decision. Only photos that the user captures are saved."""

import threading
import time
from collections import deque
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from faceval_gui.core.edits import PHOTOS_THAT_COUNT
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.state.jobs import Post
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.feed import Feed, Frame, Trouble
from faceval_gui.sources.video import VideoSource
from faceval_gui.stats.comparisons import Floats
from faceval_gui.stats.policy import Policy
from faceval_gui.workflows.capture import Capture
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.live import Judge, Reading, Sight, Templates, eyes_for, template
from faceval_gui.workflows.verify import Verifier

WAITING = "Waiting for the threshold"


@dataclass(frozen=True)
class Moment:
    reading: Reading
    frame: Frame | None = None
    box: Floats | None = None
    coaching: str = ""
    rate: float = 0  # frames a second
    latency: float = 0  # seconds from the frame's arrival to its decision


@dataclass(frozen=True, eq=False)
class _Setup:
    """What the working thread goes by. It is replaced whole, and never changed."""

    policy: Policy | None = None
    templates: Templates = field(default_factory=dict)
    capture: Capture | None = None


class Camera(QObject):
    changed = Signal()  # who is enrolled, or whether it runs
    seen = Signal()  # a new `moment`
    captured = Signal(object)  # the folder of a person whose photos were saved

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.worker, self.enroller = session, session.new_worker(), session.new_worker()
        self.source: VideoSource | None = None
        self.templates: Templates = {}
        self.claim: str | None = None  # None to search all who are enrolled
        self.capture: Capture | None = None
        self.moment = Moment(Reading("cannot_judge", "The camera is off"))
        self._policy: Derived[Policy] = Derived(session, self)
        self._setup, self._pipeline = _Setup(), session.evaluation.provenance.pipeline
        self._latest, self._told = self.moment, threading.Event()
        for worker in (self.worker, self.enroller, self._policy.worker):
            worker.failed.connect(session.failed)
        self.worker.failed.connect(lambda: self.stop())
        self._policy.changed.connect(self._configure)
        session.evaluation_changed.connect(self._follow_data)
        session.rates_changed.connect(self._configure)
        session.calibration_changed.connect(self._follow_calibration)
        self._follow_calibration()

    def start(self, source: VideoSource) -> None:
        source.ask_permission()
        self.source, pipeline, options = source, self._pipeline, self._session.options
        self._session.retry = lambda: self.start(source)
        self._told.clear()
        self.worker.start(lambda post: self._run(source, pipeline, options, post), self.stop)
        self._show(Moment(Reading("cannot_judge", f"Opening {source.name}\u2026")))
        self.changed.emit()

    def stop(self, why: str = "The camera is off") -> None:
        self.worker.abandon()
        self.capture = None
        self._show(Moment(Reading("cannot_judge", why)))
        self._configure()
        self.changed.emit()

    def set_claim(self, name: str | None) -> None:
        self.claim = name
        self._configure()
        self.changed.emit()

    def set_capture(self, name: str | None, folder: Path | None = None) -> None:
        """Enrol this person from the next few frames or, given a `folder`, save photos of them. None cancels."""
        try:
            self.capture = Capture(name, self._policy.value, folder) if name else None
        except FaceValError as error:
            self._session.failed.emit(error)
        self._configure()
        self.changed.emit()

    def enrol_photo(self, name: str, path: Path) -> None:
        policy, options = self._policy.value, self._session.options

        def work(_: Post) -> Floats:
            if not policy:
                raise FaceValError(f"{WAITING}.")
            if isinstance(face := Verifier(policy, model=options.model, device=options.device).face(path), Failure):
                raise FaceValError(f"{path.name} cannot be enrolled: {face.reason}.")
            return np.array([face["embedding"]])

        self._session.retry = lambda: self.enrol_photo(name, path)
        self.enroller.start(work, lambda vectors: self._enrol(name, vectors))

    def enrol_from_project(self, name: str) -> None:
        """From the photos that count, so none that the gate refuses."""
        evaluation, faces = self._session.evaluation, self._session.project.system.data
        if isinstance(faces, Embeddings) and evaluation.names is not None:
            own = evaluation.names[evaluation.identities == name][:PHOTOS_THAT_COUNT]
            self._enrol(name, faces.vectors[np.isin(faces.names, own)])

    def remove(self, name: str) -> None:
        self.templates = {key: value for key, value in self.templates.items() if key != name}
        self.set_claim(None)

    def _enrol(self, name: str, vectors: Floats) -> None:
        self.templates = self.templates | {name: template(vectors)}
        self.set_claim(self.claim)

    def _follow_data(self) -> None:
        """A template means nothing under another model."""
        self._policy.clear()
        before, self._pipeline = self._pipeline, self._session.evaluation.provenance.pipeline
        if before != self._pipeline:
            self.templates, self.claim = {}, None
            self.enroller.abandon()
            self.stop()
        self._configure()

    def _follow_calibration(self) -> None:
        if self._session.complete and (calibration := self._session.calibration):
            self._policy.want(calibration, lambda: Policy.of(calibration))
        self._configure()

    def _configure(self) -> None:
        """A dragged threshold applies at once to one person. For several, it must first be adjusted."""
        policy, rates = self._policy.value, self._session.rates
        templates = self.templates if self.claim is None else {self.claim: self.templates[self.claim]}
        if policy and rates and (self._policy.worker.busy or not self._session.calibration):
            policy = replace(policy, threshold=rates.cut) if len(templates) < 2 else None
        self._setup = _Setup(policy, templates, self.capture)

    def _run(self, source: VideoSource, pipeline: Pipeline | None, options: ModelOptions, post: Post) -> str:
        eyes, mismatch = eyes_for(pipeline, options)
        setup, judge, times = None, None, deque[float](maxlen=30)
        with closing(Feed(source)) as feed:
            while True:
                Progress.current().check()
                if (news := feed.next(0.1)) is None:
                    continue
                if setup is not self._setup:
                    setup = self._setup
                    judge = Judge(setup.policy, setup.templates) if setup.policy and not mismatch else None
                if isinstance(news, Trouble):
                    if news.final:
                        return news.message
                    eyes.tracker.forget()
                    times.clear()
                    self._tell(
                        post,
                        Moment(judge.interrupted(news.message) if judge else Reading("cannot_judge", news.message)),
                    )
                    continue
                (sight,) = eyes.see([news.pixels])
                reading = judge.read(sight) if judge else Reading("cannot_judge", mismatch or WAITING)
                coaching = self._coach(post, setup.capture, news, sight)
                times.append(now := time.monotonic())
                rate = (len(times) - 1) / (now - times[0]) if len(times) > 1 else 0
                box = None if sight.face is None else sight.face["box"].copy()
                self._tell(post, Moment(reading, news, box, coaching, rate, now - news.taken))

    def _coach(self, post: Post, capture: Capture | None, frame: Frame, sight: Sight) -> str:
        if not capture or capture.done:
            return ""
        advice = capture.offer(frame, sight)
        if capture.done:
            post(lambda: self._finish(capture))
        return f"{advice}  ({len(capture.vectors)} of {capture.wanted})"

    def _finish(self, capture: Capture) -> None:
        if capture is self.capture:
            self.set_capture(None)
            if capture.folder:
                self.captured.emit(capture.folder)
            else:
                self._enrol(capture.name, np.array(capture.vectors))

    def _tell(self, post: Post, moment: Moment) -> None:
        """Only the newest moment waits for the window's thread, so that a busy window builds up no lag either."""

        def deliver() -> None:
            self._told.clear()
            self._show(self._latest)

        self._latest = moment
        if not self._told.is_set():
            self._told.set()
            post(deliver)

    def _show(self, moment: Moment) -> None:
        self.moment = moment
        self.seen.emit()
