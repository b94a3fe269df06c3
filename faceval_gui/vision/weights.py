"""Finds the weights that the user chose, downloading them from their makers on first use."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from faceval_gui.core.download import download, sha256
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import cache_folder
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.vision.profiles import PROFILES, Profile, likely_profile, profile_of

DEFAULT_MODEL = "vggface2"
RELEASE = "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9"
MODELS = {
    "vggface2": ("20180402-114759-vggface2.pt", "281cebca8662831adb987a874bdcb36e73f5b1c6dc5ee5878f305e985625d99b"),
    "casia-webface": (
        "20180408-102900-casia-webface.pt",
        "7a67afdbbc995fce5e10128675e318799a70698c2f433ba75dd7eb9a2f096e7d",
    ),
}
LIMIT_MB = 2_000
HOW_TO_POINT = "with --model FILE, the FACEVAL_MODEL variable, or File > Settings in the window"


class WeightsError(FaceValError):
    """The cure is to choose another weights file."""


@dataclass(frozen=True)
class Weights:
    path: Path
    pipeline: Pipeline

    @property
    def profile(self) -> Profile | None:
        """Of an ONNX model."""
        return profile_of(self.pipeline)

    @property
    def choice(self) -> str:
        """What `find_weights` takes to find these again."""
        return f"{self.path}:{self.profile.name}" if self.profile else str(self.path)


def chosen_model(model: str | Path | None) -> str:
    """Return the caller's model, or else the one that FACEVAL_MODEL names, or else the default."""
    return str(model or os.environ.get("FACEVAL_MODEL") or DEFAULT_MODEL)


def find_weights(model: str | Path | None, progress: Progress, profile: Profile | None = None) -> Weights:
    """`model` is a name in `MODELS`, a file, or `FILE.onnx:PROFILE`. Without it, FACEVAL_MODEL decides."""
    choice = chosen_model(model)
    if choice.lower() in MODELS:
        return _present(choice.lower()) or _downloaded(choice.lower(), progress)
    if (file := choice.rpartition(":")[0]).lower().endswith(".onnx"):
        if not (profile := PROFILES.get(name := choice.rpartition(":")[2].lower())):
            raise WeightsError(f"There is no profile '{name}'. Choose from: {', '.join(PROFILES)}.")
        choice = file
    path = Path(choice).expanduser()
    if not path.is_file():
        raise WeightsError(f"The model '{choice}' is neither a weights file nor one of: {', '.join(MODELS)}.")
    if path.stat().st_size > LIMIT_MB * 1_000_000:
        raise WeightsError(f"{path} is larger than the limit of {LIMIT_MB:,} MB for a weights file.")
    if path.suffix.lower() != ".onnx":
        return Weights(path, Pipeline(sha256(path), path.name))
    from faceval_gui.vision.onnx_file import inspect

    found = inspect(path)
    if found.side not in (None, (profile := profile or likely_profile(path, found.side)).side):
        raise WeightsError(f"{path} takes pictures of {found.side} px, and '{profile.name}' gives {profile.side}.")
    return Weights(path, profile.pipeline(sha256(*found.parts), path.name))


def present_weights(progress: Progress) -> list[Weights]:
    """The published weights that need no download, and those that FACEVAL_MODEL names."""
    chosen = os.environ.get("FACEVAL_MODEL", DEFAULT_MODEL)
    own = [find_weights(chosen, progress)] if chosen and chosen.lower() not in MODELS else []
    return own + list(filter(None, map(_present, MODELS)))


def weights_for(pipeline: Pipeline | None, owner: str, model: str | Path | None, progress: Progress) -> Weights:
    """The weights that `owner` was made with. Anything that would give other embeddings is refused."""
    if pipeline is None:
        raise FaceValError(f"{owner} comes from another system's scores or embeddings, so FaceVal has no model for it.")
    published = [name for name, (_, digest) in MODELS.items() if digest == pipeline.weights_sha256]
    if not (choice := model or os.environ.get("FACEVAL_MODEL") or next(iter(published), None)):
        raise WeightsError(f"{owner} was made with the weights {pipeline.weights_name}. Point at them {HOW_TO_POINT}.")
    weights = find_weights(choice, progress, profile_of(pipeline))
    if weights.pipeline.weights_sha256 != pipeline.weights_sha256:
        raise WeightsError(
            f"{owner} was made with the weights {pipeline.weights_name}, and {weights.pipeline.weights_name} are "
            f"different ones. Point at the right ones {HOW_TO_POINT}."
        )
    if weights.pipeline.fingerprint != pipeline.fingerprint:
        ours = vars(weights.pipeline) | {"weights_name": pipeline.weights_name}
        changed = ", ".join(key for key, value in vars(pipeline).items() if value != ours[key])
        raise FaceValError(f"{owner} was made with other settings than this FaceVal's ({changed}). Calibrate again.")
    return weights


def offline_folder() -> Path:
    """Where to put published weights on a machine with no network: beside a bundle, or else in the cache.

    macOS runs a downloaded app that is not signed from a random read-only path, and nothing lies beside it there.
    """
    bundle = None if sys.platform == "darwin" else _bundle_folder()
    return bundle or cache_folder() / "weights"


def _bundle_folder() -> Path | None:
    """Return the folder that holds the bundled application, or None if FaceVal was installed with pip."""
    if not getattr(sys, "frozen", False):
        return None
    program = Path(sys.executable).resolve()
    return next((each for each in program.parents if each.suffix == ".app"), program).parent


def _present(name: str) -> Weights | None:
    """In FaceVal's cache, in facenet-pytorch's, or beside a bundled application."""
    file, expected = MODELS[name]
    torch_home = os.environ.get("TORCH_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")) / "torch"
    folders = [cache_folder() / "weights", Path(torch_home).expanduser() / "checkpoints"]
    if bundle := _bundle_folder():
        folders += [bundle, bundle / "weights"]
    paths = (folder / file for folder in folders)
    found = next((path for path in paths if path.is_file() and sha256(path) == expected), None)
    return Weights(found, Pipeline(expected, name)) if found else None


def _downloaded(name: str, progress: Progress) -> Weights:
    file, expected = MODELS[name]
    ours = cache_folder() / "weights" / file
    address, unchecked = f"{RELEASE}/{file}", ours.with_suffix(".unchecked")
    try:
        download(address, unchecked, "Downloading the face model", progress)
    except OSError as error:
        raise WeightsError(
            f"The {name} weights could not be downloaded ({error.strerror or type(error).__name__}). "
            f"Get {address} on a machine that can reach it. "
            f"Put it in {offline_folder()}, or point at it {HOW_TO_POINT}."
        ) from error
    if (found := sha256(unchecked)) != expected:
        raise WeightsError(
            f"The file from {address} has SHA-256 {found}, where {expected} was expected, so it was not used. "
            f"It is at {unchecked}. If you trust it, point at it {HOW_TO_POINT}."
        )
    return Weights(unchecked.replace(ours), Pipeline(expected, name))
