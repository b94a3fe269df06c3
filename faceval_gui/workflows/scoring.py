"""Embeddings or scores to an `Evaluation`."""

from dataclasses import replace

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.provenance import Provenance
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import make_unit, pair_scores
from faceval_gui.stats.comparisons import Comparisons, Pairs, require_both_kinds
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.folds import fold_accuracies

Data = Embeddings | Scores | Evaluation


def evaluation_of(data: Data, pair_list: PairList | None, partial: bool = False) -> Evaluation:
    """With `partial`, listed pairs whose photos have not been read yet are passed over."""
    if isinstance(data, Embeddings):
        return _of_listed_pairs(data, pair_list, partial) if pair_list else _of_all_pairs(data)
    if pair_list:
        raise FaceValError("A pair list needs photos or embeddings to pair up, and this source has only scores.")
    return _of_scores(data) if isinstance(data, Scores) else data


def _of_all_pairs(faces: Embeddings) -> Evaluation:
    names, people = np.unique(faces.identities, return_inverse=True)
    if len(names) == 1:
        raise FaceValError(f"{faces.name} has faces of only one person, so there are no strangers to compare.")
    failures = sum(file.failure for file in faces.skipped)
    comparisons, fta = AllPairs(faces.vectors, people, faces.name), failures / (failures + len(faces))
    return Evaluation(comparisons, faces.provenance, fta, (), faces.identities, faces.paths)


def _of_listed_pairs(faces: Embeddings, pair_list: PairList, partial: bool) -> Evaluation:
    """Here an attempt is a pair, and it fails if either photo gave no face."""
    if faces.paths is None:
        raise FaceValError(f"A pair list names photos, but {faces.name} has no 'paths' array to find them in.")
    row = {path: index for index, path in enumerate(faces.paths.tolist())}
    tried = [*row, *(file.path for file in faces.skipped if file.failure)]
    if partial:
        pair_list = pair_list.within(tried)
    named = pair_list.find(tried, faces.name)
    rows = np.array([(row.get(first, -1), row.get(second, -1)) for first, second in named], int).reshape(-1, 2).T
    scored, same = np.asarray((rows >= 0).all(0)), pair_list.same
    require_both_kinds(pair_list.path.name, int((scored & same).sum()), int((scored & ~same).sum()))

    used, photos = np.unique(rows[:, scored], return_inverse=True)
    photos, unit = photos.reshape(2, -1), make_unit(faces.vectors[used])
    scores = np.full(len(named), np.nan, np.float32)
    scores[scored] = pair_scores(unit, photos)
    pairs, people = Pairs(scores[scored], photos), np.unique(faces.identities[used], return_inverse=True)[1]

    listed, everything = {path for pair in named for path in pair}, faces.provenance
    provenance = replace(
        everything,
        name=f"{faces.name}, {pair_list.path.name}",
        photos=len(used),
        skipped=tuple(file for file in everything.skipped if file.path in listed),
        several_faces=tuple(path for path in everything.several_faces if path in listed),
    )
    folds = () if pair_list.folds is None else fold_accuracies(scores, same, pair_list.folds)
    comparisons = Comparisons(pairs[same[scored]], pairs[~same[scored]], people)
    fta, genuine_fta = float(np.mean(~scored)), float(np.mean(~scored[same]))
    return Evaluation(comparisons, provenance, fta, folds, faces.identities[used], faces.paths[used], None, genuine_fta)


def _of_scores(scores: Scores) -> Evaluation:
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
    evaluation = Evaluation(comparisons, Provenance(scores.name, skipped=scores.skipped), fta, genuine_fta=genuine_fta)
    # Below 0.5 by more than chance explains (Mann and Whitney's test), the scores run the wrong way.
    spread = np.sqrt((len(genuine) + len(impostor) + 1) / (12 * len(genuine) * len(impostor)))
    if evaluation.auc < 0.5 - 3 * spread or (evaluation.auc == 0 and len(genuine) * len(impostor) > 4):
        raise FaceValError(
            f"In {scores.name}, different people score higher than the same person (AUC {evaluation.auc:.3f}). "
            "If these are distances, negate them; otherwise the labels are swapped: 1 must mean the same person."
        )
    return evaluation
