"""A value that a view needs, worked out in the background whenever what it depends on changes."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from faceval_gui.core.errors import FaceValError
from faceval_gui.gui.state.session import Session

T = TypeVar("T")


class Derived(QObject, Generic[T]):
    """`value` is the latest result. It may be for an earlier key while `worker` is busy."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = session.new_worker()
        self.value: T | None = None
        self.error: FaceValError | None = None
        self._key: object = None
        self.worker.failed.connect(self._failed)

    def want(self, key: object, work: Callable[[], T]) -> bool:
        """True if that started a job. `work` must not touch any widget."""
        if key == self._key:
            return False
        self._key, self.error = key, None
        self.worker.start(lambda _: work(), self._set)
        return True

    def clear(self) -> None:
        self.worker.abandon()
        self._key = self.value = self.error = None

    def _set(self, value: T) -> None:
        self.value = value
        self.changed.emit()

    def _failed(self, error: FaceValError) -> None:
        self.value, self.error = None, error
        self.changed.emit()
