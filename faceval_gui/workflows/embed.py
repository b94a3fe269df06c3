"""A folder of photos to embeddings."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import FACE, Failure, Outcome
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped, Timing
from faceval_gui.core.threads import cores, in_order
from faceval_gui.core.words import counted
from faceval_gui.sources.embeddings import DETAILS, Embeddings
from faceval_gui.sources.folders import PhotoFolder, read_photo
from faceval_gui.stats.nesting import people_of
from faceval_gui.vision.cache import Cache
from faceval_gui.vision.weights import Weights, find_weights

if TYPE_CHECKING:
    from faceval_gui.vision.embedder import Embedder

BATCH = 32  # below 16 faces, torch leaves its fast CPU kernels
MOST_THREADS = 16
LONG_RUN = 500  # photos, which repay the time that it takes to compile the network
BYTES_AT_ONCE = 64_000_000  # of files, in each thread

Faces = Callable[[], Embeddings]
OnPartial = Callable[[Faces], None]
"""Called after each batch with a function that gives the embeddings so far."""


@dataclass(frozen=True)
class ModelOptions:
    """How photos are read. `model` is a name or a weights file."""

    model: str | Path | None = None
    device: str = "auto"
    cache: bool = True


def embed_folder(
    folder: PhotoFolder,
    options: ModelOptions,
    progress: Progress,
    on_partial: OnPartial | None = None,
    may_be_empty: bool = False,
) -> Embeddings:
    weights = find_weights(options.model, progress)
    faces, total = np.empty(0, FACE), len(folder.paths)
    paths: list[str] = []
    failed: list[Skipped] = []

    def so_far() -> Embeddings:
        return _gathered(folder, faces[: len(paths)], paths, failed, weights)

    progress.report("Reading faces", 0, total, "photos")
    started = time.perf_counter()
    with closing(_Run(folder, weights, options, progress)) as run:
        for batch in run.batches():
            for path, outcome in batch:
                if isinstance(outcome, Failure):
                    failed.append(Skipped(path, outcome.reason))
                else:
                    faces = faces if paths else np.empty(total, outcome.dtype)
                    faces[len(paths)] = outcome
                    paths.append(path)
            progress.report("Reading faces", len(paths) + len(failed), total, "photos")
            if on_partial:
                on_partial(so_far)
    result = so_far()
    if run.device and run.embedded >= 0.95 * total:
        result.timing = Timing(total, time.perf_counter() - started, run.device)
    if not (paths or may_be_empty):
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in result.provenance.skipped_by_reason.items())
        raise FaceValError(f"No photo in {folder.root} gave a face ({reasons}).")
    return result


def _gathered(
    folder: PhotoFolder, found: NDArray[np.void], paths: list[str], failed: list[Skipped], weights: Weights
) -> Embeddings:
    people, level = list(map(folder.person, paths)), 1
    if folder.is_nested and paths and all("/" in path for path in paths):
        level, people = people_of(found["embedding"], paths, folder.level)
    if folder.people or level > 1:
        names = set(people)

        def owner(path: str) -> str:
            parts = path.split("/")[:-1][:level]
            return folder.person(path) if folder.people else parts[-1] if parts[-1] in names else "/".join(parts)

        failed = [replace(file, owner=owner(file.path)) for file in failed]
    faces = Embeddings(
        found["embedding"],
        people,
        paths,
        probes=None if folder.probes is None else [path in folder.probes for path in paths],
        pipeline=weights.pipeline,
        skipped=failed + folder.ignored,
        details={key: found[key] for key in DETAILS if found.dtype[key].itemsize},
        name=folder.name or folder.root.resolve().name,
    )
    if folder.is_nested:
        faces.reading = "each top folder is a person" if level == 1 else f"each folder {level} levels down is a person"
    return faces


class _Run:
    """Threads that each take a batch from the disk, through the cache, to outcomes."""

    def __init__(self, folder: PhotoFolder, weights: Weights, options: ModelOptions, progress: Progress) -> None:
        self._folder, self._weights, self._device, self._progress = folder, weights, options.device, progress
        self._threads = min(cores(), MOST_THREADS, len(folder.paths))
        self._cache = Cache(weights.pipeline) if options.cache else None
        self._pool = ThreadPoolExecutor(self._threads, "faceval-embed")
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()
        self.embedded, self.device = 0, ""

    def batches(self) -> Iterator[list[tuple[str, Outcome]]]:
        """In the folder's order."""
        paths = self._folder.paths
        first = read_photo(self._folder.root / paths[0])
        if not self._cache or (isinstance(first, bytes) and not self._cache.get([self._cache.key(first)])):
            self._loaded()  # the device says how large a batch should be

        def batches() -> Iterator[list[str]]:
            done = 0
            while done < len(paths):
                most = self._embedder.room.photos if self._embedder and self._embedder.device.type != "cpu" else BATCH
                yield paths[done : (done := done + min(most, -(-len(paths) // self._threads)))]

        return in_order(self._pool, self._batch, batches(), self._threads)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        if self._cache:
            self._cache.close()
        if self._embedder:
            self._embedder.close()

    def _batch(self, paths: Sequence[str]) -> list[tuple[str, Outcome]]:
        results: list[Outcome] = []
        while len(results) < len(paths):
            self._progress.check()
            contents, size = list[bytes | Failure](), 0
            for path in paths[len(results) :]:
                contents.append(content := read_photo(self._folder.root / path))
                if (size := size + len(content) if isinstance(content, bytes) else size) > BYTES_AT_ONCE:
                    break
            outcomes = iter(self._outcomes([content for content in contents if isinstance(content, bytes)]))
            results += [content if isinstance(content, Failure) else next(outcomes) for content in contents]
        return list(zip(paths, results, strict=True))

    def _outcomes(self, contents: list[bytes]) -> list[Outcome]:
        if not self._cache:
            return self._embed(contents)
        keys = [self._cache.key(content) for content in contents]
        known = self._cache.get(keys)
        if missing := {key: content for key, content in zip(keys, contents, strict=True) if key not in known}:
            fresh = dict(zip(missing, self._embed(list(missing.values())), strict=True))
            self._cache.put(fresh)
            known |= fresh
        return [known[key] for key in keys]

    def _embed(self, contents: list[bytes]) -> list[Outcome]:
        with self._loading:
            before, self.embedded = self.embedded, self.embedded + len(contents)
        # Not at the first photo, since a folder that is nearly all cached is no long run.
        if before < BATCH <= before + len(contents) and len(self._folder.paths) >= LONG_RUN:
            self._loaded().suit_long_runs()
        return self._loaded().embed(contents, self._progress)

    def _loaded(self) -> "Embedder":
        with self._loading:
            if self._embedder is None:
                # Importing torch takes seconds, and a folder that is all in the cache never needs it.
                from faceval_gui.vision.self_check import checked_embedder

                self._embedder = checked_embedder(self._weights, self._device, cores() // self._threads)
                kind = self._embedder.device.type
                self.device = f"CPU, {counted(cores(), 'core')}" if kind == "cpu" else kind.upper()
            return self._embedder
