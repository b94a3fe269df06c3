"""Finds the weights that the user chose, downloading them from their makers on first use."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import cache_folder
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress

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


def find_weights(model: str | Path | None, progress: Progress) -> Weights:
    """`model` is a name in `MODELS` or a file. Without it, FACEVAL_MODEL decides, then the default."""
    choice = str(model or os.environ.get("FACEVAL_MODEL") or DEFAULT_MODEL)
    if choice.lower() in MODELS:
        return _published(choice.lower(), progress)
    path = Path(choice).expanduser()
    if not path.is_file():
        raise WeightsError(f"The model '{choice}' is neither a weights file nor one of: {', '.join(MODELS)}.")
    if path.stat().st_size > LIMIT_MB * 1_000_000:
        raise WeightsError(f"{path} is larger than the limit of {LIMIT_MB:,} MB for a weights file.")
    return Weights(path, Pipeline(_sha256(path), path.name))


def weights_for(pipeline: Pipeline | None, owner: str, model: str | Path | None, progress: Progress) -> Weights:
    """The weights that `owner` was made with. Anything that would give other embeddings is refused."""
    if pipeline is None:
        raise FaceValError(f"{owner} comes from another system's scores or embeddings, so FaceVal has no model for it.")
    published = [name for name, (_, digest) in MODELS.items() if digest == pipeline.weights_sha256]
    if not (choice := model or os.environ.get("FACEVAL_MODEL") or next(iter(published), None)):
        raise WeightsError(f"{owner} was made with the weights {pipeline.weights_name}. Point at them {HOW_TO_POINT}.")
    weights = find_weights(choice, progress)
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


def _published(name: str, progress: Progress) -> Weights:
    file, expected = MODELS[name]
    ours = cache_folder() / "weights" / file
    torch_home = os.environ.get("TORCH_HOME") or Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")) / "torch"
    for path in (ours, Path(torch_home).expanduser() / "checkpoints" / file):  # the second is facenet-pytorch's
        if path.is_file() and _sha256(path) == expected:
            return Weights(path, Pipeline(expected, name))

    address, unchecked = f"{RELEASE}/{file}", ours.with_suffix(".unchecked")
    try:
        _download(address, unchecked, progress)
    except OSError as error:  # which every error of `requests` is
        raise WeightsError(
            f"The {name} weights could not be downloaded ({error.strerror or type(error).__name__}). "
            f"Get {address} on a machine that can reach it, then point at the file {HOW_TO_POINT}."
        ) from error
    if (found := _sha256(unchecked)) != expected:
        raise WeightsError(
            f"The file from {address} has SHA-256 {found}, where {expected} was expected, so it was not used. "
            f"It is at {unchecked}. If you trust it, point at it {HOW_TO_POINT}."
        )
    return Weights(unchecked.replace(ours), Pipeline(expected, name))


def _download(address: str, path: Path, progress: Progress) -> None:
    import pooch

    bar = _Bar(progress)
    bar.update(0)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.HTTPDownloader(progressbar=bar, chunk_size=256_000, timeout=15)(address, str(path), None)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._done = self.total = 0

    def update(self, count: int) -> None:
        self._done = min(self._done + count, self.total)
        self._progress.report("Downloading the face model", self._done // 10**6, self.total // 10**6, "MB")

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        """There is nothing to release."""


def _sha256(path: Path) -> str:
    with explained(f"read {path}"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
