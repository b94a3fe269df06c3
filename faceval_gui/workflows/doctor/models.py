"""Whether photos can be embedded: the device and the weights."""

import os
import shutil
import tempfile
from functools import partial
from pathlib import Path

from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.progress import Progress, Update
from faceval_gui.sources.folders import list_photos
from faceval_gui.vision import weights
from faceval_gui.workflows.doctor.cures import BUNDLED, Check, cure_for
from faceval_gui.workflows.embed import ModelOptions, embed_folder


def check_device(name: str) -> Check:
    try:
        device, version, cuda = apart(partial(_try_device, name))
    except FaceValError as error:
        return Check("problem", str(error), "Leave out --device, or name one of those.")
    except Crashed as error:
        return Check("problem", f"torch does not run: {error}", cure_for(error, "torch torchvision"))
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
    choice = str(model or os.environ.get("FACEVAL_MODEL") or weights.DEFAULT_MODEL)
    try:
        path = apart(partial(_try_weights, choice))
    except FaceValError as error:
        return Check("problem", str(error), f"Get the file again, or choose other weights {weights.HOW_TO_POINT}.")
    except Crashed as error:
        return Check("note", f"{choice} is there, but could not be tried: {error}", "Mend the other faults first.")
    return Check("ok", str(path)) if path else _absent(choice.lower())


def _absent(name: str) -> Check:
    file = weights.MODELS[name][0]
    address, folder = f"{weights.RELEASE}/{file}", weights.offline_folder()
    if (folder / file).is_file():
        cure = f"Get {address} again. If you trust this copy, point at it {weights.HOW_TO_POINT}."
        return Check("problem", f"{folder / file} is not used, since its SHA-256 is not the published one's.", cure)
    found = f"The {name} weights are not here yet. They are downloaded when photos are first opened."
    return Check("note", found, f"With no network, get {address} elsewhere and put it in {folder}")


def _has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/proc/driver/nvidia").exists()


# The rest run in the other process.


def _try_device(name: str) -> tuple[str, str, str | None]:
    from faceval_gui.vision.probe import try_device

    return try_device(name)


def _try_weights(choice: str) -> Path | None:
    """By reading a blank photo, so that they load just as they do in use. None if they would have to be downloaded."""

    def refuse(update: Update) -> None:
        if update.step.startswith("Downloading"):  # which is reported before it connects
            raise Cancelled

    try:
        path = weights.find_weights(choice, Progress(refuse)).path
    except Cancelled:
        return None
    from PIL import Image

    with tempfile.TemporaryDirectory() as root:
        Path(root, "nobody").mkdir()
        Image.new("RGB", (64, 64)).save(Path(root, "nobody", "blank.png"))
        photos = list_photos(Path(root), Progress())
        embed_folder(photos, ModelOptions(choice, "cpu", cache=False), Progress(), may_be_empty=True)
    return path
