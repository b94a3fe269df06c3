"""What the views are given to work with."""

from PySide6.QtWidgets import QWidget

from faceval_gui.gui.commands import Commands
from faceval_gui.gui.erasing import Erasing
from faceval_gui.gui.exports import Exports
from faceval_gui.gui.state.derived import Derived
from faceval_gui.gui.state.document import Document
from faceval_gui.gui.state.lab import Lab
from faceval_gui.gui.state.opener import Opener
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.state.session import Session
from faceval_gui.gui.state.thumbnails import Thumbnails
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.health import Finding, findings


class Bench:
    def __init__(self, options: ModelOptions, window: QWidget) -> None:
        self.preferences = preferences = Preferences(window)
        self.session = session = Session(preferences.options(options), window)
        self.opener = Opener(session)
        self.document = Document(session, self.opener, preferences)
        self.commands = Commands(session, self.opener, self.document, preferences, window)
        self.erasing = Erasing(session, self.opener, self.document, preferences, window)
        self.exports = Exports(session, window)
        self.thumbnails = Thumbnails(session, preferences)
        self.lab = Lab(session)
        self.viewer = session.new_worker()  # reads whole photos
        self.inspector = session.new_worker()  # looks at what is stored
        for worker in (self.viewer, self.inspector):
            worker.failed.connect(session.failed)
        self.findings: Derived[list[Finding]] = Derived(session, window)
        session.evaluation_changed.connect(self.findings.clear)
        session.calibration_changed.connect(self._check_health)

    @property
    def idle(self) -> bool:
        """All the data is read, and nothing further is being read."""
        return self.session.complete and not self.opener.worker.busy

    def close(self) -> None:
        self.session.close()
        self.document.close()
        self.preferences.flush()

    def _check_health(self) -> None:
        """After the verdict, which is wanted first."""
        session = self.session
        if session.complete and session.calibration:
            project = session.project
            self.findings.want(session.evaluation, lambda: findings(project))
