"""Erasing from the window: ask the user, then erase."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import counted, printable
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.state.document import Document
from faceval_gui.gui.state.opener import Opener
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.project import Project
from faceval_gui.workflows import storage
from faceval_gui.workflows.erase import UNTOUCHED, Erased, erase_traces, removal_of, whom
from faceval_gui.workflows.removal import Removal, held, is_comparable, named_scores, people_in


class Erasing(QObject):
    done = Signal(str)  # what went, in words

    def __init__(
        self, session: Session, opener: Opener, document: Document, preferences: Preferences, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._session, self._opener, self._document, self._preferences = session, opener, document, preferences
        self._parent = parent

    @property
    def has_people(self) -> bool:
        if not self._session.complete or self._opener.worker.busy:
            return False
        return bool(held(self._session.project, Embeddings) or named_scores(self._session.project))

    def choose_person(self) -> None:
        people = people_in(self._session.project)
        if person := prompts.choice(
            self._parent, "Erase a person", "Choose or type the name of the person to erase:", people, or_new=True
        ):
            self.person(person)

    def person(self, person: str) -> None:
        def plan() -> None:
            project = self._session.project
            self._opener.worker.start(lambda _: _removal(project, person), lambda found: self._ask(person, found))

        self._session.when_settled(plan)

    def everything(self) -> None:
        reason = (
            "This erases the cache, all recovery copies, the settings with the list of recent projects, and "
            f"downloaded weights. It cannot be undone.\n\n{storage.KEPT}"
        )
        reason += " What is open stays open, with no recovery copy." * self._session.is_open
        if prompts.confirmed(self._parent, "Erase everything?", reason, "Erase everything"):
            self._opener.worker.cancel()  # or it would go on filling the cache
            self._preferences.clear()
            self._document.erase_everything(self._erase_everything, self.done.emit)

    def _erase_everything(self) -> str:
        self._opener.worker.join()
        return f"Erased {counted(sum(len(kind.files) for kind in storage.erase_everything()), 'file')}."

    def _ask(self, person: str, removal: Removal) -> None:
        path = self._document.path
        if prompts.confirmed(self._parent, "Erase this person?", printable(_reason(person, removal, path)), "Erase"):
            erased: list[Erased] = []

            def work() -> tuple[Project, Path | None]:
                """The project comes last. Only it says which faces are theirs, so a failure here can be retried."""
                erased.append(erase_traces(removal))
                return removal.project, path

            self._opener.restore(work, lambda: self._document.supersede(lambda: self.done.emit(str(erased[0]))))


def _removal(project: Project, person: str) -> Removal:
    if not is_comparable((removal := removal_of(project, person)).project):
        raise FaceValError(f"Without {person} there would be no pairs to show. Use: faceval erase SOURCE --person NAME")
    return removal


def _reason(person: str, removal: Removal, path: Path | None) -> str:
    who = whom(person, removal.names, len(removal.photos), removal.scores)
    words = f"This erases {who} from the project, the cache and recovery copies"
    words += f", and then saves {path.name}." if path else "."
    words += " The gate was fitted on them, and goes too." * bool(removal.gates)
    return f"{words} It cannot be undone.\n\n{UNTOUCHED}"
