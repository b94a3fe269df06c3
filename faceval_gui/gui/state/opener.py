"""Reads folders and files into the session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.edits import joined
from faceval_gui.core.errors import Ambiguous, Cancelled, FaceValError
from faceval_gui.gui.state.jobs import Post
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import read_groups
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.pairs import read_pairs
from faceval_gui.sources.project import Project, System, same_faces
from faceval_gui.sources.projectfile import is_project
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.workflows.album import Album
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import as_edited, evaluated
from faceval_gui.workflows.load import load


class Opener(QObject):
    started = Signal(object)  # another project is on show: the path of its file, or None
    unsettled = Signal(object)  # a source that cannot be read without the user's choices
    finished = Signal()  # and now all of it is

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.worker = session, session.new_worker()
        self.replacing = False  # another project is on its way, so work on this one would be lost
        self.worker.failed.connect(session.failed)
        for worker in (self.worker, session.scorer):
            worker.busy_changed.connect(self._check_replacing)

    def open(self, source: str | Path | Input, pairs: Path | None = None) -> None:
        """What is on show stays until the new source gives curves, so a failed opening loses nothing."""
        self._session.retry = lambda: self.open(source, pairs)
        session, options, shown = self._session, self._session.options, False

        def show(project: Project, partial: Evaluation | None = None) -> None:
            nonlocal shown
            if shown:
                self._update(project.system, partial)
            else:
                session.start(project, lambda: self._begin(source), partial)
            shown = True

        def work(post: Post) -> Project:
            pair_list = read_pairs(pairs) if pairs else None

            def so_far(system: System) -> None:
                evaluation = evaluated(project := Project((system,), pairs=pair_list), partial=True).prepare()
                post(lambda: show(project, evaluation))

            try:
                project = load(source, options, pair_list if pair_list and pair_list.by_path else None, so_far)
            except Ambiguous:
                if isinstance(source, Input) or not Path(source).is_file():
                    raise
                post(lambda: self.unsettled.emit(source))
                raise Cancelled from None
            return replace(project, pairs=pair_list or project.pairs)

        self.replacing = True
        self.worker.start(work, show)

    def restore(self, read: Callable[[], tuple[Project, Path | None]], then: Callable[[], object]) -> None:
        def begin(origin: Path | None) -> None:
            self.replacing = False
            self.started.emit(origin)
            then()

        self.replacing = True
        self.worker.start(lambda _: read(), lambda found: self._session.start(found[0], lambda: begin(found[1])))

    def read_again(self) -> None:
        """The active system's folder. Edits and choices stay, and another model in the settings adds a system."""
        if source := self._session.project.system.origin:
            self._read(source, lambda read: self._update(read.system, None))

    def add_system(self, source: Path | Input, model: str | None = None) -> None:
        self._read(source, self._add, model)

    def test_on(self, source: Path | Input) -> None:
        options = self._session.options
        self._session.retry = lambda: self.test_on(source)
        self.worker.start(
            lambda _: as_edited(load(source, options)),
            lambda data: self._session.change(lambda project: project.with_system(test=data)),
        )

    def use_pairs(self, path: Path) -> None:
        self.worker.start(lambda _: read_pairs(path), lambda pairs: self._session.change_data(pairs=pairs))

    def use_groups(self, path: Path, column: str | None) -> None:
        self.worker.start(lambda _: read_groups(path, column), lambda table: self._session.change_data(groups=table))

    def locate_photos(self, root: Path) -> None:
        faces = self._session.project.system.data
        try:
            if isinstance(faces, Embeddings):
                Album(faces, root).check()
                self._session.choose_for_system(photos=root)
        except FaceValError as error:
            self._session.failed.emit(error)

    def _read(self, source: Path | Input, use: Callable[[Project], object], model: str | None = None) -> None:
        self._session.retry = lambda: self._read(source, use)
        options: ModelOptions = replace(self._session.options, model=model or self._session.options.model)
        self.worker.start(lambda _: load(source, options), use)

    def _check_replacing(self) -> None:
        self.replacing &= self.worker.busy or self._session.scorer.busy

    def _begin(self, source: str | Path | Input) -> None:
        self.replacing = False
        self.started.emit(Path(source.path if isinstance(source, Input) else source) if is_project(source) else None)
        if self._session.complete:
            self.finished.emit()

    def _update(self, system: System, partial: Evaluation | None) -> None:
        session, old, was_whole = self._session, self._session.project.system, self._session.complete
        if was_whole and system.pipeline != old.pipeline:  # thresholds do not carry from one model to another
            self._add(Project((system,)))
            return

        def change(project: Project) -> Project:
            renewed = project.with_system(data=system.data, gate=None)
            return renewed if system.pipeline == old.pipeline else renewed.with_system(threshold=None, markers=())

        def done() -> None:
            if old.gate:
                session.failed.emit(
                    FaceValError("The photos have changed, so the gate is off. Fit it again, under Gate.")
                )
            if not was_whole:
                self.finished.emit()

        if partial:
            session.show_partial(change, partial)
        elif not (was_whole and same_faces(system.data, old.data)):
            session.change(change, done)

    def _add(self, other: Project) -> None:
        """It is scored when it is first shown or compared. A project brings its edits along."""
        added = other.systems if other.target is None else (other.system,)
        if edits := other.edits:
            self._session.change(
                lambda now: replace(now, systems=(*now.systems, *added), edits=joined(now.edits, edits))
            )
        else:
            self._session.choose(systems=(*self._session.project.systems, *added))
