"""Embeddings with the person behind each, and their `.npz` file."""

import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.files import replacing
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.provenance import Provenance, Skipped

FORMAT_VERSION = 1
LIMIT_MB = 16_000
DETAILS = ("features", "box", "landmarks", "confidence", "faces")


class Embeddings:
    """`vectors` [n, d] and the `identities` [n] of the people in them. They are compared by cosine similarity.

    `details` holds what else is known of each face, as arrays with n rows, under the names in `DETAILS`.
    """

    def __init__(
        self,
        vectors: ArrayLike,
        identities: ArrayLike,
        paths: ArrayLike | None = None,
        *,
        pipeline: Pipeline | None = None,
        skipped: Sequence[Skipped] = (),
        details: Mapping[str, NDArray[Any]] | None = None,
        name: str = "embeddings",
    ) -> None:
        with explained(f"read the vectors in {name} as a table of numbers", ValueError, TypeError):
            self.vectors: NDArray[np.float32] = np.asarray(vectors, dtype=np.float32)
        if self.vectors.ndim != 2:
            raise FaceValError(f"{name} needs one row of numbers per photo, but has shape {self.vectors.shape}.")
        self.name, self.pipeline, self.skipped = name, pipeline, tuple(skipped)
        self.identities = self._per_row("identities", identities)
        self.paths = None if paths is None else self._per_row("paths", paths)
        self.details = dict(details or {})
        unnamed = self.identities == ""
        if unnamed.any():
            raise FaceValError(f"Row {unnamed.argmax()} of {name} (counting from 0) has no identity.")
        squares = np.einsum("ij,ij->i", self.vectors, self.vectors)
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
        return Provenance(self.name, "cosine_similarity", self.pipeline, len(self), self.skipped, several)

    def save(self, path: str | Path) -> None:
        about = {
            "version": FORMAT_VERSION,
            "pipeline": self.pipeline and asdict(self.pipeline),
            "skipped": [asdict(file) for file in self.skipped],
        }
        arrays: dict[str, Any] = {"embeddings": self.vectors, "identities": self.identities, **self.details}
        if self.paths is not None:
            arrays["paths"] = self.paths
        with replacing(Path(path)) as file:
            np.savez(file, faceval=json.dumps(about).encode(), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Embeddings":
        path = Path(path)
        arrays = _read_arrays(path)
        with explained(f"read FaceVal's own record in {path}", ValueError, TypeError, KeyError):
            about = json.loads(arrays["faceval"].item()) if "faceval" in arrays else None
            if about and about["version"] > FORMAT_VERSION:
                raise FaceValError(f"{path} was written by a newer FaceVal. Upgrade to open it.")
            pipeline = Pipeline(**about["pipeline"]) if about and about["pipeline"] else None
            skipped = [Skipped(**file) for file in about["skipped"]] if about else []
        rows = arrays["embeddings"].shape[:1]
        details = {key: arrays[key] for key in DETAILS if about and key in arrays and arrays[key].shape[:1] == rows}
        return cls(
            arrays["embeddings"],
            arrays["identities"],
            arrays.get("paths"),
            pipeline=pipeline,
            skipped=skipped,
            details=details,
            name=path.name,
        )

    def _per_row(self, what: str, given: ArrayLike) -> NDArray[np.str_]:
        with explained(f"read the {what} in {self.name} as text", ValueError, TypeError):
            raw = np.asarray(given)
            values = np.strings.decode(raw, "utf-8") if raw.dtype.kind == "S" else raw.astype(str)
        if raw.dtype.kind in "fO":
            values[(raw != raw) | np.equal(raw.astype(object), np.array(None))] = ""
        if values.shape not in ((len(self),), (len(self), 1)):
            raise FaceValError(f"{self.name} has {len(self):,} vectors, but its {what} have shape {values.shape}.")
        return values.ravel()


def _read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    with explained(f"read {path} as an .npz file", zipfile.BadZipFile, zlib.error, EOFError, ValueError, MemoryError):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LIMIT_MB * 1_000_000:
                raise FaceValError(f"{path} unpacks to more than the limit of {LIMIT_MB:,} MB.")
        with np.load(path, allow_pickle=False) as file:
            if not {"embeddings", "identities"} <= set(file):
                raise FaceValError(
                    f"{path} needs arrays named 'embeddings' and 'identities', but holds: {', '.join(file) or 'none'}."
                )
            arrays = {}
            for key in set(file) & {
                "embeddings",
                "identities",
                "paths",
                "faceval",
                *(DETAILS if "faceval" in file else ()),
            }:
                try:
                    arrays[key] = file[key]
                except ValueError as error:
                    if "allow_pickle" not in str(error):
                        raise
                    raise FaceValError(
                        f"'{key}' in {path} is stored as Python objects, which are not safe to load. Save it again "
                        f"as numpy.array({key}, dtype={'float' if key == 'embeddings' else 'str'})."
                    ) from error
            return arrays
