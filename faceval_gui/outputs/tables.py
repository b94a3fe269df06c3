"""The curve and the list of errors, as CSV that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import replacing
from faceval_gui.core.words import printable
from faceval_gui.stats.calibration import Calibration

MOST_ROWS = 1_000_000  # a spreadsheet holds few more


def export_curve(calibration: Calibration, path: str | Path) -> None:
    """Exact rates at up to about 2,000 thresholds."""
    curve, unit = calibration.evaluation.curve, calibration.evaluation.unit
    rows = np.column_stack([unit.of(curve.cuts), curve.fmr, curve.fnmr, curve.far, curve.frr]).tolist()
    _write(path, [f"threshold_{unit.name}", "fmr", "fnmr", "far", "frr"], rows)


def export_errors(calibration: Calibration, path: str | Path) -> None:
    """Every false accept and false reject at the threshold, worst first. This file names photos and people."""
    evaluation, unit = calibration.evaluation, calibration.evaluation.unit
    comparisons, accepts, rejects = evaluation.comparisons, calibration.false_matches, calibration.false_non_matches
    if accepts > len(comparisons.tail) or accepts + rejects > MOST_ROWS:
        raise FaceValError(f"This threshold makes {accepts + rejects:,} errors, which is too many to list.")
    named = [each for each in (evaluation.identities, evaluation.names) if each is not None]

    def rows() -> Iterator[list[object]]:
        kinds = {
            "false_accept": comparisons.ranked_tail[:accepts],
            "false_reject": comparisons.ranked_genuine[:rejects],
        }
        for kind, pairs in kinds.items():
            columns = [map(_text, side.tolist()) for each in named for side in each[pairs.photos]]
            for score, *who in zip(np.asarray(unit.of(pairs.scores)).tolist(), *columns, strict=True):
                yield [kind, score, *who]

    _write(path, ["error", unit.name, *["person_a", "person_b", "photo_a", "photo_b"][: 2 * len(named)]], rows())


def _text(words: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    words = printable(words).replace("\n", " ")
    return f"'{words}" if words.lstrip().startswith(("=", "+", "-", "@")) else words


def _write(path: str | Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    """Text is quoted, so a semicolon in a name starts no new cell. Excel needs the byte-order mark to read UTF-8."""
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows(rows)
    with replacing(Path(path).expanduser()) as file:
        file.write(text.getvalue().encode("utf-8-sig"))
