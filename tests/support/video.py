"""Videos made from still faces, and a camera that plays one."""

import time

import cv2
import numpy as np

from faceval_gui.sources.video import camera_backend
from tests.support.faces import scene

SIZE = (320, 240)


def shots(count, *faces):
    """Each of `faces` is (photo, x, scale), and drifts to the right."""
    return [scene(SIZE, *((photo, scale, (x + step % 20, 120)) for photo, x, scale in faces)) for step in range(count)]


def write_video(path, pictures, rate=25):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, SIZE)
    for picture in pictures:
        writer.write(np.array(picture)[..., ::-1].copy())
    writer.release()
    return path


class Webcam:
    """Stands in for camera 0: the real OpenCV plays a video in a loop, until it is unplugged."""

    def __init__(self, monkeypatch, video):
        self.video, self.plugged, self.open, real, webcam = video, True, 0, cv2.VideoCapture, self

        class Capture:
            def __init__(self):
                self._real = real(str(webcam.video) if webcam.plugged else "")
                webcam.open += 1

            def __getattr__(self, name):
                return getattr(self._real, name)

            def read(self):
                time.sleep(0.02)
                if not (result := self._real.read())[0]:
                    self._real = real(str(webcam.video))
                    result = self._real.read()
                return result if webcam.plugged else (False, None)

            def release(self):
                self._real.release()
                webcam.open -= 1

        def opened(where, *rest):
            return Capture() if where == camera_backend() else real(where, *rest)

        monkeypatch.setattr(cv2, "VideoCapture", opened)
