"""Reads folders and files into the session."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.errors import FaceValError
from faceval_gui.gui.state.jobs import Post
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import read_groups
from faceval_gui.sources.pairs import read_pairs
from faceval_gui.sources.project import Project, System
from faceval_gui.sources.projectfile import is_project
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.workflows.album import Album
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import evaluated
from faceval_gui.workflows.load import load


class Opener(QObject):
    started = Signal(object)  # another project is on show: the path of its file, or None
    finished = Signal()  # and now all of it is

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.worker = session, session.new_worker()
        self.retry: Callable[[], None] = lambda: None  # what was last asked for
        self.worker.failed.connect(session.failed)

    def open(self, source: str | Path, pairs: Path | None = None) -> None:
        """What is on show stays until the new source gives curves, so a failed opening loses nothing."""
        self.retry = lambda: self.open(source, pairs)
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

            project = load(source, options, on_partial=so_far)
            return replace(project, pairs=pair_list or project.pairs)

        self.worker.start(work, show)

    def restore(self, read: Callable[[], tuple[Project, Path | None]], then: Callable[[], object]) -> None:
        def begin(origin: Path | None) -> None:
            self.started.emit(origin)
            then()

        self.worker.start(lambda _: read(), lambda found: self._session.start(found[0], lambda: begin(found[1])))

    def read_again(self) -> None:
        """The active system's folder, with the model in the settings. Edits and choices stay."""
        if root := self._session.project.system.photos:
            self._read(root, lambda system: self._update(system, None))

    def add_system(self, source: Path, model: Path | None = None) -> None:
        """It is scored when it is first shown or compared."""
        self._read(source, lambda new: self._session.choose(systems=(*self._session.project.systems, new)), model)

    def test_on(self, source: Path) -> None:
        self._read(source, lambda other: self._session.change(lambda project: project.with_system(test=other.data)))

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

    def _read(self, source: Path, use: Callable[[System], object], model: Path | None = None) -> None:
        self.retry = lambda: self._read(source, use)
        options: ModelOptions = replace(self._session.options, model=model or self._session.options.model)
        self.worker.start(lambda _: load(source, options).system, use)

    def _begin(self, source: str | Path) -> None:
        self.started.emit(Path(source) if is_project(source) else None)
        if self._session.complete:
            self.finished.emit()

    def _update(self, system: System, partial: Evaluation | None) -> None:
        session, was_whole = self._session, self._session.complete

        def change(project: Project) -> Project:
            """A threshold means nothing under another model."""
            renewed = project.with_system(data=system.data)
            if system.pipeline == project.system.pipeline:
                return renewed
            markers = tuple(marker for marker in project.system.markers if marker.threshold is None)
            return renewed.with_system(threshold=None, markers=markers, test=None)

        if partial:
            session.show_partial(change, partial)
        else:
            session.change(change, lambda: None if was_whole else self.finished.emit())
