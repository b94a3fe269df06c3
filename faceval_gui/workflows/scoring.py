"""Embeddings or scores to an `Evaluation`."""

from dataclasses import replace

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import Provenance
from faceval_gui.core.units import DISTANCE, SCORE
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.comparisons import Comparisons, Ints, Pairs, require_both_kinds
from faceval_gui.stats.crossed import Crossed
from faceval_gui.stats.curves import runs_backwards
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.folds import fold_accuracies
from faceval_gui.workflows.roster import Roster


def of_faces(roster: Roster, pair_list: PairList | None, original: Ints | None, partial: bool = False) -> Evaluation:
    """`original` says which photos are copies of which, or is None to count them all.

    With `partial`, listed pairs whose photos have not been read yet are passed over.
    """
    original = np.arange(len(roster.rows)) if original is None else original
    return _of_listed_pairs(roster, pair_list, original, partial) if pair_list else _of_all_pairs(roster, original)


def _of_all_pairs(everyone: Roster, original: Ints) -> Evaluation:
    roster, name = everyone.without(original), everyone.faces.name
    if len(roster.blocks.sizes) == 1:
        raise FaceValError(f"{name} has faces of only one person, so there are no strangers to compare.")
    if all(np.array_equal(vector, roster.faces.vectors[0]) for vector in roster.faces.vectors):
        raise FaceValError(f"Every embedding in {name} is the same, so no threshold can tell people apart.")
    if roster.provenance.duplicates and not len(roster.blocks.genuine):
        raise FaceValError(
            f"In {name}, each person's photos are all copies of one picture, so they cannot show how often a genuine "
            "user is rejected. Add photos that were taken at other times, or count the copies with --keep-duplicates."
        )
    failures = sum(file.failure for file in roster.provenance.skipped)
    comparisons = AllPairs(roster.blocks) if roster.probes is None else Crossed(roster.blocks, roster.probes)
    fta = failures / (failures + len(roster.rows))
    return Evaluation(
        comparisons,
        roster.provenance,
        fta,
        (),
        roster.identities,
        roster.paths,
        names=roster.names,
        looks=roster.looks(),
    )


def _of_listed_pairs(roster: Roster, pair_list: PairList, original: Ints, partial: bool) -> Evaluation:
    """Here an attempt is a pair. It fails if either photo gave no face, and is left out if it is one picture twice."""
    faces, everything, paths = roster.faces, roster.provenance, roster.paths
    if faces.paths is None or paths is None:
        raise FaceValError(f"A pair list names photos, but {faces.name} has no 'paths' array to find them in.")
    failed = [file.path for file in everything.skipped if file.failure]
    row = dict.fromkeys(failed, -1) | {path: index for index, path in enumerate(paths.tolist())}
    tried = {*faces.paths.tolist(), *failed, *(file.path for file in faces.skipped if file.failure)}
    if partial:
        pair_list = pair_list.within(tried)
    named = pair_list.find(sorted(tried), faces.name)
    rows = np.array([(row.get(first, -2), row.get(second, -2)) for first, second in named], int).reshape(-1, 2).T
    scored, same = np.asarray((rows >= 0).all(0)), pair_list.same
    both = rows[:, scored]
    if any(each.edit.action in ("relabel", "merge") for each in everything.edits):
        same[scored] = np.equal(*roster.identities[both])
    twice = np.equal(*original[both])
    counted = np.asarray((rows > -2).all(0))
    counted[np.flatnonzero(scored)[twice]] = False
    rows, scored, same = rows[:, counted], scored[counted], same[counted]
    require_both_kinds(pair_list.path.name, int((scored & same).sum()), int((scored & ~same).sum()))

    used, photos = np.unique(rows[:, scored], return_inverse=True)
    photos = photos.reshape(2, -1)
    scores = np.full(len(scored), np.nan, np.float32)
    scores[scored] = roster.blocks.of_pairs(np.argsort(roster.blocks.order)[rows[:, scored]])
    pairs, identities = Pairs(scores[scored], photos), roster.identities[used]

    listed, copies = {path for pair in named for path in pair}, set(roster.names[both[:, twice]].ravel().tolist())
    provenance = replace(
        everything,
        name=f"{faces.name}, {pair_list.path.name}",
        photos=len(used),
        skipped=tuple(file for file in everything.skipped if file.path in listed),
        several_faces=tuple(path for path in everything.several_faces if path in listed),
        duplicates=tuple(each for each in roster.duplicates(original) if each.photo in copies),
    )
    folds = () if pair_list.folds is None else fold_accuracies(scores, same, pair_list.folds[counted])
    people = np.unique(identities, return_inverse=True)[1]
    comparisons = Comparisons(pairs[same[scored]], pairs[~same[scored]], people)
    fta, genuine_fta = float(np.mean(~scored)), float(np.mean(~scored[same]))
    return Evaluation(
        comparisons,
        provenance,
        fta,
        folds,
        identities,
        paths[used],
        genuine_fta=genuine_fta,
        names=roster.names[used],
        looks=roster.looks(used),
    )


def of_scores(scores: Scores) -> Evaluation:
    attempts, genuine_attempts = len(scores.genuine) + len(scores.impostor), len(scores.genuine)
    provenance = Provenance(
        scores.name, (DISTANCE if scores.distances else SCORE).name, skipped=scores.skipped, reading=scores.reading
    )
    missing = [np.isnan(some) for some in (scores.genuine, scores.impostor)]
    if any(some.any() for some in missing):
        scores = scores.only(~missing[0], ~missing[1])
    genuine, impostor = scores.genuine, scores.impostor
    for kind, label, some in (("same-person (genuine)", 1, genuine), ("different-person (impostor)", 0, impostor)):
        if not len(some):
            raise FaceValError(f"{scores.name} has no scores of {kind} pairs, which a table labels {label}.")
    common = np.result_type(genuine, impostor)
    kinds = [Pairs(some.astype(common, copy=False)) for some in (genuine, impostor)]
    people = identities = None
    if who := scores.who:
        # A table does not say how many photos a person has. It is taken to be as many as their genuine pairs need.
        photos = np.ceil((1 + np.sqrt(1 + 8 * np.bincount(who.genuine[0], minlength=len(who.names)))) / 2).astype(int)
        people, first = np.repeat(np.arange(len(photos)), photos), (np.cumsum(photos) - photos).astype(np.int32)
        kinds = [
            Pairs(pairs.scores, first[ends]) for pairs, ends in zip(kinds, (who.genuine, who.impostor), strict=True)
        ]
        identities = who.names[people]
    comparisons = Comparisons(kinds[0], kinds[1], people)
    _check_varied(comparisons, scores.name)
    fta, genuine_fta = (attempts - len(genuine) - len(impostor)) / attempts, 1 - len(genuine) / genuine_attempts
    evaluation = Evaluation(comparisons, provenance, fta, identities=identities, genuine_fta=genuine_fta)
    if runs_backwards(comparisons, evaluation.auc):
        raise FaceValError(
            f"In {scores.name}, different people are more alike than the same person (AUC {evaluation.auc:.3f}). "
            "Either the two kinds are swapped, or `distances` is set the wrong way."
        )
    return evaluation


def _check_varied(comparisons: Comparisons, name: str) -> None:
    if not np.ptp(comparisons.score_range):
        raise FaceValError(f"Every score in {name} is the same, so no threshold can tell people apart.")
