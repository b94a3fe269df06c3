"""How fast each model is on this machine, with the user's own photos."""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Speed
from faceval_gui.core.threads import cores
from faceval_gui.sources.folders import PhotoFolder, list_photos, read_photo
from faceval_gui.vision.weights import Weights, find_weights, present_weights
from faceval_gui.workflows.embed import ModelOptions, embed_folder
from faceval_gui.workflows.load import existing

ONE_AT_A_TIME = 20
IN_BATCHES = 256


def speed(
    photos: str | Path,
    *,
    models: str | Path | Sequence[str | Path] = (),
    device: str = "auto",
    progress: Progress | None = None,
) -> list[Speed]:
    """Of `models`, and of every other one that FaceVal has on this machine. Nothing is cached."""
    progress = progress or Progress.current()
    folder = list_photos(existing(photos), progress, loose=True)
    return speed_on(folder, [models] if isinstance(models, str | Path) else models, device, progress)


def speed_on(folder: PhotoFolder, models: Sequence[str | Path], device: str, progress: Progress) -> list[Speed]:
    found = [find_weights(model, progress) for model in models] + present_weights(progress)
    distinct = {each.pipeline.fingerprint: each for each in found or [find_weights(None, progress)]}
    paths = _spread(folder.paths, IN_BATCHES)
    some = PhotoFolder(folder.root, paths, [], dict(zip(paths, paths, strict=True)))  # who is who does not matter
    return [_timed(weights, some, device, progress) for weights in distinct.values()]


def _spread(paths: list[str], most: int) -> list[str]:
    count = min(most, len(paths))
    return [paths[at * len(paths) // count] for at in range(count)]


def _timed(weights: Weights, folder: PhotoFolder, device: str, progress: Progress) -> Speed:
    progress.report(f"Loading {weights.pipeline.weights_name}")
    from faceval_gui.vision.self_check import checked_embedder
    from faceval_gui.vision.stopwatch import latencies, network_size

    contents = (read_photo(folder.root / path) for path in _spread(folder.paths, ONE_AT_A_TIME))
    with closing(checked_embedder(weights, device, cores())) as embedder:
        embedder.suit_long_runs()
        files = [content for content in contents if isinstance(content, bytes)]
        latencies(embedder, files[:2], progress)  # the first runs are slow
        if not (seconds := latencies(embedder, files, progress)):
            raise FaceValError(f"Timing needs photos with faces, and none was found in {folder.root}.")
    started = time.perf_counter()
    faces = embed_folder(folder, ModelOptions(weights.choice, device, cache=False), progress)
    pace, where = len(folder.paths) / (time.perf_counter() - started), faces.timing.device if faces.timing else device
    return Speed(weights.pipeline.weights_name, where, seconds, pace, len(folder.paths), *network_size(weights))
