"""Checks an installation, and gives the cure for each fault. Every library is tried in a process of its own."""

import importlib
import importlib.util
import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Literal

from faceval_gui.core import libraries
from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.files import cache_folder, config_folder
from faceval_gui.core.progress import Progress, Update
from faceval_gui.core.threads import cores
from faceval_gui.core.version import VERSION
from faceval_gui.sources import video
from faceval_gui.sources.folders import list_photos
from faceval_gui.vision import weights
from faceval_gui.workflows.embed import ModelOptions, embed_folder

TryQt = Callable[[str | None], tuple[str, str, int]]

BUNDLED = getattr(sys, "frozen", False)
DEVICES = Path("/dev")
# What loads only once a feature is used: the module, its package, and the feature.
LATE = (
    ("pillow_heif", "pillow-heif", "photos"),
    ("polars", "polars", "tables"),
    ("fastexcel", "fastexcel", "Excel files"),
    ("sklearn.ensemble", "scikit-learn", "the gate"),
    ("matplotlib.backends.backend_svg", "matplotlib", "reports"),
    ("typst", "typst", "reports"),
    ("onnx", "onnx", "ONNX models"),
    ("onnxruntime", "onnxruntime", "ONNX models"),
)


@dataclass(frozen=True)
class Check:
    """A `problem` stops something from working. A `note` may not matter on this machine."""

    status: Literal["ok", "note", "problem"]
    found: str
    cure: str | None = None


def examine(options: ModelOptions, try_qt: TryQt, progress: Progress) -> dict[str, Check]:
    checks: dict[str, Callable[[], Check]] = {
        "device": partial(check_device, options.device),
        "weights": partial(check_weights, options.model),
        "cameras": check_cameras,
        "libraries": check_libraries,
        "window": partial(check_window, try_qt),
        "packages": check_packages,
        "folders": check_folders,
    }
    found: dict[str, Check] = {}
    with ThreadPoolExecutor(min(cores(), 4), "faceval-doctor") as pool:
        for name, future in {name: pool.submit(check) for name, check in checks.items()}.items():
            progress.report("Checking", len(found), len(checks))
            found[name] = future.result()
    return found


def installation() -> str:
    kind = "bundled with" if BUNDLED else "on"
    return f"FaceVal {VERSION}, {kind} Python {platform.python_version()}, {platform.platform()}"


def check_device(name: str) -> Check:
    try:
        device, version, cuda = apart(partial(_try_device, name))
    except FaceValError as error:
        return Check("problem", str(error), "Leave out --device, or name one of those.")
    except Crashed as error:
        return Check("problem", f"torch does not run: {error}", _cure(error, "torch torchvision"))
    found = f"{device}, with torch {version}"
    if device != "cpu" or name.lower() == "cpu" or not _has_nvidia_driver():
        return Check("ok", found)
    if cuda:
        cure = f"Check that nvidia-smi lists the GPU, with a driver for CUDA {cuda}. Unset CUDA_VISIBLE_DEVICES."
    else:
        first = "This bundle has no CUDA. Install FaceVal with pip, and" if BUNDLED else "To use it, install"
        cure = f"{first} a CUDA build of torch and torchvision: https://pytorch.org/get-started/locally/"
    return Check("note", f"{found}. There is an NVIDIA driver, but torch finds no GPU.", cure)


def check_weights(model: str | Path | None) -> Check:
    try:
        path = apart(partial(_weights_here, model))
    except (FaceValError, Crashed) as error:
        return Check("problem", str(error), f"Choose other weights {weights.HOW_TO_POINT}.")
    if path is None:
        name = str(model or os.environ.get("FACEVAL_MODEL") or weights.DEFAULT_MODEL).lower()
        folder = Path(sys.executable).parent if BUNDLED else cache_folder() / "weights"
        where = "beside FaceVal.app" if folder.name == "MacOS" else f"in {folder}"
        address = f"{weights.RELEASE}/{weights.MODELS[name][0]}"
        found = f"The {name} weights are not here yet. They are downloaded when photos are first opened."
        return Check("note", found, f"With no network, get {address} elsewhere and put it {where}")
    try:
        apart(partial(_load_weights, model))
    except FaceValError as error:
        return Check("problem", str(error), f"Get the file again, or choose another {weights.HOW_TO_POINT}.")
    except Crashed as error:
        return Check("note", f"{path} is there, but could not be tried: {error}", "Mend the other faults first.")
    return Check("ok", str(path))


def check_cameras() -> Check:
    try:
        names, plays_files = apart(_try_opencv)
    except Crashed as error:
        return Check("problem", f"OpenCV does not load: {error}", _cure(error, "opencv-python-headless"))
    if not plays_files:
        return Check("problem", "OpenCV has no FFmpeg, so it reads no video.", _reinstall("opencv-python-headless"))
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
    return Check("problem" if _has_display() else "note", f"The window needs {', '.join(absent)}.", _install(absent))


