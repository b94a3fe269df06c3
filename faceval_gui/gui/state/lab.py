"""The rejection study on show, and the gate that is being looked at, which may or may not be the one in use."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceval_gui.gui.state.jobs import Post
from faceval_gui.gui.state.session import Session
from faceval_gui.sources.project import Project
from faceval_gui.stats.rejection.gate import DEFAULT_SCORER, IMPORTED, Gate
from faceval_gui.stats.rejection.study import Study
from faceval_gui.workflows.rejection import Request, outline, study


class Lab(QObject):
    changed = Signal()  # the study, or which of its scorers is looked at
    moved = Signal()  # just the gate's limit
    trained = Signal(str)  # a scorer, whose history has grown

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.worker, self._outliner = session, session.new_worker(), session.new_worker()
        self.study: Study | None = None
        self.gate: Gate | None = None
        self.ood: Path | None = None
        self.history: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._basis: tuple[object, ...] = (None,)
        self._dragged = False
        for worker in (self.worker, self._outliner):
            worker.failed.connect(session.failed)
        session.evaluation_changed.connect(self._follow)

    @property
    def in_use(self) -> bool:
        used = self._session.project.system.gate
        return bool(used and self.gate and used.own is self.gate.own)

    def fit(
        self, methods: Sequence[str] = (), use: bool = False, ratings: Path | None = None, scores: Path | None = None
    ) -> None:
        """Without `methods`, all that the data allows. With `use`, the first then becomes the project's gate."""
        project, options, ood = self._session.project, self._session.options, self.ood
        self._session.retry = lambda: self.fit(methods, use, ratings, scores)
        for name in methods or list(self.history):
            self.history.pop(name, None)

        def work(post: Post) -> Study:
            def on_epoch(method: str, fold: int, loss: float, held_back: float) -> None:
                if not fold:  # whose model is the one that the gate keeps
                    post(lambda: self._add_epoch(method, loss, held_back))

            return study(project, Request(methods, ood, ratings, scores, probe=True, on_epoch=on_epoch), options)

        def done(found: Study) -> None:
            earlier = self.study.trials if self.study else {}
            if self.study and not _same_non_faces(self.study, found):
                earlier = {name: replace(trial, non_faces=None) for name, trial in earlier.items()}
            non_faces = found.non_faces or (self.study.non_faces if self.study else None)
            self.study = replace(found, trials=earlier | found.trials, non_faces=non_faces)
            self.look_at(methods[0] if methods else found.default)
            if _basis(self._session.project) != _basis(project):
                self._outline()
            if use:
                self.use(True)

        self.worker.start(work, done)

    def test_on(self, ood: Path) -> None:
        self.ood = ood
        refittable = [name for name in self.study.trials if name not in ("rating", IMPORTED)] if self.study else []
        self.fit(refittable or [DEFAULT_SCORER])

    def look_at(self, method: str) -> None:
        """The gate in use keeps its limit, as long as fitting again gave the same scores."""
        assert self.study
        used, self.gate = self._session.project.system.gate, self.study.gate(method)
        if used and used.method == method and used.own.tobytes() == self.gate.own.tobytes():
            self.gate = used
        self.changed.emit()

    def use(self, wanted: bool) -> None:
        gate = self.gate if wanted else None
        self._session.change(lambda project: project.with_system(gate=gate))

    def drag_to(self, limit: float) -> None:
        if self.gate:
            self.gate, self._dragged = replace(self.gate, limit=limit), True
            self.moved.emit()

    def release(self) -> None:
        if self._dragged:
            self._dragged = False
            self.changed.emit()
            if self.in_use:
                self.use(True)

    def _add_epoch(self, method: str, loss: float, held_back: float) -> None:
        self.history[method].append((loss, held_back))
        self.trained.emit(method)

    def _follow(self) -> None:
        """Scores belong to the source's rows, so they outlast edits, but not other data."""
        project, before = self._session.project, self._basis
        self._basis = _basis(project)
        if self._basis[0] is not before[0]:
            self.worker.abandon()
            self._outliner.abandon()
            self.study = self.gate = None
            self.history.clear()
            self.changed.emit()
        if self._basis != before and (self.study or project.system.gate):
            self._outline()

    def _outline(self) -> None:
        project = self._session.project

        def done(found: Study) -> None:
            self.study = replace(self.study, evaluation=found.evaluation, rows=found.rows) if self.study else found
            self.gate = self.gate or project.system.gate
            self.changed.emit()

        self._outliner.start(lambda _: outline(project), done)


def _basis(project: Project) -> tuple[object, ...]:
    return project.system.data, project.edits, project.keep_duplicates


def _same_non_faces(old: Study, new: Study) -> bool:
    if not (old.non_faces and new.non_faces):
        return True
    return old.non_faces.faces["features"].tobytes() == new.non_faces.faces["features"].tobytes()
