"""What the menus and buttons do: ask the user, then call the session."""

from PySide6.QtWidgets import QWidget

from faceval_gui.gui import prompts
from faceval_gui.gui.session import Session
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.report import export_report
from faceval_gui.outputs.text import SAMPLE_NOTE
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows.evaluate import SAMPLE


class Commands:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def open_folder(self) -> None:
        if path := prompts.folder(self._parent, "Open a folder with one subfolder per person"):
            self._session.open(path)

    def open_file(self) -> None:
        if path := prompts.data_file(self._parent):
            self._session.open(path)

    def open_sample(self) -> None:
        self._session.open(SAMPLE)

    def use_pair_list(self) -> None:
        if path := prompts.file_to_open(self._parent, "Pair list", "Text (*.txt)"):
            self._session.reopen_with(pairs=path)

    def use_all_pairs(self) -> None:
        self._session.reopen_with(pairs=None)

    def choose_weights(self) -> None:
        if path := prompts.weights(self._parent):
            self._session.use_model(path)

    def export_policy(self) -> None:
        if not (calibration := self._session.calibration):
            return
        doubts = [calibration.sentence] if calibration.verdict != Verdict.MET else []
        doubts += [SAMPLE_NOTE] if calibration.evaluation.provenance.is_sample else []
        if doubts and not prompts.confirmed(
            self._parent, "Export this threshold?", "\n\n".join(doubts), "Export anyway"
        ):
            return
        if path := prompts.file_to_save(self._parent, "Export the threshold", "policy.json"):
            self._session.export(export_policy, path)

    def export_report(self) -> None:
        if path := prompts.file_to_save(self._parent, "Export the report", "report.pdf"):
            self._session.export(export_report, path)
