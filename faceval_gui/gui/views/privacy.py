"""The dialog that shows what is stored, and offers to erase it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from faceval_gui.core.words import counted, printable
from faceval_gui.gui.bench import Bench
from faceval_gui.gui.parts.widgets import button, column, heading, label, muted, row
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.scores import Scores
from faceval_gui.workflows.removal import amount, held, people_in
from faceval_gui.workflows.storage import Stored, stored

LEAD = "Nothing leaves this machine, and only you can read what is kept."


class PrivacyDialog(QDialog):
    def __init__(self, bench: Bench, parent: QWidget) -> None:
        super().__init__(parent)
        self._bench, self._worker = bench, bench.inspector
        self.setWindowTitle("Stored data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(10)
        self._grid.setColumnStretch(1, 1)
        self.project, self.recent, self.result_words = label(), muted(), label(bold=True)
        self.erase_person = button("Erase a person\u2026", bench.erasing.choose_person)
        self.erase_everything = button("Erase everything\u2026", bench.erasing.everything)
        column(
            self,
            label(LEAD, scale=1.15, bold=True),
            column(None, heading("Kept by FaceVal"), self._grid),
            column(None, heading("Your projects"), self.project, self.recent),
            None,
            self.result_words,
            row(None, self.erase_person, self.erase_everything, None, button("Close", self.close)),
            spacing=14,
            margin=14,
        )
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 100))
        self.resize(self.minimumWidth(), 0)
        bench.erasing.done.connect(self._say)
        bench.session.failed.connect(self._say)
        bench.opener.worker.busy_changed.connect(self._show_projects)
        self.finished.connect(self._worker.abandon)
        self._say("")

    def _say(self, words: object) -> None:
        self.result_words.setText(printable(str(words)))
        self._show_projects()
        if isinstance(words, str):
            self._worker.start(lambda _: stored(), self._show_stored)

    def _show_stored(self, kinds: list[Stored]) -> None:
        while item := self._grid.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for place, kind in enumerate(kinds):
            where = muted(printable(str(kind.folder)), scale=0.9)
            where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            holds = f"{kind.holds}." + " This is biometric data." * (kind.biometric and bool(kind.files))
            column(middle := QWidget(), label(holds), where, spacing=0)
            cells = label(kind.name, bold=True, wrap=False), middle, label(kind.amount, wrap=False)
            for across, cell in enumerate(cells):
                side = Qt.AlignmentFlag.AlignRight if cell is cells[-1] else Qt.AlignmentFlag(0)
                self._grid.addWidget(cell, place, across, Qt.AlignmentFlag.AlignTop | side)
                cell.show()
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _show_projects(self) -> None:
        session, path, recent = self._bench.session, self._bench.document.path, self._bench.preferences.recent
        words = "None is open."
        if session.is_open:
            people, faces = len(people_in(session.project)), sum(map(len, held(session.project, Embeddings)))
            scores = sum(len(each.genuine) + len(each.impostor) for each in held(session.project, Scores))
            holds = "only scores, with no names"
            if people:
                holds = f"{amount(faces, scores, 'embedding')} of {counted(people, 'person', 'people')}"
            words = f"The open project holds {holds}. " + (f"Its file is {path}" if path else "It has no file yet.")
        self.project.setText(printable(words))
        others = [str(each) for each in recent if not (path and each == path.absolute())]
        self.recent.setText(
            printable(
                "\n".join(
                    ["Erasing a person does not reach your other projects. Open each one and erase there too:", *others]
                )
            )
        )
        self.recent.setVisible(bool(others))
        self.erase_person.setEnabled(self._bench.erasing.has_people)
