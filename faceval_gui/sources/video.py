"""Cameras, video files and network streams, through OpenCV."""

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError

Pixels = NDArray[np.uint8]

OPEN_SECONDS = 10
STREAMS = ("rtsp", "rtsps")
MOST_PIXELS = 36_000_000  # 8K


def _opencv() -> Any:
    """Its log, and FFmpeg's, would print a stream's address with the password in it."""
    for name, value in (("OPENCV_LOG_LEVEL", "SILENT"), ("OPENCV_FFMPEG_LOGLEVEL", "-8")):
        os.environ[name] = value
        if sys.platform == "win32":  # its FFmpeg uses the older C runtime, which has its own copy of the environment
            ctypes.cdll.msvcrt._putenv(f"{name}={value}".encode())
    import cv2

    return cv2


@dataclass(frozen=True)
class VideoSource:
    """Only `name` may be shown or stored: `where` can hold a password."""

    where: int | str | Path = field(repr=False)
    name: str

    @classmethod
    def parse(cls, text: str | int | Path) -> "VideoSource":
        """A camera's number, an RTSP address or a file."""
        if re.fullmatch(r"\d{1,4}", words := str(text).strip()):
            return cls(int(words), f"Camera {words}")
        if (
            address := re.match(r"(\w+):/+(?:.*@)?([^/?#@]*)", words, re.DOTALL)
            if "://" in words or "@" in words
            else None
        ):
            if address[1].lower() in STREAMS:
                return cls(words, f"{address[1].lower()}://{address[2]}")
            if len(address[1]) > 1:  # and so no drive letter
                raise FaceValError(f"A stream's address must start with rtsp:// or rtsps://, not {address[1]}://.")
        path = Path(text if isinstance(text, Path) else words).expanduser()
        if not os.path.exists(path) or path.is_dir():  # noqa: PTH110 (exists() can raise)
            raise FaceValError(
                f"There is no video file '{words.rpartition('@')[2]}'. Give a file, a camera's number or an address."
            )
        return cls(path.absolute(), path.name)

    @property
    def is_file(self) -> bool:
        return isinstance(self.where, Path) and not self.where.is_char_device()

    @contextmanager
    def opened(self) -> Iterator[tuple[Iterator[Pixels], float]]:
        """Upright RGB frames until the source ends or fails, and how many a second it says that it gives."""
        cv2 = _opencv()
        if self.is_file or isinstance(self.where, str):
            limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_SECONDS * 1000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 5000]
            capture = cv2.VideoCapture(os.fsencode(str(self.where)).decode(errors="replace"), cv2.CAP_FFMPEG, limits)
        else:
            capture = cv2.VideoCapture(_with_backend(self.where) if isinstance(self.where, int) else str(self.where))
        try:
            if not capture.isOpened():
                raise FaceValError(self._why_not())
            if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MOST_PIXELS:
                raise FaceValError(
                    f"{self.name} is larger than the limit of {MOST_PIXELS // 10**6} megapixels a frame."
                )
            capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)

            def frames() -> Iterator[Pixels]:
                while (read := capture.read())[0]:
                    yield cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)

            rate = capture.get(cv2.CAP_PROP_FPS)
            yield frames(), rate if 1 <= rate <= 1000 else 30
        finally:
            capture.release()

    def ask_permission(self) -> None:
        """macOS shows its question about the camera only if the main thread opens one. Call this there."""
        if sys.platform == "darwin" and isinstance(self.where, int):
            _opencv().VideoCapture(self.where).release()

    def _why_not(self) -> str:
        if self.is_file:
            return f"{self.name} cannot be read as a video."
        if isinstance(self.where, str):
            return f"{self.name} gave no video. Check the address, the user name and password, and the network."
        if sys.platform != "linux":
            return f"{self.name} would not open. It may be unplugged, in use, or blocked in the privacy settings."
        device = Path(f"/dev/video{self.where % 100}") if isinstance(self.where, int) else self.where
        if not device.exists():
            return f"{self.name} is not plugged in."
        if not os.access(device, os.R_OK | os.W_OK):
            return f"You may not use {self.name}. Ask to be added to the group that owns {device}, usually 'video'."
        return f"{self.name} would not open. Another program may be using it."


def cameras() -> list[VideoSource]:
    """List the cameras by name, without opening any. OpenCV reads a number's hundreds as the back end to use."""
    if (backend := camera_backend()) is None:
        return []
    from cv2_enumerate_cameras import enumerate_cameras

    return [VideoSource(backend + each.index, each.name) for each in enumerate_cameras(backend)]


def _with_backend(number: int) -> int:
    """A plain number counts the cameras as `cameras` lists them. OpenCV would try back ends that count otherwise."""
    return number if number >= 100 else number + (camera_backend() or 0)


def camera_backend() -> int | None:
    """Return a back end that can both list cameras and, in this build of OpenCV, open them.

    On Windows that is DirectShow. Media Foundation lists cameras too, but the headless wheel is built without it.
    """
    cv2 = _opencv()
    from cv2_enumerate_cameras import supported_backends

    preferred = cv2.CAP_V4L2, cv2.CAP_DSHOW, cv2.CAP_AVFOUNDATION, cv2.CAP_MSMF
    listing = (backend for backend in preferred if backend in supported_backends)
    return next(filter(cv2.videoio_registry.hasBackend, listing), None)
