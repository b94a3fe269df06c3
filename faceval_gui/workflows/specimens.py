"""Further faces for a rejection study: a folder of non-faces, and degraded copies of the user's own photos."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import FACE, NO_FACE, Failure
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.progress import Progress
from faceval_gui.core.threads import cores, in_order
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PhotoFolder, read_photo
from faceval_gui.stats.rejection import Faces
from faceval_gui.stats.rejection.study import NonFaces
from faceval_gui.vision import degrade
from faceval_gui.vision.crop import cut
from faceval_gui.vision.decode import decode
from faceval_gui.vision.self_check import checked_embedder
from faceval_gui.vision.weights import weights_for
from faceval_gui.workflows.album import Album
from faceval_gui.workflows.embed import BATCH, MOST_THREADS, ModelOptions

T = TypeVar("T")
U = TypeVar("U")

Recipe = tuple[int, degrade.Change, float]
"""A row of the user's faces, what to do to its crop, and how strongly."""


class Specimens:
    """Runs the network that gave `faces`. Close it when done."""

    def __init__(self, faces: Embeddings, root: Path | None, options: ModelOptions, seed: int) -> None:
        self._faces, self._album, self._seed = faces, root and Album(faces, root), seed
        self._threads, self._progress = min(cores(), MOST_THREADS), Progress.current()
        faces.records(slice(0))  # only FaceNet gives the features
        weights = weights_for(faces.pipeline, faces.name, options.model, self._progress)
        self._embedder = checked_embedder(weights, options.device, cores() // self._threads)

    def close(self) -> None:
        self._embedder.close()

    def non_faces(self, folder: PhotoFolder) -> NonFaces:
        """A picture in which no face is found is scored whole. Each subfolder is a kind."""

        def read(paths: Sequence[str]) -> list[tuple[str, np.void]]:
            files = {path: data for path in paths if isinstance(data := read_photo(folder.root / path), bytes)}
            found = dict(zip(files, self._embedder.embed(list(files.values()), self._progress), strict=True))
            views = {path: decode(files[path]) for path, each in found.items() if each is NO_FACE}
            whole = {path: view for path, view in views.items() if not isinstance(view, Failure)}
            faces = self._embedder.describe([degrade.square(view.pixels) for view in whole.values()], self._progress)
            for face, (path, view) in zip(faces, whole.items(), strict=True):
                face["box"][2:], found[path] = np.multiply(view.pixels.shape[1::-1], view.reduction), face
            return [(path, each) for path, each in found.items() if not isinstance(each, Failure)]

        if not (found := list(self._map("Reading non-faces", read, folder.paths))):
            raise FaceValError(f"No picture in {folder.root} could be read.")
        kinds = np.array([path.partition("/")[0] if "/" in path else folder.root.name for path, _ in found])
        faces = np.array([face for _, face in found], FACE)
        return NonFaces(faces, kinds, folder.root.name, unreadable=len(folder.paths) - len(found))

    def copies(self, step: str, recipes: Sequence[Recipe]) -> Faces:
        """A copy keeps its source's box, landmarks and confidence, since the detector is not run again."""
        numbered = list(enumerate(recipes))

        def make(some: Sequence[tuple[int, Recipe]]) -> list[np.void]:
            crops = {row: self._crop(row) for row in {row for _, (row, _, _) in some}}
            changed = [
                change(crops[row], float(strength), np.random.default_rng([self._seed, number]))
                for number, (row, change, strength) in some
            ]
            return self._embedder.describe(changed, self._progress)

        faces = np.array(list(self._map(step, make, numbered)), FACE)
        for name in ("box", "landmarks", "confidence", "faces"):
            faces[name] = self._faces.details[name][[row for row, _, _ in recipes]]
        return faces

    def _crop(self, row: int) -> degrade.Pixels:
        assert self._album
        photo = self._album.near(name := str(self._faces.names[row]), Pipeline.crop_px)
        if isinstance(photo, Failure) or photo.box is None or not (part := cut(photo.pixels, photo.box)).size:
            cause = photo.reason if isinstance(photo, Failure) else "it has changed"
            raise FaceValError(f"This needs the photos, and {self._album.root / name} is of no use: {cause}.")
        return degrade.square(part)

    def _map(self, step: str, work: Callable[[Sequence[T]], list[U]], items: Sequence[T]) -> Iterator[U]:
        batches = (items[first : first + BATCH] for first in range(0, len(items), BATCH))
        pool = ThreadPoolExecutor(self._threads, "faceval-specimens")
        try:
            for done, results in enumerate(in_order(pool, work, batches, self._threads), 1):
                self._progress.report(step, min(done * BATCH, len(items)), len(items), "pictures")
                yield from results
        finally:
            pool.shutdown(cancel_futures=True)
