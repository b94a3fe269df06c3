"""Runs the detector and the model on a built-in face, for `faceval doctor`."""

from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch import InceptionResnetV1

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.core.progress import Progress
from faceval_gui.vision.devices import named_device
from faceval_gui.vision.self_check import UnfitDevice, checked_embedder, drawn_face_files
from faceval_gui.vision.weights import Weights, find_weights


def describe_device(name: str) -> tuple[str, str, str | None]:
    """Return the device's name, torch's version, and the CUDA version that torch was built for."""
    device = named_device(name)
    found = f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)
    return found, str(torch.__version__), torch.version.cuda


def embed_drawn_face(weights: Weights, device: str) -> tuple[str, str | None]:
    """Embed the drawing just as a photo would be. Return the device that did it, and why `auto` passed a GPU over."""
    try:
        embedder, fault = checked_embedder(weights, str(named_device(device))), None
    except UnfitDevice as unfit:
        if device.lower() != "auto":
            raise
        embedder, fault = checked_embedder(weights, "cpu"), unfit.fault
    with closing(embedder):
        outcomes = embedder.embed(drawn_face_files(), Progress())
        embedder.suit_long_runs()  # a large folder and a camera take another runtime
        outcomes += embedder.embed(drawn_face_files(), Progress())
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            raise FaceValError(f"The built-in face was not embedded: {outcome.reason}.")
        if not np.isfinite(outcome["embedding"]).all():
            raise FaceValError("The built-in face's embedding holds values that are not numbers.")
    return str(embedder.device), fault


def untrained_weights(folder: Path) -> Weights:
    """Write weights that know no faces, but take the same steps as the published ones."""
    torch.manual_seed(0)
    network = InceptionResnetV1()
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):  # torch's own start fades every picture to nearly the same embedding
            torch.nn.init.kaiming_normal_(layer.weight)
    torch.save(network.state_dict(), folder / "untrained.pt")
    return find_weights(folder / "untrained.pt", Progress())
