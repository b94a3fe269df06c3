"""Any source to an `Evaluation`."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError, explained
from faceval_gui.core.progress import Progress
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.folders import PHOTO_SUFFIXES, identity, list_photos
from faceval_gui.sources.groups import GroupTable, read_groups
from faceval_gui.sources.pairs import PairList, read_pairs
from faceval_gui.sources.sample import load_sample
from faceval_gui.sources.scores import Scores, read_scores
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.workflows.embed import ModelOptions, OnPartial, embed_folder
from faceval_gui.workflows.scoring import Data, evaluation_of

SAMPLE = "sample"
PARTIAL_SECONDS = 1.0
PARTIAL_SHARE = 0.03  # of the run's time, at most, goes to early results

Source = str | Path | Data


def evaluate(
    source: Source,
    *,
    pairs: str | Path | None = None,
    groups: str | Path | None = None,
    group_by: str | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
    on_partial: Callable[[Evaluation], None] | None = None,
) -> Evaluation:
    """Evaluate a folder of photos, an `.npz` of embeddings, a score table, `"sample"`, `Embeddings` or `Scores`.

    All pairs are compared, unless `pairs` names a list in LFW's form. `groups` names a table of attributes, and
    `group_by` its column. While a folder is read, `on_partial` is given evaluations of the photos so far.
    """
    pair_list = None if pairs is None else read_pairs(Path(pairs).expanduser())
    table = None if groups is None else read_groups(Path(groups).expanduser(), group_by)
    with (progress or Progress.current()).active():
        evaluation = evaluation_of(load(source, pair_list, ModelOptions(model, device, cache), on_partial), pair_list)
        return _with_groups(evaluation, table) if table else evaluation


def load(
    source: Source,
    pair_list: PairList | None,
    options: ModelOptions,
    on_partial: Callable[[Evaluation], None] | None = None,
) -> Data:
    if isinstance(source, Embeddings | Scores | Evaluation):
        return source
    if source == SAMPLE:
        return load_sample()
    if (path := existing(source)).is_dir():
        return _embedded(path, pair_list, options, Progress.current(), on_partial)
    Progress.current().report(f"Reading {path.name}")
    return _read(path)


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
                on_partial(evaluation_of(so_far(), pair_list, partial=True))
            due = started + max(PARTIAL_SECONDS, (time.monotonic() - started) / PARTIAL_SHARE)

    return maybe


def _with_groups(evaluation: Evaluation, table: GroupTable) -> Evaluation:
    keys = evaluation.paths if table.by_photo else evaluation.identities
    kind = "photos' paths" if table.by_photo else "people's names"
    if keys is None:
        raise FaceValError(f"{table.path} goes by {kind}, and {evaluation.provenance.name} has none.")
    labels = np.array(table.labels(keys.tolist()))
    if not (labels != "").any():
        raise FaceValError(
            f"None of the {kind} in {table.path} is in {evaluation.provenance.name}, such as '{keys[0]}'."
        )
    failed = [file.path if table.by_photo else identity(file.path) for file in evaluation.skipped if file.failure]
    return evaluation.grouped(table.attribute, labels, Counter(table.labels(failed)))
