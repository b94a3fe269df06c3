"""Whether photos can be embedded: the device, the weights, and a face run through both."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from faceval_gui.core.apart import Crashed, apart
from faceval_gui.core.errors import Cancelled, FaceValError
from faceval_gui.core.progress import Progress, Update
from faceval_gui.vision import weights
from faceval_gui.workflows.doctor.cures import BUNDLED, Check, cure_for, reinstall

PHOTO_PACKAGES = "torch torchvision facenet-pytorch==2.5.3 pillow onnxruntime"
TORCH_BUILDS = "https://pytorch.org/get-started/locally/"
GPU_CURE = f"Update the GPU's driver, and install matching builds of torch and torchvision for it: {TORCH_BUILDS}"
OTHER_DEVICE = "Leave out --device, or name one of those."
OTHER_WEIGHTS = f"Get the file again, or choose other weights {weights.HOW_TO_POINT}."


def check_device(name: str) -> Check:
    try:
        device, version, cuda = apart(partial(_try_device, name))
    except FaceValError as error:
        return Check("problem", str(error), OTHER_DEVICE)
    except Crashed as error:
        return Check("problem", f"torch does not run: {error}", cure_for(error, "torch torchvision"))
    found = f"{device}, with torch {version}"
    if device != "cpu" or name.lower() == "cpu" or not _has_nvidia_driver():
        return Check("ok", found)
    if cuda:
        cure = f"Check that nvidia-smi lists the GPU, with a driver for CUDA {cuda}. Unset CUDA_VISIBLE_DEVICES."
    else:
        first = "This bundle has no CUDA. Install FaceVal with pip, and" if BUNDLED else "To use it, install"
        cure = f"{first} a CUDA build of torch and torchvision: {TORCH_BUILDS}"
    return Check("note", f"{found}. There is an NVIDIA driver, but torch finds no GPU.", cure)


def check_weights(model: str | Path | None) -> Check:
    """Find the weights and load them, with no download."""
    choice = weights.chosen_model(model)
    try:
        path = apart(partial(_try_weights, choice))
    except FaceValError as error:
        return Check("problem", str(error), OTHER_WEIGHTS)
    except Crashed as error:
        return Check("problem", f"{choice} is there, but does not load: {error}", cure_for(error, PHOTO_PACKAGES))
    return Check("ok", str(path)) if path else _absent(choice.lower())


def check_embedding(model: str | Path | None, device: str) -> Check:
    """Find and embed a built-in face. Whatever stops that stops every photo."""
    try:
        return apart(partial(_try_embedding, weights.chosen_model(model), device))
    except Crashed as error:
        return Check("problem", f"No photo can be embedded: {error}", cure_for(error, PHOTO_PACKAGES))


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
    from faceval_gui.vision.probe import describe_device

    return describe_device(name)


def _present(choice: str) -> weights.Weights | None:
    """Return the chosen weights, or None if they would have to be downloaded."""

    def refuse(update: Update) -> None:
        if update.step.startswith("Downloading"):  # which is reported before it connects
            raise Cancelled

    try:
        return weights.find_weights(choice, Progress(refuse))
    except Cancelled:
        return None


def _try_weights(choice: str) -> Path | None:
    if not (found := _present(choice)):
        return None
    from faceval_gui.vision.devices import CPU_DEVICE
    from faceval_gui.vision.embedder import load_network

    load_network(found, CPU_DEVICE, 1)
    return found.path


def _try_embedding(choice: str, device: str) -> Check:
    from faceval_gui.vision import probe
    from faceval_gui.vision.devices import NoSuchDevice
    from faceval_gui.vision.self_check import UnfitDevice

    try:
        with tempfile.TemporaryDirectory() as folder:
            found = _present(choice)
            used, fault = probe.embed_drawn_face(found or probe.untrained_weights(Path(folder)), device)
    except weights.WeightsError as error:
        return Check("problem", str(error), OTHER_WEIGHTS)
    except NoSuchDevice as error:
        return Check("problem", str(error), OTHER_DEVICE)
    except UnfitDevice as error:
        return Check("problem", str(error), GPU_CURE)
    except FaceValError as error:
        return Check("problem", str(error), reinstall(PHOTO_PACKAGES))
    words = f"A built-in face was found and embedded on {used}"
    words += "." if found else ", with untrained weights in place of those to be downloaded."
    if fault:
        return Check("note", f"{words} The GPU is not used, since {fault}.", GPU_CURE)
    return Check("ok", words)
