"""Scores from another system: two arrays, or a table with `label` and `score` columns."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.provenance import Skipped
from faceval_gui.sources.tables import read_table
from faceval_gui.stats.comparisons import Floats

LARGEST_SCORE = 1e30
GENUINE = ("1", "1.0", "true", "yes", "same", "genuine")
IMPOSTOR = ("0", "0.0", "-1", "-1.0", "false", "no", "different", "impostor", "imposter")
MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")


class Scores:
    """Scores of same-person (`genuine`) and different-person (`impostor`) pairs. Higher must mean more alike.

    NaN stands for an attempt that gave no score, and counts as a failure to acquire.
    """

    def __init__(
        self, *, genuine: ArrayLike, impostor: ArrayLike, name: str = "scores", skipped: Sequence[Skipped] = ()
    ) -> None:
        self.name, self.skipped = name, tuple(skipped)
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
        return scores


def read_scores(path: Path) -> Scores:
    import polars as pl

    wanted = "a 'label' and a 'score' column, such as: label,score"
    rows = read_table(path, {"label", "score"}.issubset, wanted).rows("label", "score")
    label, score = pl.col("label").str.to_lowercase(), pl.col("score")

    def refuse(wrong: pl.Expr, column: str, advice: str) -> None:
        if len(found := rows.filter(wrong).head(1)):
            raise FaceValError(f"Line {found['#'][0]} of {path} has the {column} '{found[column][0][:40]}'. {advice}")

    refuse(~label.is_in(GENUINE + IMPOSTOR), "label", "Use 1 for the same person and 0 for different people.")
    rows = rows.with_columns(value=score.cast(pl.Float64, strict=False))
    if rows["value"].has_nulls():  # perhaps a typographic minus sign, or full-width digits
        rows = rows.with_columns(score.str.normalize("NFKC").str.replace("\u2212", "-"))
        rows = rows.with_columns(value=score.cast(pl.Float64, strict=False))
    if rows["value"].has_nulls() and not rows["score"].str.contains(".", literal=True).any():
        grouped = score.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
        if not len(rows.filter(score.str.contains(",") & ~grouped)):
            refuse(
                grouped, "score", "Its comma could mark decimals or thousands. Save the scores with a decimal point."
            )
        rows = rows.with_columns(value=score.str.replace(",", ".").cast(pl.Float64, strict=False))
    if rows["value"].has_nulls():
        unread = pl.col("value").is_null() & ~score.str.to_lowercase().is_in(MISSING)
        refuse(unread, "score", "Use a plain number, or leave it empty for a failed capture.")
    refuse(pl.col("value").is_infinite(), "score", "Scores must be finite.")

    values, genuine = rows["value"].to_numpy(), rows.select(label.is_in(GENUINE)).to_series().to_numpy()
    skipped = [Skipped(f"line {line}", "no score") for line in rows["#"].to_numpy()[np.isnan(values)]]
    scores = Scores(genuine=values[genuine], impostor=values[~genuine], name=path.name, skipped=skipped)
    scores.labels = genuine
    return scores
