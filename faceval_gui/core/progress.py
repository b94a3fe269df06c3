"""The one way in which long steps report progress and are stopped."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from faceval_gui.core.errors import Cancelled

RATE_WINDOW_SECONDS = 5.0

_active: ContextVar["Progress | None"] = ContextVar("progress", default=None)


@dataclass(frozen=True)
class Update:
    """How far a step has come. `total` is 0 while it is unknown, and `rate` is in units per second."""

    step: str
    done: int = 0
    total: int = 0
    unit: str = ""
    rate: float | None = None

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.rate and self.total else None

    @property
    def detail(self) -> str:
        """For example "640 of 6,165 photos, 110 per second, 0:50 left"."""
        if not self.total:
            return ""
        if not self.unit:
            return f"{self.done / self.total:.0%}"
        text = f"{self.done:,} of {self.total:,} {self.unit}"
        if self.rate and self.seconds_left is not None:
            minutes, seconds = divmod(round(self.seconds_left), 60)
            text += f", {self.rate:,.{0 if self.rate >= 10 else 1}f} per second, {minutes}:{seconds:02} left"
        return text


class Progress:
    """Passed to a long step. `on_update` is called from whichever thread does the work; any thread may cancel."""

    def __init__(self, on_update: Callable[[Update], None] | None = None) -> None:
        self._on_update = on_update
        self._cancelled = threading.Event()
        self._step = ""
        self._recent: deque[tuple[float, int]] = deque()

    @contextmanager
    def active(self) -> Iterator[None]:
        """Within this, steps on this thread that take no `progress` argument report here."""
        token = _active.set(self)
        try:
            yield
        finally:
            _active.reset(token)

    @staticmethod
    def current() -> "Progress":
        return _active.get() or Progress()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if the user has asked to stop."""
        if self._cancelled.is_set():
            raise Cancelled

    def silent(self) -> "Progress":
        """For a side job: it is cancelled with this one and reports nothing."""
        side = Progress()
        side._cancelled = self._cancelled
        return side

    def report(self, step: str, done: int = 0, total: int = 0, unit: str = "") -> None:
        self.check()
        if self._on_update:
            self._on_update(Update(step, done, total, unit, self._rate(step, done)))

    def _rate(self, step: str, done: int) -> float | None:
        """Over the last few seconds only, so that a run of cached photos does not skew the time left."""
        now = time.monotonic()
        if step != self._step:
            self._step = step
            self._recent.clear()
        self._recent.append((now, done))
        while len(self._recent) > 2 and now - self._recent[1][0] > RATE_WINDOW_SECONDS:
            self._recent.popleft()
        then, before = self._recent[0]
        return (done - before) / (now - then) if now - then > 0.5 and done > before else None
