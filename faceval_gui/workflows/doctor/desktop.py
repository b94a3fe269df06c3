"""Whether the cameras and the window work, and which system libraries they lack."""

import importlib
import importlib.util
import os
import platform
import re
import sys
from collections.abc import Callable
from functools import partial
from importlib import metadata
from pathlib import Path

from faceval_gui.core import libraries
from faceval_gui.core.apart import Crashed, apart
from faceval_gui.sources import video
from faceval_gui.workflows.doctor.cures import Check, cure_for, install, reinstall

TryQt = Callable[[str | None], tuple[str, str, bool]]

DEVICES = Path("/dev")


def check_cameras() -> Check:
    try:
        names, opens_cameras, plays_files = apart(_try_opencv)
    except Crashed as error:
        return Check("problem", f"OpenCV does not load: {error}", cure_for(error, "opencv-python-headless"))
    if not plays_files:
        return Check("problem", "OpenCV has no FFmpeg, so it reads no video.", reinstall("opencv-python-headless"))
    if not opens_cameras:
        return Check("problem", "This build of OpenCV can open no camera.", reinstall("opencv-python-headless"))
    if barred := [str(node) for node in sorted(DEVICES.glob("video*")) if not os.access(node, os.R_OK | os.W_OK)]:
        cure = "Run this, then log in again: sudo usermod -aG video $USER"
        return Check("note" if names else "problem", f"You may not use {', '.join(barred)}.", cure)
    if not names:
        allow = "" if sys.platform == "linux" else ", and allow cameras in the system's privacy settings"
        return Check("note", "None found. Video files and streams need none.", f"Plug one in{allow}.")
    return Check("ok", "; ".join(names))


def check_libraries() -> Check:
    """Of all the packages, only Qt leaves libraries to the system."""
    if platform.system() != "Linux":
        return Check("ok", "Qt needs none on this system.")
    package = importlib.util.find_spec("PySide6")
    qt = Path(package.origin).parent / "Qt" if package and package.origin else None
    wanted = ["lib/libQt6Widgets.so.6", "plugins/platforms/libqxcb.so"]
    wanted += ["plugins/platforms/libqwayland*.so"] * bool(os.environ.get("WAYLAND_DISPLAY"))
    if not (binaries := [path for pattern in wanted for path in (qt.glob(pattern) if qt else ())]):
        return Check("note", "Not checked: PySide6 has no Qt of its own here.", "See whether the window starts.")
    if (absent := libraries.missing(binaries)) is None:
        return Check("note", "Not checked: there is no ldd.", "See whether the window starts.")
    if not absent:
        return Check("ok", "Qt finds all that it needs.")
    return Check("problem" if _has_display() else "note", f"The window needs {', '.join(absent)}.", install(absent))


def check_window(try_qt: TryQt) -> Check:
    if not _has_display():
        return Check("note", "There is no display. The commands need none.", "For the window, log in to a desktop.")
    # An X server that is named by its host is reached over the network.
    remote = platform.system() == "Linux" and re.match(r"(?!unix:)[^:/]", os.environ.get("DISPLAY", ""))
    try:
        version, running_on, has_font = apart(partial(try_qt, "offscreen" if remote else None))
    except Crashed as error:
        if (needs := check_libraries()).status == "problem":
            cure = needs.cure
        elif re.search("display|platform plugin", str(error), re.IGNORECASE):
            cure = "Check DISPLAY or WAYLAND_DISPLAY, and unset QT_QPA_PLATFORM and QT_PLUGIN_PATH."
        else:
            cure = cure_for(error, "PySide6-Essentials pyqtgraph")
        return Check("problem", f"Qt does not start: {error}", cure)
    if platform.system() == "Linux" and (clash := _opencv_with_qt()):
        cure = f"pip uninstall {clash}, then {reinstall('opencv-python-headless')}"
        return Check("problem", f"{clash} brings a second Qt, which breaks the window.", cure)
    if not has_font and running_on != "offscreen":
        return Check("problem", "Qt finds no font.", "Install one, such as DejaVu Sans (fonts-dejavu-core).")
    return Check("ok", f"Qt {version}, on {running_on}{'. The remote display was not tried.' * bool(remote)}")


def _has_display() -> bool:
    return platform.system() != "Linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _opencv_with_qt() -> str | None:
    for name in ("opencv-python", "opencv-contrib-python"):
        for package in metadata.distributions(name=name):
            if Path(str(package.locate_file("cv2/qt"))).is_dir():
                return name
    return None


def _try_opencv() -> tuple[list[str], bool, bool]:
    names = [f"{camera.name} (--source {camera.where})" for camera in video.cameras()]
    import cv2

    return names, video.camera_backend() is not None, cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG)
