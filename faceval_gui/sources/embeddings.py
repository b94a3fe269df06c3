"""Embeddings with the person behind each, and their `.npz` file."""

import hashlib
import json
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.face import FACE, MOST_DIMENSIONS
from faceval_gui.core.files import replacing
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.provenance import Provenance, Skipped, Timing
from faceval_gui.core.units import COSINE, DISTANCE
from faceval_gui.sources import archives
from faceval_gui.sources.inputs import Input, Metric

FORMAT_VERSION = 1
MOST_ROWS = 2_000_000
VECTOR_KEYS = ("embeddings", "vectors", "encodings", "X")
IDENTITY_KEYS = ("identities", "labels", "names", "y")
DETAILS = {name: FACE[name] for name in FACE.names or () if name != "embedding"}


class Embeddings:
    """`vectors` [n, d] and the `identities` [n] of the people in them.

    They are compared by cosine similarity or, with `metric="l2"`, by the distance between them as they are. With
    `probes` [n], only pairs of a probe and another photo are compared.

    `details` holds what else is known of each face, as arrays with n rows, under the names in `DETAILS`.
    """

    def __init__(
        self,
        vectors: ArrayLike,
        identities: ArrayLike,
        paths: ArrayLike | None = None,
        *,
        metric: Metric = "cosine",
        probes: ArrayLike | None = None,
        pipeline: Pipeline | None = None,
        skipped: Sequence[Skipped] = (),
        details: Mapping[str, NDArray[Any]] | None = None,
        name: str = "embeddings",
    ) -> None:
        with explained(f"read the vectors in {name} as a table of numbers", ValueError, TypeError):
            check_shape(np.shape(vectors), name)
            with np.errstate(over="ignore", invalid="ignore"):
                self.vectors: NDArray[np.float32] = np.asarray(vectors, dtype=np.float32)
        self.metric, self.reading = Input(name, metric=metric).metric or "cosine", ""
        self.probes = None if probes is None else np.asarray(probes, bool)
        if self.probes is not None and self.probes.shape != (len(self),):
            raise FaceValError(f"{name} has {len(self):,} vectors, but its probes have shape {self.probes.shape}.")
        self.name, self.pipeline, self.skipped = name, pipeline, tuple(skipped)
        self.identities = self._per_row("identities", identities)
        self.paths = None if paths is None else self._per_row("paths", paths)
        self.details = dict(details or {})
        self.timing: Timing | None = None
        self.device = "auto"  # where its pairs are scored, if they are very many
        unnamed = self.identities == ""
        if unnamed.any():
            raise FaceValError(f"Row {unnamed.argmax()} of {name} (counting from 0) has no identity.")
        with np.errstate(over="ignore", invalid="ignore"):
            squares = 8 * np.einsum("ij,ij->i", self.vectors, self.vectors)  # with room for a distance
        unusable = ~(np.isfinite(squares) & (squares > 0))
        if unusable.any():
            raise FaceValError(
                f"Row {unusable.argmax()} of {name} (counting from 0) is all zeros or holds a value that is not a "
                f"finite number; {unusable.sum():,} of {len(self):,} rows are like that."
            )

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def provenance(self) -> Provenance:
        several: tuple[str, ...] = ()
        if self.paths is not None and "faces" in self.details:
            several = tuple(self.paths[self.details["faces"] > 1].tolist())
        parts = [self.reading] * bool(self.reading)
        parts += ["each probe against each gallery photo"] * (self.probes is not None)
        metric, words = (DISTANCE.name, "raw L2 distance") if self.metric == "l2" else (COSINE, "cosine similarity")
        parts += [f"compared by {words}"] * (not self.pipeline)
        about: dict[str, Any] = {"timing": self.timing, "reading": "; ".join(parts), "raw_l2": self.metric == "l2"}
        return Provenance(self.name, metric, self.pipeline, len(self), self.skipped, several, **about)

    def only(
        self, rows: Any, identities: ArrayLike | None = None, skipped: Sequence[Skipped] | None = None
    ) -> "Embeddings":
        """These rows, perhaps under other `identities`."""
        part = Embeddings(
            self.vectors[rows],
            self.identities[rows] if identities is None else identities,
            None if self.paths is None else self.paths[rows],
            metric=self.metric,
            probes=None if self.probes is None else self.probes[rows],
            pipeline=self.pipeline,
            skipped=self.skipped if skipped is None else skipped,
            details={name: values[rows] for name, values in self.details.items()},
            name=self.name,
        )
        part.reading, part.timing, part.device = self.reading, self.timing, self.device
        return part

    @cached_property
    def names(self) -> NDArray[np.str_]:
        """What edits and findings call each photo: its path or, unless every path is different, its person and row."""
        if self.paths is not None and len(set(self.paths.tolist())) == len(self):
            return self.paths
        return np.array([f"{person}/row {row}" for row, person in enumerate(self.identities.tolist())], str)

    @cached_property
    def fingerprint(self) -> str:
        """Of the vectors, and of whose they are. It gives back neither."""
        people = np.unique(self.identities, return_inverse=True)[1].astype("<i8")
        digest = hashlib.sha256(np.ascontiguousarray(self.vectors).data)
        digest.update(people.data)
        return digest.hexdigest()

    @property
    def has_features(self) -> bool:
        return set(DETAILS) <= set(self.details) and self.vectors.shape[1:] == FACE["embedding"].shape

    @property
    def has_looks(self) -> bool:
        """It came through FaceVal's own detector, with whichever model."""
        return set(DETAILS) - {"features"} <= set(self.details)

    def records(self, rows: Any = slice(None)) -> NDArray[np.void]:
        """As `FACE` records, which is what a gate judges."""
        if not self.has_features:
            raise FaceValError(
                f"{self.name} has embeddings alone, without the features that a FaceNet weights file gives. "
                "Use the photos with such a model, or import a score for each one."
            )
        faces = np.empty(len(vectors := self.vectors[rows]), FACE)
        faces["embedding"] = vectors
        for name in DETAILS:
            faces[name] = self.details[name][rows]
        return faces

    def arrays(self) -> dict[str, Any]:
        about = {
            "version": FORMAT_VERSION,
            "pipeline": self.pipeline and asdict(self.pipeline),
            "timing": self.timing and asdict(self.timing),
            "skipped": [vars(file) for file in self.skipped],
            "metric": self.metric,
            "reading": self.reading,
        }
        arrays = {"faceval": json.dumps(about).encode(), "embeddings": self.vectors, "identities": self.identities}
        optional = {"paths": self.paths, "probes": self.probes}
        return arrays | self.details | {key: array for key, array in optional.items() if array is not None}

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            np.savez(file, **self.arrays())

    @classmethod
    def load(cls, path: str | Path) -> "Embeddings":
        with archives.opened(Path(path), "an .npz file") as file:
            with zipfile.ZipFile(path) as archive:
                for member in {f"{key}.npy" for key in VECTOR_KEYS} & set(archive.namelist()):
                    with archive.open(member) as start:
                        check_header(start, Path(path).name)
            return cls.from_arrays(file, Path(path).name)

    @classmethod
    def from_arrays(cls, arrays: archives.Arrays, name: str) -> "Embeddings":
        keys = [next((key for key in keys if key in arrays), "") for keys in (VECTOR_KEYS, IDENTITY_KEYS)]
        if not all(keys):
            raise FaceValError(
                f"{name} needs arrays named 'embeddings' and 'identities', but holds: {', '.join(arrays) or 'none'}."
            )
        with explained(f"read FaceVal's own record in {name}", ValueError, TypeError, KeyError, AttributeError):
            about = json.loads(arrays["faceval"].item()) if "faceval" in arrays else None
            if about and about["version"] > FORMAT_VERSION:
                raise FaceValError(f"{name} was written by a newer FaceVal. Upgrade to open it.")
            pipeline = archives.validated(Pipeline, about["pipeline"]) if about and about["pipeline"] else None
            timing = archives.validated(Timing, about["timing"]) if about and about.get("timing") else None
            skipped = archives.validated(list[Skipped], about["skipped"]) if about else []
            metric, reading = (about or {}).get("metric", "cosine"), str((about or {}).get("reading", ""))
        vectors, identities = (_plain(arrays, key, name) for key in keys)
        paths, probes = (_plain(arrays, key, name) if key in arrays else None for key in ("paths", "probes"))
        given = {key: _plain(arrays, key, name) for key in DETAILS if about and key in arrays}
        details = {
            key: array
            for key, array in given.items()
            if (array.shape, array.dtype) == ((*vectors.shape[:1], *DETAILS[key].shape), DETAILS[key].base)
        }
        known: dict[str, Any] = {"metric": metric, "probes": probes, "pipeline": pipeline, "skipped": skipped}
        faces = cls(vectors, identities, paths, details=details, name=name, **known)
        faces.timing, faces.reading = timing, reading
        return faces

    def _per_row(self, what: str, given: ArrayLike) -> NDArray[np.str_]:
        with explained(f"read the {what} in {self.name} as text", ValueError, TypeError):
            raw = archives.sound_text(np.asarray(given))
            values = np.strings.decode(raw, "utf-8") if raw.dtype.kind == "S" else raw.astype(str)
        if raw.dtype.kind in "fO":
            values[(raw != raw) | np.equal(raw.astype(object), np.array(None))] = ""
        if values.shape not in ((len(self),), (len(self), 1)):
            raise FaceValError(f"{self.name} has {len(self):,} vectors, but its {what} have shape {values.shape}.")
        return values.ravel()


def check_header(start: IO[bytes], name: str) -> None:
    """Of an array in NumPy's format, before any room is made for it."""
    if np.lib.format.read_magic(start) == (1, 0):
        check_shape(np.lib.format.read_array_header_1_0(start)[0], name)


def check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise FaceValError(f"{name} needs one row of numbers per photo, but has shape {shape}.")
    for count, most, what in zip(shape, (MOST_ROWS, MOST_DIMENSIONS), ("embeddings", "dimensions"), strict=True):
        if count > most:
            raise FaceValError(f"{name} has {count:,} {what}, above the limit of {most:,}.")


def _plain(arrays: archives.Arrays, key: str, name: str) -> NDArray[Any]:
    try:
        return arrays[key]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        raise FaceValError(
            f"'{key}' in {name} is stored as Python objects, which are not safe to load. Save it again "
            f"as numpy.array({key}, dtype={'float' if key in VECTOR_KEYS else 'str'})."
        ) from error
