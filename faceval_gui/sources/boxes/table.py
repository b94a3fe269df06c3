"""Tables: a row for each detection, or for each photo's quality score and its reference."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.boxes.common import LARGEST, Reported, check_boxes, check_count, check_file
from faceval_gui.sources.tables import numbers, read_table, refuse
from faceval_gui.stats.boxes import LANDMARKS, blank_boxes
from faceval_gui.stats.regression import QualityScores

PHOTO = ("path", "photo", "file", "file_name", "filename", "image", "image_id")
SCORE = ("score", "confidence", "conf")
CLASS = ("class", "label", "category", "category_id")
CORNERS = (("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"), ("left", "top", "right", "bottom"))
SIZED = (("x", "y", "width", "height"), ("x", "y", "w", "h"), ("left", "top", "width", "height"))
QUALITY = ("score", "quality", "prediction", "predicted")
REFERENCE = ("reference", "rating", "truth", "mos")
SUMMARY = r"(?i)^((grand |sub)?totals?|sum|mean|average):?$"


def read_box_table(path: Path) -> Reported:
    """Corners come first, since a width and height beside them are the photo's."""
    from faceval_gui.sources.dataframes import pl

    def sides(names: Collection[str]) -> tuple[str, ...]:
        return next((each for each in CORNERS + SIZED if set(each) <= set(names)), ())

    check_file(path)
    table = read_table(
        path,
        lambda names: bool(_first(PHOTO, names) and _first(SCORE, names) and sides(names)),
        "each detection's photo, box and confidence, such as: path,x,y,width,height,score",
    )
    photo, score, label = (_first(each, table.names) for each in (PHOTO, SCORE, CLASS))
    points = [name for name in LANDMARKS if f"{name}_x" in table.names]
    box = sides(table.names)
    rows = table.rows(
        photo, score, *box, *filter(None, [label]), *(f"{name}_{axis}" for name in points for axis in "xy")
    )
    rows = rows.filter(pl.any_horizontal(pl.col(score, *box) != ""))  # a photo in which nothing was found
    check_count(len(rows), path)
    for name in (photo, score, *box):
        refuse(rows, pl.col(name) == "", name, path, "Each detection needs one.")
    if any(rows[name].str.contains(r",\d{1,2}$|,\d{4}|^0,").any() for name in (score, *box)):
        for name in box:
            advice = "Other numbers have a decimal comma, so its point may mark thousands. Save them without that mark."
            refuse(rows, pl.col(name).str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$"), name, path, advice)
    boxes = blank_boxes(len(rows))
    boxes["score"] = numbers(rows, score, path)
    boxes["box"] = np.column_stack([numbers(rows, name, path) for name in box])
    if box in CORNERS:
        boxes["box"][:, 2:] -= boxes["box"][:, :2]
    for name in points:
        boxes["landmarks"][:, LANDMARKS.index(name)] = np.column_stack(
            [numbers(rows, f"{name}_{a}", path) for a in "xy"]
        )
    check_boxes(boxes, lambda at: f"Line {rows['#'][at]} of {path}")
    classes = rows[label].to_list() if label else [""] * len(rows)
    return Reported(path, boxes, rows[photo].to_list(), classes, photo == "image_id", label == "category_id")


def read_quality(path: Path) -> QualityScores:
    from faceval_gui.sources.dataframes import pl

    check_file(path)
    table = read_table(
        path,
        lambda names: all(_first(each, names) for each in (PHOTO, QUALITY, REFERENCE)),
        "each photo, its quality score and the reference, such as: path,score,reference",
    )
    photo, *columns = (_first(each, table.names) for each in (PHOTO, QUALITY, REFERENCE))
    rows = table.rows(photo, *columns)
    rows = rows.filter(pl.any_horizontal(pl.col(*columns) != "") | pl.col(photo).str.contains(r"\w"))
    refuse(rows, pl.col(photo).str.contains(SUMMARY), photo, path, "Remove rows that sum up the others.")
    scores, references = (numbers(rows, name, path) for name in columns)
    for name, values in zip(columns, (scores, references), strict=True):
        refuse(rows, pl.lit(pl.Series(np.abs(values) > LARGEST)), name, path, f"It must be within {LARGEST:,.0f}.")
    if not (both := ~np.isnan(scores + references)).any():
        raise FaceValError(f"No row of {path} has both a {columns[0]} and a {columns[1]}.")
    refuse(rows, pl.col(photo) == "", photo, path, "Each row needs its photo.")
    photos = rows[photo].filter(pl.Series(both)).to_list()
    return QualityScores(path.name, photos, scores[both], references[both], int((~both).sum()))


def _first(choices: Sequence[str], names: Collection[str]) -> str:
    return next((name for name in choices if name in names), "")
