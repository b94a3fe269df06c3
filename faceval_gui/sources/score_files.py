"""Score tables, bob's files, and separate lists of genuine and impostor scores."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceval_gui.core.errors import Ambiguous
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.threads import cores
from faceval_gui.sources import columns
from faceval_gui.sources.columns import Columns, candidates, choose_columns, words
from faceval_gui.sources.inputs import SCORE_CHOICES, Input
from faceval_gui.sources.scores import Scores, Who
from faceval_gui.sources.tables import Table, number_series, numbers, read_table
from faceval_gui.sources.truth import truth
from faceval_gui.stats.comparisons import Comparisons, Floats, Ints, Pairs
from faceval_gui.stats.curves import runs_backwards

if TYPE_CHECKING:
    from faceval_gui.sources.dataframes import pl

MOST_LISTED = 1_000  # missing scores, by line
MOST_SYSTEMS = 50
SAMPLED = 20_000  # of each kind, to settle the direction


def open_table(path: str | Path, sheet: str | None = None) -> Table:
    return read_table(Path(path), columns.is_header, "its columns, such as: label,score", True, sheet)


def read_scores(table: Table, given: Input) -> list[Scores]:
    """One system for each column of scores."""
    given.allow("read as scores", *SCORE_CHOICES)
    if given.impostors:
        given.allow("a list of genuine scores", "impostors", "distances", "score_column", "sheet")
        return [_of_lists(table, open_table(Path(given.impostors).expanduser()), given)]
    if sides := side_by_side(table):
        rows = table.rows(*sides, numeric=sides)
        first, second = (numbers(rows.filter(rows[side].cast(str) != ""), side, table.path) for side in sides)
        return [_scores(first, second, table.path.name, "", given)]

    chosen = choose_columns(table, given)
    if len(chosen.scores) > MOST_SYSTEMS:
        raise Ambiguous(f"{table.path} has over {MOST_SYSTEMS} columns of numbers. Choose with --score-column.")
    label = [chosen.label] if chosen.label else []
    wanted = *label, *chosen.scores, *(chosen.people or ()), *(chosen.photos or ())
    rows = table.rows(*wanted, numeric=chosen.scores, labels=label)
    left_out = []
    if chosen.photos and (itself := (rows[chosen.photos[0]] == rows[chosen.photos[1]])).any():
        left_out, rows = (
            _listed(rows["#"].filter(itself).to_numpy(), "a photo with itself", False),
            rows.filter(~itself),
        )
    genuine, people = truth(rows, chosen, given)
    who = people and Who(people[0], people[1][:, genuine], people[1][:, ~genuine])
    offered = candidates(table, {*label, *(chosen.people or ()), *(chosen.photos or ())})
    systems, alone = [], len({*offered, *chosen.scores}) == 1
    for column in chosen.scores:
        values, title = number_series(rows, column, table.path), table.title(column)
        name = table.path.name if alone else f"{title} in {table.path.name}"
        scores = _scores(*_parted(values, genuine), name, title, given)
        # One column beside several systems is theirs in common, unless it is named after one.
        if not (chosen.certain or given.genuine_label) and (alone or words(title) & words(label[0])):
            _check_not_decision(scores, table, chosen)
        missing = rows["#"].filter(values.is_nan().fill_null(True))
        scores.skipped = (*left_out, *_listed(missing.to_numpy(), "no score", True))
        scores.labels, scores.who, scores.reading = genuine, who, _reading(table, chosen, title, bool(who))
        systems.append(scores)
    return systems


def side_by_side(table: Table) -> tuple[str, str] | None:
    """A column of genuine scores, and one of impostors'."""
    found = [
        [name for name in table.names if words(name) - columns.SCORES in kinds and table.is_numeric(name)]
        for kinds in (({"genuine"},), ({"impostor"}, {"imposter"}))
    ]
    return (found[0][0], found[1][0]) if all(found) else None


