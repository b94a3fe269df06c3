"""Whether FaceVal's packages are whole, and its folders can be written."""

import importlib
import importlib.util
import os
import tempfile
from functools import partial

from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.files import cache_folder, config_folder
from faceval_gui.workflows.doctor.cures import Check, cure_for

# What loads only once a feature is used: the module, its package, and the feature.
LATE = (
    ("pillow_heif", "pillow-heif", "photos"),
    ("polars", "polars", "tables"),
    ("python_calamine", "python-calamine", "Excel files"),
    ("sklearn.ensemble", "scikit-learn", "the gate"),
    ("matplotlib.backends.backend_svg", "matplotlib", "reports"),
    ("typst", "typst", "reports"),
    ("onnx", "onnx", "ONNX models"),
    ("onnxruntime", "onnxruntime", "ONNX models"),
)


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
        return Check("problem", "; ".join(faults.values()) or str(together), cure_for(together, names))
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


def _import(*modules: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads
    for module in modules:
        importlib.import_module(module)
