"""What the menus and buttons do: ask the user, then call the session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from faceval_gui.core.errors import Ambiguous, FaceValError
from faceval_gui.gui.parts import prompts
from faceval_gui.gui.state.document import Document
from faceval_gui.gui.state.opener import Opener
from faceval_gui.gui.state.preferences import Preferences
from faceval_gui.gui.state.session import Session
from faceval_gui.gui.views.preview import PreviewDialog
from faceval_gui.gui.views.settings import SettingsDialog
from faceval_gui.sources import lfw
from faceval_gui.sources.groups import attributes
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.projectfile import SUFFIX
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.load import SAMPLE
from faceval_gui.workflows.preview import Preview, preview


class Commands:
    def __init__(
        self, session: Session, opener: Opener, document: Document, preferences: Preferences, parent: QWidget
    ) -> None:
        self._session, self._opener, self._document, self._preferences = session, opener, document, preferences
        self._parent, self._looker = parent, session.new_worker()
        self._looker.failed.connect(session.failed)
        opener.unsettled.connect(self.open)

    def when_safe(self, then: Callable[[], object]) -> None:
        """Once unsaved work has been saved or given up, and never if the user thinks better of it."""
        answer = prompts.save_first(self._parent, self._document.name) if self._document.unsaved else False
        if answer:
            self.save(then)
        elif answer is not None:
            then()

    def open(self, source: str | Path | Input | None) -> None:
        if source:
            self._settle(source, lambda given: self.when_safe(lambda: self._opener.open(given)))

    def _settle(self, source: str | Path | Input, then: Callable[[Input], object]) -> None:
        """Show the start of a file that can be read in several ways, and let the user say which."""
        given = source if isinstance(source, Input) else Input(source)

        def look(_: object) -> Preview | Ambiguous | None:
            try:
                return preview(given)
            except Ambiguous as error:
                return error

        def ask(found: Preview | Ambiguous | None) -> None:
            if isinstance(found, Ambiguous):
                if sheet := prompts.choice(self._parent, "Open", "Which sheet holds the data?", found.choices):
                    self._settle(replace(given, sheet=sheet), then)
            elif not found:
                then(given)
            else:
                if (dialog := PreviewDialog(found, self._parent)).exec():
                    then(dialog.given)
                dialog.deleteLater()

        if Path(given.path).is_file():
            self._looker.start(look, ask)
        else:
            then(given)

    def download_lfw(self) -> None:
        if prompts.confirmed(self._parent, "Download LFW?", lfw.ABOUT, "Download") and (
            folder := prompts.folder(self._parent, "Where to make the folder 'lfw'")
        ):
            self._opener.worker.start(lambda _: lfw.download_lfw(folder), self.open)

    def open_folder(self) -> None:
        self.open(prompts.photo_folder(self._parent))

    def open_file(self) -> None:
        self.open(prompts.data_file(self._parent))

    def open_sample(self) -> None:
        self.open(SAMPLE)

    def recover(self) -> None:
        self.when_safe(self._document.recover)

    def discard_recovery(self) -> None:
        if prompts.confirmed(self._parent, "Discard the unsaved work?", "It cannot be brought back.", "Discard"):
            self._document.discard_orphan()

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self._document.path:
            self._document.save(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        if path := prompts.file_to_save(self._parent, "Save the project", Path(self._document.name).stem + SUFFIX):
            self._document.save(path, then)

    def add_file(self) -> None:
        if path := prompts.data_file(self._parent):
            self._settle(path, self._opener.add_system)

    def add_weights(self) -> None:
        if not (root := self._session.project.system.origin):
            self._session.failed.emit(FaceValError("Other weights need photos to run on. Open a folder first."))
        elif weights := prompts.weights(self._parent):
            self._opener.add_system(root, weights)

    def remove_system(self) -> None:
        project = self._session.project
        reason = f"Its scores and markers leave the project. The files of {project.system.name} are not touched."
        if len(project.systems) > 1 and prompts.confirmed(self._parent, "Remove this system?", reason, "Remove"):
            self._session.change(
                lambda now: replace(now, systems=now.systems[: now.active] + now.systems[now.active + 1 :], active=0)
            )

    def test_on_folder(self) -> None:
        if path := prompts.photo_folder(self._parent):
            self._opener.test_on(path)

    def test_on_file(self) -> None:
        if path := prompts.data_file(self._parent):
            self._settle(path, self._opener.test_on)

    def locate_photos(self) -> None:
        if path := prompts.photo_folder(self._parent):
            self._opener.locate_photos(path)

    def use_pair_list(self) -> None:
        if path := prompts.file_to_open(self._parent, "Pair list", "Lists (*.txt *.csv *.tsv *.xlsx)"):
            self._opener.use_pairs(path)

    def use_groups(self) -> None:
        if not (path := prompts.file_to_open(self._parent, "A table of groups", "Tables (*.csv *.tsv *.txt *.xlsx)")):
            return

        def ask(columns: list[str]) -> None:
            if len(columns) < 2:
                self._opener.use_groups(path, None)
            elif column := prompts.choice(self._parent, "Group by", "Which column holds the groups?", columns):
                self._opener.use_groups(path, column)

        self._opener.worker.start(lambda _: attributes(path), ask)

    def choose_weights(self) -> None:
        """The cure for weights that could not be had."""
        if path := prompts.weights(self._parent):
            self._use(replace(self._session.options, model=path))
            self._session.retry()

    def settings(self) -> None:
        dialog = SettingsDialog(self._session.options, self._parent)
        if dialog.exec():
            self._use(dialog.options)
        dialog.deleteLater()

    def _use(self, options: ModelOptions) -> None:
        """Only what the user changed is remembered, and not what the command line set for this run."""
        for key, value in vars(options).items():
            if str(value) != str(getattr(self._session.options, key)):
                self._preferences.set(key, str(value) if key == "model" else value)
        self._session.options = options
