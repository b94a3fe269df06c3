"""A deployed system's log of scores, with labels and timestamps where it has them."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceval_gui.sources.columns import truth_column
from faceval_gui.sources.score_files import open_table
from faceval_gui.sources.tables import numbers, read_table, refuse
from faceval_gui.sources.truth import labels
from faceval_gui.stats.comparisons import Floats

if TYPE_CHECKING:
    from faceval_gui.sources.dataframes import pl

TIME_COLUMNS = ("timestamp", "datetime", "created_at", "date", "time")
SCORE_COLUMNS = ("score", "similarity", "distance")


@dataclass(frozen=True)
class Log:
    scores: Floats  # NaN for a failed capture
    genuine: NDArray[np.bool_] | None
    days: NDArray[np.datetime64] | None

    def __getitem__(self, rows: NDArray[np.bool_]) -> "Log":
        genuine = None if self.genuine is None else self.genuine[rows]
        return Log(self.scores[rows], genuine, None if self.days is None else self.days[rows])


def is_log(path: Path) -> bool:
    """Any other table is read as it is for calibrating."""
    return len(names := open_table(path).names) == 1 or not set(names).isdisjoint(SCORE_COLUMNS)


def read_log(path: Path) -> Log:
    table = read_table(
        path, lambda names: not names.isdisjoint(SCORE_COLUMNS), "a 'score' column, such as: timestamp,score"
    )
    time = table.first_of(TIME_COLUMNS)
    score = next(name for name in SCORE_COLUMNS if name in table.names)
    label = truth_column(table)
    rows = table.rows(score, *filter(None, [label, time]), keep_partial=True)
    genuine = labels(rows, path, label) if label and (rows[label] != "").any() else None
    return Log(numbers(rows, score, path), genuine, _days(rows, time, path) if time else None)


def _days(rows: "pl.DataFrame", column: str, path: Path) -> NDArray[np.datetime64]:
    """The day as it was written, whatever its time zone. 03/04/2026 could be March or April, and is refused."""
    from faceval_gui.sources.dataframes import pl

    text = pl.col(column)
    written = (
        text.str.extract(r"^(\d{4}[-/]\d\d?[-/]\d\d?)").str.replace_all("/", "-").str.to_date("%Y-%m-%d", strict=False)
    )
    seconds = text.str.extract(r"^(\d{10})(?:\d{3})?(?:[.,]\d+)?$").cast(pl.Int64)
    rows = rows.with_columns(day=pl.coalesce(written, pl.from_epoch(seconds).dt.date()))
    refuse(rows, pl.col("day").is_null(), column, path, "Write it year first, as 2026-03-04 09:30, or as Unix time.")
    return rows["day"].to_numpy()
