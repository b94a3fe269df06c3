"""Scores from another system."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.provenance import Skipped
from faceval_gui.stats.comparisons import Floats, Ints

LARGEST_SCORE = 1e30


@dataclass(frozen=True)
class Who:
    """The people behind some scores. Each pair's two [2, n] are places in the sorted `names`."""

    names: NDArray[np.str_]
    genuine: Ints
    impostor: Ints


class Scores:
    """Scores of same-person (`genuine`) and different-person (`impostor`) pairs. Higher must mean more alike.

    With `distances`, lower means more alike, and they are kept negated.
    NaN stands for an attempt that gave no score, and counts as a failure to acquire.
    """

    def __init__(
        self,
        *,
        genuine: ArrayLike,
        impostor: ArrayLike,
        distances: bool = False,
        name: str = "scores",
        skipped: Sequence[Skipped] = (),
    ) -> None:
        self.name, self.skipped, self.distances = name, tuple(skipped), distances
        self.labels: NDArray[np.bool_] | None = None  # in a table's own order
        self.who: Who | None = None
        self.reading = ""  # how its file was understood
        self.genuine, self.impostor = self._numbers("genuine", genuine), self._numbers("impostor", impostor)

    def check(self) -> None:
        """Raise `ValueError` unless the parts fit together."""
        sizes, labels, who = (len(self.genuine), len(self.impostor)), self.labels, self.who
        if labels is not None and (labels.dtype != bool or (labels.sum(), (~labels).sum()) != sizes):
            raise ValueError("its labels do not fit its scores")
        if not who:
            return
        if who.names.dtype.kind != "U" or who.names.ndim != 1:
            raise ValueError("its names are not text")
        for ends, size in zip((who.genuine, who.impostor), sizes, strict=True):
            if ends.shape != (2, size) or ends.dtype.kind != "i" or ((ends < 0) | (ends >= len(who.names))).any():
                raise ValueError("its people do not fit its scores")

    def only(self, genuine: NDArray[np.bool_], impostor: NDArray[np.bool_]) -> "Scores":
        """The chosen pairs of each kind."""
        part = Scores(genuine=self.genuine[genuine], impostor=self.impostor[impostor], name=self.name)
        part.distances, part.reading = self.distances, self.reading
        if self.labels is not None:
            kept = np.empty(len(self.labels), bool)
            kept[self.labels], kept[~self.labels] = genuine, impostor
            part.labels = self.labels[kept]
        if who := self.who:
            sides = who.genuine[:, genuine], who.impostor[:, impostor]
            present = np.bincount(np.append(*sides), minlength=len(who.names)) > 0
            part.who = Who(who.names[present], *((np.cumsum(present, dtype=np.int32) - 1)[each] for each in sides))
        return part

    def _numbers(self, kind: str, values: ArrayLike) -> Floats:
        with explained(f"read the {kind} scores as numbers", ValueError, TypeError):
            scores = (
                np.ma.filled(values.astype(float), np.nan)
                if isinstance(values, np.ma.MaskedArray)
                else np.asarray(values)
            )
            scores = scores if scores.dtype == np.float32 else scores.astype(np.float64, copy=False)
        if scores.ndim != 1:
            raise FaceValError(f"The {kind} scores must be a flat list, but have shape {scores.shape}.")
        if np.fmax.reduce(scores, initial=0) > LARGEST_SCORE or np.fmin.reduce(scores, initial=0) < -LARGEST_SCORE:
            raise FaceValError(f"{self.name} has a {kind} score that is infinite or beyond {LARGEST_SCORE:g}.")
        return -scores if self.distances else scores
