"""What the export entries do: ask the user, then have the session write."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.state.session import Session
from faceval_gui.gui.views.report import ReportDialog
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.systems import SYSTEMS, system_setting
from faceval_gui.outputs.tables import export_curve, export_errors
from faceval_gui.outputs.text import SAMPLE_NOTE
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows.report import export_report

FORMS = {
    "Settings as &YAML": "threshold.yaml",
    "Settings as &TOML": "threshold.toml",
    "Settings as .&env": "threshold.env",
    "A &snippet for facenet-pytorch": "verify_faces.py",
}


class Exports:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def policy(self, name: str = "policy.json", system: str | None = None) -> None:
        if not (calibration := self._session.calibration):
            return
        doubts = [calibration.sentence] if calibration.verdict != Verdict.MET else []
        doubts += [SAMPLE_NOTE] if calibration.evaluation.provenance.is_sample else []
        doubts += [] if calibration.fmr_holds else ["The file will record that you acknowledged this."]
        if not doubts or prompts.confirmed(
            self._parent, "Export this threshold?", "\n\n".join(doubts), "Export anyway"
        ):
            self._write("Export the threshold", name, partial(export_policy, acknowledge=bool(doubts), system=system))

    def setting(self) -> None:
        question, names = (
            "Which system gave these scores or embeddings?",
            {title: name for name, title in SYSTEMS.items()},
        )
        title, calibration = (
            prompts.choice(self._parent, "Its own setting", question, list(names)),
            self._session.calibration,
        )
        if title and calibration:
            try:
                system_setting(calibration, names[title])
            except FaceValError as error:
                self._session.failed.emit(error)
            else:
                self.policy(f"{names[title]}.yaml", names[title])

    def report(self) -> None:
        session = self._session
        dialog = ReportDialog(session.project.report, bool(session.project.system.photos), self._parent)
        try:
            if dialog.exec():
                session.choose(report=dialog.options)
                write = partial(export_report, project=session.project, faces=dialog.faces.isChecked())
                self._write("Export the report", "report.pdf", write)
        except FaceValError as error:
            session.failed.emit(error)
        dialog.deleteLater()

    def curve(self) -> None:
        self._write("Export the curve", "curve.csv", export_curve)

    def errors(self) -> None:
        self._write("Export the errors, with names", "errors.csv", export_errors)

    def _write(self, title: str, name: str, write: Callable[[Calibration, Path], None]) -> None:
        if path := prompts.file_to_save(self._parent, title, name):
            self._session.export(write, path)