def check_window(try_qt: TryQt) -> Check:
    if not _has_display():
        return Check("note", "There is no display. The commands need none.", "For the window, log in to a desktop.")
    # An X server that is named by its host is reached over the network.
    remote = platform.system() == "Linux" and re.match(r"(?!unix:)[^:/]", os.environ.get("DISPLAY", ""))
    try:
        version, running_on, fonts = apart(partial(try_qt, "offscreen" if remote else None))
    except Crashed as error:
        if (needs := check_libraries()).status == "problem":
            cure = needs.cure
        elif re.search("display|platform plugin", str(error), re.IGNORECASE):
            cure = "Check DISPLAY or WAYLAND_DISPLAY, and unset QT_QPA_PLATFORM and QT_PLUGIN_PATH."
        else:
            cure = _cure(error, "PySide6-Essentials pyqtgraph")
        return Check("problem", f"Qt does not start: {error}", cure)
    if platform.system() == "Linux" and (clash := _opencv_with_qt()):
        cure = f"pip uninstall {clash}, then {_reinstall('opencv-python-headless')}"
        return Check("problem", f"{clash} brings a second Qt, which breaks the window.", cure)
    if not fonts and running_on != "offscreen":
        return Check("problem", "Qt finds no font.", "Install one, such as DejaVu Sans (fonts-dejavu-core).")
    return Check("ok", f"Qt {version}, on {running_on}{'. The remote display was not tried.' * bool(remote)}")


def check_packages() -> Check:
    try:
        apart(partial(_import, *(module for module, _, _ in LATE)))
    except Crashed as together:
        faults = {}
        for module, package, feature in LATE:
            try:
                apart(partial(_import, module))
            except Crashed as error:
                faults[package] = f"{package}, for {feature}, does not load: {error}"
        names = " ".join(faults or (package for _, package, _ in LATE))
        return Check("problem", "; ".join(faults.values()) or str(together), _cure(together, names))
    return Check("ok", f"Those for {', '.join(dict.fromkeys(feature for _, _, feature in LATE))} load.")


def check_folders() -> Check:
    """Neither is made here."""
    for folder, variable in ((cache_folder(), "FACEVAL_CACHE"), (config_folder(), "FACEVAL_CONFIG")):
        try:
            nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
            tempfile.TemporaryFile(dir=nearest).close()
        except (OSError, StopIteration):
            return Check("problem", f"Cannot write in {folder}", f"Set {variable} to a folder of your own.")
    return Check("ok", f"Cache in {cache_folder()}, settings in {config_folder()}")


def _cure(error: Crashed, packages: str) -> str:
    if library := re.search(r"(lib[\w.+-]+\.so\.\d+): cannot open shared object", str(error)):
        # The others are the package's own, or NVIDIA's, which come as packages too.
        if library[1].startswith(("libGL", "libEGL", "libglib", "libgthread", "libxcb", "libX", "libz.")):
            return _install([library[1]])
    elif re.search("DLL load failed|WinError 126", str(error)):
        return f"Install Microsoft's Visual C++ Redistributable. If that is not enough: {_reinstall(packages)}"
    return _reinstall(packages)


def _install(absent: list[str]) -> str:
    return libraries.install_command(absent) or f"Install your system's packages for {', '.join(absent)}."


def _reinstall(packages: str) -> str:
    return "Unpack the bundle again, whole." if BUNDLED else f"pip install --force-reinstall {packages}"


def _has_display() -> bool:
    return platform.system() != "Linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def _has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/proc/driver/nvidia").exists()


def _opencv_with_qt() -> str | None:
    for name in ("opencv-python", "opencv-contrib-python"):
        for package in metadata.distributions(name=name):
            if Path(str(package.locate_file("cv2/qt"))).is_dir():
                return name
    return None


# The rest run in the other process.


def _try_device(name: str) -> tuple[str, str, str | None]:
    from faceval_gui.vision.probe import try_device

    return try_device(name)


def _weights_here(model: str | Path | None) -> Path | None:
    """None if they would have to be downloaded. A download reports before it connects."""

    def refuse(update: Update) -> None:
        if update.step.startswith("Downloading"):
            raise Cancelled

    try:
        return weights.find_weights(model, Progress(refuse)).path
    except Cancelled:
        return None


def _load_weights(model: str | Path | None) -> None:
    """By reading a blank photo, so that they load just as they do in use."""
    from PIL import Image

    with tempfile.TemporaryDirectory() as root:
        Path(root, "nobody").mkdir()
        Image.new("RGB", (64, 64)).save(Path(root, "nobody", "blank.png"))
        photos = list_photos(Path(root), Progress())
        embed_folder(photos, ModelOptions(model, "cpu", cache=False), Progress(), may_be_empty=True)


def _try_opencv() -> tuple[list[str], bool]:
    names = [f"{camera.name} (--source {camera.where})" for camera in video.cameras()]
    import cv2

    return names, cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG)


def _import(*modules: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads
    for module in modules:
        importlib.import_module(module)
