"""Another system's embeddings: an `.npz`, an `.npy` with a file of labels, or a table."""

import re
from collections import defaultdict
from pathlib import Path
from tokenize import TokenError

import numpy as np

from faceval_gui.core.errors import Ambiguous, FaceValError, explained
from faceval_gui.core.files import check_regular, read_text
from faceval_gui.sources import columns
from faceval_gui.sources.embeddings import Embeddings, check_header, check_shape
from faceval_gui.sources.groups import PERSON_COLUMNS, PHOTO_COLUMNS, plain, respelled
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.layout import name_of
from faceval_gui.sources.tables import Table, numbers, read_table, refuse
from faceval_gui.stats.comparisons import Floats

OWNERS = (*PERSON_COLUMNS, "label", "labels", "class")
LEAST_COLUMNS = 16  # where they could also be several systems' scores
LABELS_LIMIT_MB = 200


def read_npz(path: Path, given: Input) -> Embeddings:
    given.allow("read as embeddings", "metric")
    faces = Embeddings.load(path)
    if given.metric and faces.pipeline and given.metric != faces.metric:
        raise FaceValError(f"{path} holds FaceVal's own embeddings, of length 1. For L2, use --unit l2.")
    faces.metric = given.metric or faces.metric
    return faces


def read_npy(path: Path, given: Input) -> Embeddings:
    given.allow("read as embeddings", "labels", "metric", "label_column")
    check_shape((vectors := _array(path, of_vectors=True)).shape, path.name)
    if not given.labels:
        raise Ambiguous(f"{path} does not say who is in each row. Give a file with a name a line: --labels FILE")
    names, paths = _labels(file := Path(given.labels).expanduser(), len(vectors), given.label_column)
    if len(names) != len(vectors):
        raise FaceValError(f"{path} has {len(vectors):,} rows, but {file} has {len(names):,} labels.")
    return Embeddings(np.array(vectors), names, paths, metric=given.metric or "cosine", name=path.name)


def vector_columns(table: Table) -> list[str]:
    """One column of lists, or the longest run of numbered ones, such as `e0` to `e511`. Empty if there is neither."""
    if lists := [name for name in table.names[:50] if (some := table.some(name)) and re.match(r"\[[-+\d\s.]", some[0])]:
        return [name for name in lists if columns.words(name) & {"embedding", "embeddings", "vector", "encoding"}][:1]
    if table.cells.titles is None:
        return table.names[1:] if len(table.names) > LEAST_COLUMNS else []
    runs: defaultdict[str, list[str]] = defaultdict(list)
    for name in table.names:
        if (stem := name.rstrip("0123456789")) != name and not columns.words(stem) & (columns.SCORES | columns.PEOPLE):
            runs[stem].append(name)
    longest, owner = max(runs.values(), key=len, default=[]), owner_column(table)
    if not owner or len(longest) < 2 or not table.is_numeric(longest[0]):
        return []
    could_be_scores = any(columns.holds_labels(table, name) for name in table.names if name not in longest)
    return [] if could_be_scores and len(longest) < LEAST_COLUMNS else longest


def owner_column(table: Table) -> str | None:
    """`id` and `name` come last, as they often stand for the photo."""
    return table.first_of(sorted(OWNERS, key=("id", "name").__contains__))


def of_table(table: Table, given: Input) -> Embeddings:
    from faceval_gui.sources.dataframes import pl

    given.allow("read as embeddings", "metric", "label_column", "sheet")
    owner = table.column(given.label_column) if given.label_column else owner_column(table)
    if not (owner := owner or (table.names[0] if table.cells.titles is None else None)):
        raise Ambiguous(f"Say which column of {table.path} names the person, with --label-column: {table.listing()}.")
    names, photo = vector_columns(table), table.first_of(PHOTO_COLUMNS)
    rows = table.rows(owner, *filter(None, [photo]), *names, numeric=names)
    refuse(rows, pl.col(owner) == "", owner, table.path, "Each row needs a person.")
    summary = pl.col(owner).str.to_lowercase().is_in(("total", "sum", "mean", "average"))
    refuse(rows.tail(1), summary, owner, table.path, "Remove the row that sums up the others.")
    vectors: Floats
    if len(names) > 1:
        vectors = np.empty((len(rows), len(names)), np.float32)
        for place, name in enumerate(names):
            with np.errstate(over="ignore"):
                vectors[:, place] = numbers(rows, name, table.path)
    else:
        lists = rows[names[0]]
        lists = lists.str.extract_all(r"[^\s\[\],;]+") if lists.dtype == pl.String else lists
        lists = lists.cast(pl.List(pl.Float32), strict=False)
        if (lengths := lists.list.len().fill_null(0)).n_unique() > 1:
            line = rows["#"].filter(lengths != lengths[0])[0]
            raise FaceValError(f"The embedding in line {line} of {table.path} has another length than the first.")
        vectors = lists.list.to_array(max(1, lengths[0])).to_numpy()
    if (wrong := ~np.isfinite(vectors).all(1) | ~vectors.any(1)).any():
        raise FaceValError(
            f"The embedding in line {rows['#'][int(wrong.argmax())]} of {table.path} is all zeros, or has a value that "
            f"is missing or not a finite number; {wrong.sum():,} of {len(rows):,} are like that."
        )
    people, paths = respelled(rows[owner].to_list()), rows[photo].to_list() if photo else None
    faces = Embeddings(vectors, people, paths, metric=given.metric or "cosine", name=table.path.name)
    faces.reading = f"people in '{table.title(owner)}', {vectors.shape[1]:,} numbers each"
    return faces


def _array(path: Path, of_vectors: bool = False) -> np.ndarray:
    """Mapped, so that its shape is known before it is read."""
    faults = ValueError, EOFError, TokenError, SyntaxError, TypeError, OverflowError
    with explained(f"read {path}, which is cut off, holds Python objects or is no .npy file", *faults):
        check_regular(path)
        if of_vectors:
            with path.open("rb") as start:
                check_header(start, path.name)
        return np.lib.format.open_memmap(path, "r")  # type: ignore[no-any-return, no-untyped-call, unused-ignore]


def _labels(path: Path, rows: int, column: str | None) -> tuple[np.ndarray | list[str], list[str] | None]:
    if path.suffix.lower() == ".npy":
        return np.array(np.atleast_1d(_array(path))), None
    wanted = {name_of(column)} if column else set(OWNERS)
    try:
        table = read_table(path, lambda names: bool(names & wanted), f"the column '{column}'")
    except FaceValError:
        if column:
            raise
        lines = [line.strip().strip('"') for line in read_text(path, LABELS_LIMIT_MB).splitlines() if plain(line)]
        if len(lines) == rows == len(set(lines)) and re.search(r"[,;\t]", lines[0]):
            raise Ambiguous(f"{path} has several columns. Give it a header row, such as: path,identity") from None
        return respelled(lines), None
    owner = name_of(column) if column else owner_column(table)
    photo = table.first_of(PHOTO_COLUMNS)
    found = table.rows(owner or "", *filter(None, [photo]))
    return respelled(found[owner or ""].to_list()), found[photo].to_list() if photo else None
