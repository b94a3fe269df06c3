"""Any source to an `Evaluation`."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Provenance
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PHOTO_SUFFIXES, list_photos
from faceval_gui.sources.pairs import PairList, read_pairs
from faceval_gui.sources.sample import load_sample
from faceval_gui.sources.scores import Scores, read_scores
from faceval_gui.stats.allpairs import AllPairs
from faceval_gui.stats.blocks import make_unit
from faceval_gui.stats.comparisons import Comparisons, Pairs, require_both_kinds
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.folds import fold_accuracies
from faceval_gui.workflows.embed import ModelOptions, OnPartial, embed_folder

SAMPLE = "sample"
PARTIAL_SECONDS = 1.0
PARTIAL_SHARE = 0.03  # of the run's time, at most, goes to early results

Source = str | Path | Embeddings | Scores


def evaluate(
    source: Source,
    *,
    pairs: str | Path | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
    on_partial: Callable[[Evaluation], None] | None = None,
) -> Evaluation:
    """Evaluate a folder of photos, an `.npz` of embeddings, a score table, `"sample"`, `Embeddings` or `Scores`.

    All pairs are compared, unless `pairs` names a list in LFW's form. While a folder is read, `on_partial` is
    given evaluations of the photos so far.
    """
    progress = progress or Progress.current()
    pair_list = None if pairs is None else read_pairs(Path(pairs).expanduser())
    with progress.active():
        if isinstance(source, Embeddings | Scores):
            data: Embeddings | Scores | Evaluation = source
        elif source == SAMPLE:
            data = load_sample()
        elif (path := existing(source)).is_dir():
            data = _embedded(path, pair_list, ModelOptions(model, device, cache), progress, on_partial)
        else:
            progress.report(f"Reading {path.name}")
            data = _read(path)
        if isinstance(data, Embeddings):
            return _of_embeddings(data, pair_list)
        if pair_list:
            raise FaceValError("A pair list needs photos or embeddings to pair up, and this source has only scores.")
        return _of_scores(data) if isinstance(data, Scores) else data


def existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    with explained(f"open '{source}'"):
        if not (source and path.exists()):
            raise FaceValError(f"There is no folder or file '{source}'.")
    return path


def _read(path: Path) -> Embeddings | Scores:
    if path.suffix.lower() == ".npz":
        return Embeddings.load(path)
    if path.name.lower().endswith(PHOTO_SUFFIXES):
        raise FaceValError(f"{path} is a single photo. Open the folder that has one subfolder per person.")
    return read_scores(path)


def _embedded(
    root: Path,
    pair_list: PairList | None,
    options: ModelOptions,
    progress: Progress,
    on_partial: Callable[[Evaluation], None] | None,
) -> Embeddings:
    folder = list_photos(root, progress)
    if pair_list:
        needed = {path for pair in pair_list.find(folder.paths, str(root)) for path in pair}
        folder = replace(folder, paths=sorted(needed), ignored=[])
    else:
        folder.check_comparable()
    return embed_folder(folder, options, progress, on_partial and _now_and_then(on_partial, pair_list, progress))


def _now_and_then(
    on_partial: Callable[[Evaluation], None], pair_list: PairList | None, progress: Progress
) -> OnPartial:
    due = time.monotonic() + PARTIAL_SECONDS

    def maybe(so_far: Callable[[], Embeddings]) -> None:
        nonlocal due
        if (started := time.monotonic()) >= due:
            with suppress(FaceValError), progress.silent().active():  # the first photos may lack one kind of pair
                on_partial(_of_embeddings(so_far(), pair_list, partial=True))
            due = started + max(PARTIAL_SECONDS, (time.monotonic() - started) / PARTIAL_SHARE)

    return maybe


def _of_embeddings(faces: Embeddings, pair_list: PairList | None, partial: bool = False) -> Evaluation:
    if pair_list:
        return _of_listed_pairs(faces, pair_list, partial)
    names, people = np.unique(faces.identities, return_inverse=True)
    if len(names) == 1:
        raise FaceValError(f"{faces.name} has faces of only one person, so there are no strangers to compare.")
    failures = sum(file.failure for file in faces.skipped)
    return Evaluation(AllPairs(faces.vectors, people, faces.name), faces.provenance, failures / (failures + len(faces)))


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
    scored, same = (rows >= 0).all(0), pair_list.same
    require_both_kinds(pair_list.path.name, int((scored & same).sum()), int((scored & ~same).sum()))

    used, photos = np.unique(rows[:, scored], return_inverse=True)
    photos, unit = photos.reshape(2, -1), make_unit(faces.vectors[used])
    scores = np.full(len(named), np.nan, np.float32)
    chunks = np.array_split(photos, 1 + photos.shape[1] // 4096, axis=1)
    scores[scored] = np.concatenate([np.einsum("ij,ij->i", unit[first], unit[second]) for first, second in chunks])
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
    return Evaluation(comparisons, provenance, float(np.mean(~scored)), folds)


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
    evaluation = Evaluation(comparisons, Provenance(scores.name, skipped=scores.skipped), fta)
    # Below 0.5 by more than chance explains (Mann and Whitney's test), the scores run the wrong way.
    spread = np.sqrt((len(genuine) + len(impostor) + 1) / (12 * len(genuine) * len(impostor)))
    if evaluation.auc < 0.5 - 3 * spread:
        raise FaceValError(
            f"In {scores.name}, different people score higher than the same person (AUC {evaluation.auc:.3f}). "
            "If these are distances, negate them; otherwise the labels are swapped: 1 must mean the same person."
        )
    return evaluation
