"""Embeddings or scores to an `Evaluation`."""

from dataclasses import replace

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import Provenance
from faceval_gui.core.units import DISTANCE, SCORE
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import make_unit, pair_scores
from faceval_gui.stats.comparisons import Comparisons, Ints, Pairs, require_both_kinds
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
    if roster.provenance.duplicates and not len(roster.blocks.genuine):
        raise FaceValError(
            f"In {name}, each person's photos are all copies of one picture, so they cannot show how often a genuine "
            "user is rejected. Add photos that were taken at other times, or count the copies with --keep-duplicates."
        )
    failures = sum(file.failure for file in roster.provenance.skipped)
    comparisons, fta = AllPairs(roster.blocks), failures / (failures + len(roster.rows))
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
    photos, unit = photos.reshape(2, -1), make_unit(faces.vectors[roster.rows[used]])
    scores = np.full(len(scored), np.nan, np.float32)
    scores[scored] = pair_scores(unit, photos)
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
    given = (scores.genuine, scores.impostor)
    genuine, impostor = (some[~missing] if (missing := np.isnan(some)).any() else some for some in given)
    for kind, label, some in (("same-person (genuine)", 1, genuine), ("different-person (impostor)", 0, impostor)):
        if not len(some):
            raise FaceValError(f"{scores.name} has no scores of {kind} pairs, which a table labels {label}.")
    common = np.result_type(genuine, impostor)
    comparisons = Comparisons(Pairs(genuine.astype(common, copy=False)), Pairs(impostor.astype(common, copy=False)))
    attempts = sum(map(len, given))
    fta = (attempts - len(genuine) - len(impostor)) / attempts
    genuine_fta = 1 - len(genuine) / len(scores.genuine)
    evaluation = Evaluation(
        comparisons,
        Provenance(scores.name, (DISTANCE if scores.distances else SCORE).name, skipped=scores.skipped),
        fta,
        genuine_fta=genuine_fta,
    )
    if runs_backwards(comparisons, evaluation.auc):
        raise FaceValError(
            f"In {scores.name}, different people are more alike than the same person (AUC {evaluation.auc:.3f}). "
            "Either the two kinds are swapped, or `distances` is set the wrong way."
        )
    return evaluation
