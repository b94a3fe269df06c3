"""Where both executables of the bundle start."""

import ctypes
import io
import multiprocessing
import os
import sys


def start() -> None:
    # The windowed executable on Windows has no streams, and libraries write to them without looking.
    unseen = io.StringIO()
    sys.stdout = sys.stdout or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115 (it stays open)
    sys.stderr = sys.stderr or unseen
    multiprocessing.freeze_support()  # `faceval doctor` starts this executable again for each check

    from faceval_gui.cli import main
    from faceval_gui.cli.terminal import BAD_INPUT

    try:
        main()
    except SystemExit as stop:
        if stop.code == BAD_INPUT and unseen.getvalue():
            alert(unseen.getvalue().strip())
        raise


def alert(message: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, message, "FaceVal", 0x10)  # with the error icon


if __name__ == "__main__":
    start()
