"""The project's file, whether there is unsaved work, and keeping that safe from a crash."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from faceval_gui.gui.state.opener import Opener
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.state.recovery import Recovery
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import save_project

RECOVERY_MS = 1000


class Document(QObject):
    changed = Signal()

    def __init__(self, session: Session, opener: Opener, preferences: Preferences) -> None:
        super().__init__(session)
        self._session, self._opener, self._preferences = session, opener, preferences
        self.path: Path | None = None
        self.orphan = Recovery.orphan()  # on offer to the user
        self._safe: Project | None = None  # as it was opened or last saved
        self._recovery, self._may_keep = Recovery(), True
        self.saver, self.keeper = session.new_worker(finishes=True), session.new_worker()
        self._timer = QTimer(self, singleShot=True, interval=RECOVERY_MS)
        self._timer.timeout.connect(self.keep)
        for worker in (self.saver, self.keeper):
            worker.failed.connect(session.failed)
        self.saver.busy_changed.connect(self.changed)
        session.project_changed.connect(self._touched)
        opener.started.connect(self._started)
        opener.finished.connect(self._finished)

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self._session.project.system.name

    @property
    def unsaved(self) -> bool:
        """Trying out the sample is not work."""
        session = self._session
        if not (session.is_open and session.complete) or (session.settled and session.project == self._safe):
            return False
        return bool(self.path or len(session.project.systems) > 1 or not session.evaluation.provenance.is_sample)

    def save(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        self._session.when_settled(lambda: self._save(self._session.project, path, then))

    def supersede(self, then: Callable[[], object]) -> None:
        """Somebody has left the project for good, so its file and its recovery copy must not stay as they are."""
        recovery, self._safe = self._recovery, None

        def work(_: object) -> None:
            self.keeper.join()
            recovery.erase()

        self.saver.start(work, lambda _: then())
        if self.path:
            self.save(self.path, then)

    def erase_everything(self, erase: Callable[[], str], then: Callable[[str], object]) -> None:
        """No further recovery copy is kept of the project that is open."""
        recovery, self._may_keep = self._recovery, False
        if self.orphan:
            self.orphan.release()
        self.orphan = None

        def work(_: object) -> str:
            self.keeper.join()
            recovery.release()
            return erase()

        self.saver.start(work, then)

    def _save(self, project: Project, path: Path, then: Callable[[], object]) -> None:
        def saved(_: None) -> None:
            self.path, self._safe = path, project
            self._preferences.remember(path)
            self._session.exported.emit(path)
            self._touched()
            then()

        self.saver.start(lambda _: save_project(project, path), saved)

    def recover(self) -> None:
        """The copy stays on disk, as this window's own, until the work is saved or given up."""
        if not (orphan := self.orphan):
            return

        def adopt() -> None:
            superseded, self._recovery = self._recovery, orphan
            self._safe = self.orphan = None
            self.keeper.start(lambda _: superseded.erase(), lambda _: None)
            self._touched()

        self._opener.restore(orphan.read, adopt)

    def discard_orphan(self) -> None:
        if self.orphan:
            self.orphan.erase()
        self.orphan = Recovery.orphan()
        self.changed.emit()

    def close(self) -> None:
        """After the session has closed, and the user has saved the work or given it up."""
        self._timer.stop()
        self._recovery.erase()
        if self.orphan:
            self.orphan.release()

    def _started(self, path: Path | None) -> None:
        self.path, self._may_keep = path, True
        if path:
            self._preferences.remember(path)
        self._touched()

    def _finished(self) -> None:
        """Choices made while the photos were read are work, and so are embeddings that are in no cache and no file."""
        system = self._session.project.system
        at_risk = system.markers or system.threshold is not None or (system.photos and not self._session.options.cache)
        self._safe = None if at_risk and not self.path else self._session.project
        self._touched()

    def _touched(self) -> None:
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()

    def keep(self) -> None:
        """Bring the recovery copy up to date, once the saver has finished: it may be erasing."""
        if self.saver.busy:
            self._timer.start()
            return
        recovery, project, path = self._recovery, self._session.project, self.path
        wanted = self._may_keep and self.unsaved and self._session.options.cache
        self.keeper.start(lambda _: recovery.write(project, path) if wanted else recovery.erase(), lambda _: None)