def _of_lists(genuine: Table, impostor: Table, given: Input) -> Scores:
    """The score is a line's last number, unless a column is named as one."""
    if words(genuine.path.stem) & {"impostor", "imposter", "impostors", "false"} - words(impostor.path.stem):
        raise Ambiguous(f"{genuine.path} is named as the impostors' list. Give the genuine list first.")
    kinds, skipped, title = [], [], ""
    for table in (genuine, impostor):
        named = tuple(map(table.column, given.score_column)) or (table.cells.titles and candidates(table, set()))
        if named and len(named) > 1:
            raise Ambiguous(f"Choose one column of {table.path} with --score-column: {table.listing(named)}.")
        column = named[0] if named else table.names[-1]
        rows, title = table.rows(column, numeric=[column], keep_partial=True), table.title(column)
        kinds.append(values := numbers(rows, column, table.path))
        skipped += _listed(rows["#"].to_numpy()[np.isnan(values)], "no score", True, f" of {table.path.name}")
    scores = _scores(kinds[0], kinds[1], f"{genuine.path.name} and {impostor.path.name}", title, given)
    scores.skipped, scores.reading = tuple(skipped), f"{genuine.path.name} as the genuine pairs"
    return scores


def _parted(values: "pl.Series", genuine: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Straight from the reader's chunks, so that each score is copied once."""
    chunks = values.get_chunks()
    masks = np.split(genuine, np.cumsum(values.chunk_lengths())[:-1])
    sizes = np.array([(count := np.count_nonzero(mask), len(mask) - count) for mask in masks])
    kinds = np.empty(sizes[:, 0].sum()), np.empty(sizes[:, 1].sum())

    def copy(chunk: "pl.Series", mask: NDArray[np.bool_], starts: Ints) -> None:
        for kind, rows, start in zip(kinds, map(np.flatnonzero, (mask, ~mask)), starts, strict=True):
            chunk.to_numpy().take(rows, out=kind[start : start + len(rows)], mode="clip")  # "raise" copies again

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(copy, chunks, masks, np.cumsum(sizes, 0) - sizes))
    return kinds


def _scores(genuine: Floats, impostor: Floats, name: str, title: str, given: Input) -> Scores:
    """They are distances if different people clearly score higher, unless the title says otherwise."""
    distances = given.distances
    some = [(own := kind[:: 1 + len(kind) // SAMPLED])[~np.isnan(own)] for kind in (genuine, impostor)]
    if distances is None and all(map(len, some)):
        lower, higher = (runs_backwards(Comparisons(Pairs(a), Pairs(b))) for a, b in (some, some[::-1]))
        as_distance, as_similarity = (
            bool(words(title) & kind) for kind in ({"distance", "dist", "euclidean", "l2"}, {"similarity", "sim"})
        )
        if as_distance != as_similarity and (higher if as_distance else lower):
            raise Ambiguous(
                f"In {name}, '{title}' is {'higher' if higher else 'lower'} for the same person, against its title. "
                "If the labels are the other way round, say so with --genuine-label; if they are right, add "
                f"--{'similarities' if higher else 'distances'}."
            )
        distances = lower or (as_distance and not as_similarity)
    return Scores(genuine=genuine, impostor=impostor, distances=bool(distances), name=name)


def _check_not_decision(scores: Scores, table: Table, chosen: Columns) -> None:
    """A system always agrees with itself, and would seem to make no errors."""
    if np.fmin.reduce(scores.genuine, initial=np.inf) >= np.fmax.reduce(scores.impostor, initial=-np.inf):
        title = table.title(chosen.label or "")
        raise Ambiguous(
            f"The column '{title}' of {table.path} follows the scores exactly, so it may be the system's own decision, "
            f"and not who was really there. If it is the truth, say so with --label-column '{title}'."
        )


def _listed(lines: Ints, reason: str, failure: bool, where: str = "") -> list[Skipped]:
    listed = [Skipped(f"line {line}{where}", reason, failure) for line in lines[:MOST_LISTED].tolist()]
    if (more := len(lines) - MOST_LISTED) > 0:
        listed.append(Skipped(f"{more:,} more lines{where}", reason, failure, count=more))
    return listed


def _reading(table: Table, chosen: Columns, title: str, has_people: bool) -> str:
    parts = [f"scores in '{title}'"]
    if chosen.label:
        parts.append(f"labels in '{table.title(chosen.label)}'")
    if has_people and (two := chosen.people or chosen.photos):
        parts.append(
            "people {} '{}' and '{}'".format("in" if chosen.people else "by the folders in", *map(table.title, two))
        )
    return ", ".join(parts + [f"on the sheet '{table.cells.sheet}'"] * bool(table.cells.sheet))
