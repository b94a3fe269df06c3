"""A source read on its own thread, keeping only the newest frame, so that slow work never builds up lag."""

import threading
import time
from dataclasses import dataclass

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources import video
from faceval_gui.sources.video import Pixels, VideoSource

STALL_SECONDS = 1.5
RETRY_SECONDS = 1.0


@dataclass(frozen=True)
class Frame:
    pixels: Pixels
    taken: float  # by `time.monotonic`


@dataclass(frozen=True)
class Trouble:
    """Unless it is `final`, the feed keeps trying."""

    message: str
    final: bool = False


class Feed:
    """A file plays at its own pace, like a camera. Anything else is reopened whenever it fails."""

    def __init__(self, source: VideoSource) -> None:
        self._source, self._news = source, threading.Condition()
        self._frame: Frame | None = None
        self._trouble: Trouble | None = None
        self._due, self._ever = time.monotonic() + video.OPEN_SECONDS, False
        self._closed = threading.Event()
        # A daemon, since nothing can interrupt a driver that hangs. It lets go of the source when that returns.
        self._thread = threading.Thread(target=self._run, name="faceval-feed", daemon=True)
        self._thread.start()

    def next(self, seconds: float) -> Frame | Trouble | None:
        """A frame that has not been given before, or what is wrong, or None after waiting for so long."""
        with self._news:
            self._news.wait_for(lambda: self._frame, seconds)
            frame, self._frame = self._frame, None
            if frame or self._trouble or time.monotonic() < self._due:
                return frame or self._trouble
        name = self._source.name
        return Trouble(f"{name} has stopped sending pictures." if self._ever else f"{name} does not answer.")

    def close(self) -> None:
        self._closed.set()
        self._thread.join(0.5)

    def _run(self) -> None:
        while not self._closed.is_set():
            try:
                self._play()
                ending = "has ended" if self._source.is_file else "was disconnected"
                message = f"{self._source.name} {ending}."
            except FaceValError as error:
                message = str(error)
            except Exception as error:  # its words could hold the address
                message = f"{self._source.name} failed ({type(error).__name__})."
            self._trouble = Trouble(message, self._source.is_file)
            if self._source.is_file:
                return
            self._closed.wait(RETRY_SECONDS)

    def _play(self) -> None:
        with self._source.opened() as (frames, rate):
            turn = time.monotonic()
            for pixels in frames:
                if self._closed.wait(turn - time.monotonic() if self._source.is_file else 0):
                    return
                now = time.monotonic()
                turn = max(turn + 1 / rate, now)
                with self._news:
                    self._frame, self._trouble = Frame(pixels, now), None
                    self._due, self._ever = now + STALL_SECONDS, True
                    self._news.notify()
