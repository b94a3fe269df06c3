"""Scores from another system: two arrays, or a table with `label` and `score` columns."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.tables import numbers, read_table, refuse
from faceval_gui.stats.comparisons import Comparisons, Floats, Pairs
from faceval_gui.stats.curves import runs_backwards

if TYPE_CHECKING:
    import polars as pl

LARGEST_SCORE = 1e30
GENUINE = ("1", "1.0", "true", "yes", "same", "genuine")
IMPOSTOR = ("0", "0.0", "-1", "-1.0", "false", "no", "different", "impostor", "imposter")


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
        self.genuine, self.impostor = self._numbers("genuine", genuine), self._numbers("impostor", impostor)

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


def read_scores(path: Path) -> Scores:
    """They are distances if different people clearly score higher."""
    wanted = "a 'label' and a 'score' column, such as: label,score"
    rows = read_table(path, {"label", "score"}.issubset, wanted).rows("label", "score")
    genuine, values = labels(rows, path), numbers(rows, "score", path)
    skipped = [Skipped(f"line {line}", "no score") for line in rows["#"].to_numpy()[np.isnan(values)]]
    some = [(own := values[kind & ~np.isnan(values)])[:: 1 + len(own) // 20_000] for kind in (genuine, ~genuine)]
    distances = all(map(len, some)) and runs_backwards(Comparisons(Pairs(some[0]), Pairs(some[1])))
    scores = Scores(
        genuine=values[genuine], impostor=values[~genuine], distances=distances, name=path.name, skipped=skipped
    )
    scores.labels = genuine
    return scores


def labels(rows: "pl.DataFrame", path: Path) -> NDArray[np.bool_]:
    """Whether each row is a genuine pair."""
    import polars as pl

    label, advice = pl.col("label").str.to_lowercase(), "Use 1 for the same person and 0 for different people."
    refuse(rows, ~label.is_in(GENUINE + IMPOSTOR), "label", path, advice)
    return rows.select(label.is_in(GENUINE)).to_series().to_numpy()
