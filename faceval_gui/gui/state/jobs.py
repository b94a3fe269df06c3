"""Work that runs off the window's thread."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.faults import Unexpected
from faceval_gui.core.progress import Progress

T = TypeVar("T")

Post = Callable[[Callable[[], object]], None]
"""Given to a job, to have something called on the window's thread while that job is still the current one."""


class Worker(QObject):
    """Runs one job at a time: a new one cancels the old, whose results are dropped.

    A worker that `finishes` writes files, so there an old job runs to its end first.

    The current job ends exactly once, on the window's thread: as `done`, `failed` or `cancelled`.
    """

    progressed = Signal(object)  # an Update
    failed = Signal(object)  # a FaceValError
    cancelled = Signal()
    busy_changed = Signal()
    _posted = Signal(object, object)

    def __init__(self, parent: QObject, finishes: bool = False) -> None:
        super().__init__(parent)
        self._finishes, self._stopped = finishes, False
        self._current: Progress | None = None
        self._thread: threading.Thread | None = None
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(self, work: Callable[[Post], T], done: Callable[[T], object]) -> None:
        if self._stopped:
            return
        if not self._finishes:
            self.cancel()
        previous = self._thread

        def post(call: Callable[[], object]) -> None:
            self._posted.emit(progress, call)

        def end(call: Callable[..., object], *arguments: Any) -> None:
            post(lambda: self._end(call, *arguments))

        def run() -> None:
            if previous:
                previous.join()
            try:
                with progress.active():
                    progress.check()
                    result = work(post)
            except Cancelled:
                end(self.cancelled.emit)
            except FaceValError as error:
                end(self.failed.emit, error)
            except Exception as error:
                (fault := Unexpected(error)).log()
                end(self.failed.emit, fault)
            else:
                end(done, result)

        self._current = progress = Progress(lambda update: post(lambda: self.progressed.emit(update)))
        self._thread = threading.Thread(target=run, name="faceval-job")
        self._thread.start()
        self.busy_changed.emit()

    def cancel(self) -> None:
        if self._current:
            self._current.cancel()

    def abandon(self) -> None:
        """Cancel, and hear no more from the job."""
        self.cancel()
        self._current = None
        self.busy_changed.emit()

    def stop(self) -> None:
        """For good: a signal or timer that is already on its way starts no further job."""
        if not self._finishes:
            self.cancel()
        self._stopped, self._current = True, None

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def _deliver(self, job: Progress, call: Callable[[], object]) -> None:
        if job is self._current:
            call()

    def _end(self, call: Callable[..., object], *arguments: Any) -> None:
        self._current = None
        try:
            call(*arguments)
        finally:
            self.busy_changed.emit()
