"""Checks an installation, and gives the cure for each fault. Every library is tried in a process of its own."""

import platform
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import cores
from faceval_gui.core.version import VERSION
from faceval_gui.workflows.doctor.cures import BUNDLED, Check
from faceval_gui.workflows.doctor.desktop import TryQt, check_cameras, check_libraries, check_window
from faceval_gui.workflows.doctor.files import check_exports, check_folders, check_packages
from faceval_gui.workflows.doctor.models import check_device, check_embedding, check_weights
from faceval_gui.workflows.embed import ModelOptions


def examine(options: ModelOptions, try_qt: TryQt, progress: Progress) -> dict[str, Check]:
    checks: dict[str, Callable[[], Check]] = {
        "device": partial(check_device, options.device),
        "weights": partial(check_weights, options.model),
        "embedding": partial(check_embedding, options.model, options.device),
        "exports": check_exports,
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
