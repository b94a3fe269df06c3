"""Whether FaceVal's packages are whole, and its exports and folders can be written."""

import importlib
import importlib.util
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import cache_folder, check_writable, config_folder
from faceval_gui.core.target import Target
from faceval_gui.outputs.policy import export_policy
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.policy import load_policy
from faceval_gui.workflows.doctor.cures import Check, cure_for
from faceval_gui.workflows.evaluate import evaluate
from faceval_gui.workflows.report import export_report

# What loads only once a feature is used: the module, its package, and the feature.
LATE = (
    ("pillow_heif", "pillow-heif", "photos"),
    ("pooch", "pooch", "downloads"),
    ("threadpoolctl", "threadpoolctl", "scores"),
    ("pydantic", "pydantic", "projects"),
    ("chardet", "chardet", "tables"),
    ("polars", "polars", "tables"),
    ("python_calamine", "python-calamine", "Excel files"),
    ("sklearn.ensemble", "scikit-learn", "the gate"),
    ("matplotlib.backends.backend_svg", "matplotlib", "reports"),
    ("typst", "typst", "reports"),
    ("noto_cjk_sans_otc", "noto-cjk-sans-otc", "reports"),
    ("yaml", "PyYAML", "settings"),
    ("tomli_w", "tomli-w", "settings"),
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


def check_exports() -> Check:
    """Take made-up embeddings to a policy and a PDF, in a temporary folder."""
    try:
        apart(_export)
    except (Crashed, FaceValError) as error:
        cure = f"Mend any fault under Packages. If there is none: {cure_for(error, 'numpy scipy matplotlib typst')}"
        return Check("problem", f"No policy or report can be made: {error}", cure)
    return Check("ok", "Made-up embeddings gave a policy and a PDF.")


def check_folders() -> Check:
    """Neither is made here."""
    for folder, variable in ((cache_folder(), "FACEVAL_CACHE"), (config_folder(), "FACEVAL_CONFIG")):
        try:
            nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
            check_writable(nearest)
        except (OSError, StopIteration):
            return Check("problem", f"Cannot write in {folder}", f"Set {variable} to a folder of your own.")
        except ImportError as error:
            return Check("problem", f"No file can be written: {error}", cure_for(error, "pywin32"))
    return Check("ok", f"Cache in {cache_folder()}, settings in {config_folder()}")


def _export() -> None:
    random, people = np.random.default_rng(0), np.repeat(np.arange(20), 3)
    vectors = random.normal(size=(20, 64))[people] + random.normal(size=(len(people), 64))
    calibration = evaluate(Embeddings(vectors, people)).calibrate(preset=Target(fmr=0.1))
    with tempfile.TemporaryDirectory() as folder:
        export_policy(calibration, policy := Path(folder, "policy.json"), acknowledge=True)
        load_policy(policy)
        export_report(calibration, Path(folder, "report.pdf"))


def _import(*modules: str) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it as it loads
    for module in modules:
        importlib.import_module(module)
