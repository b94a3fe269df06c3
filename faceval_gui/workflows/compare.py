"""Two sources, lined up pair for pair, to a comparison."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.target import Target
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.pairs import read_pairs
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.contest import Comparison, contest
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import Source, load
from faceval_gui.workflows.scoring import evaluation_of

SAME_PAIRS = "Two systems must be compared on the same pairs"


def compare(
    a: Source,
    b: Source,
    *,
    preset: str | Path | Target | None = None,
    fmr: float | str | None = None,
    pairs: str | Path | None = None,
    model: str | Path | None = None,
    model_b: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Comparison:
    """Is system `a` better than system `b`, at the FMR of a `preset` or at `fmr`?

    Photos are matched by path, and scores by row. What only one system could score is left out of both.
    """
    if not (target := choose_target(preset, fmr, None).fmr):
        raise FaceValError("Systems are compared at a target FMR, and this scenario sets none.")
    if model_b and not (isinstance(b, str | Path) and Path(b).expanduser().is_dir()):
        raise FaceValError("A second model needs system B to be a folder of photos.")
    pair_list = None if pairs is None else read_pairs(Path(pairs).expanduser())
    with (progress or Progress.current()).active():
        first = load(a, pair_list, ModelOptions(model, device, cache))
        second = load(b, pair_list, ModelOptions(model_b or model, device, cache))
        if isinstance(first, Embeddings) and isinstance(second, Embeddings):
            sizes = len(first), len(second)
            first, second, left_out = _same_photos(first, second)
            both = len(first)
        elif isinstance(first, Scores) and isinstance(second, Scores):
            sizes = int(np.isfinite(first.genuine).sum()), int(np.isfinite(second.genuine).sum())
            first, second, left_out = _same_rows(first, second)
            both = len(first.genuine)
        else:
            raise FaceValError(f"{SAME_PAIRS}: two score tables, or two sets of photos or embeddings.")
        either = max(1, sum(sizes) - both)
        failed = (sizes[1] - both) / either, (sizes[0] - both) / either
        result = contest(evaluation_of(first, pair_list), evaluation_of(second, pair_list), target, failed)
    return replace(result, left_out=left_out)


def _same_photos(a: Embeddings, b: Embeddings) -> tuple[Embeddings, Embeddings, tuple[int, int]]:
    if a.paths is None or b.paths is None:
        if not np.array_equal(a.identities, b.identities):
            raise FaceValError(
                f"{SAME_PAIRS}. Without 'paths' in both, {a.name} and {b.name} need the same identities, row for row."
            )
        return a, b, (0, 0)
    for faces in (a, b):
        if faces.paths is not None and len(np.unique(faces.paths)) < len(faces):
            raise FaceValError(f"{faces.name} repeats a path, so its photos cannot be matched up.")
    paths, in_a, in_b = np.intersect1d(a.paths, b.paths, return_indices=True)
    if not len(paths):
        raise FaceValError(f"{SAME_PAIRS}, but {a.name} and {b.name} have no photo's path in common.")
    ours, theirs = a.identities[in_a].tolist(), b.identities[in_b].tolist()
    if not len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True))):
        raise FaceValError(f"{a.name} and {b.name} disagree about who is in the photos that they share.")
    tried = {*a.paths.tolist(), *b.paths.tolist(), *(file.path for file in a.skipped + b.skipped if file.failure)}
    skipped = [Skipped(path, "not scored by both systems") for path in sorted(tried - set(paths.tolist()))]
    first, second = (
        Embeddings(own.vectors[rows], a.identities[in_a], paths, pipeline=own.pipeline, skipped=skipped, name=own.name)
        for own, rows in ((a, in_a), (b, in_b))
    )
    return first, second, (len(a) - len(paths), len(b) - len(paths))


def _same_rows(a: Scores, b: Scores) -> tuple[Scores, Scores, tuple[int, int]]:
    same_labels = a.labels is None or b.labels is None or np.array_equal(a.labels, b.labels)
    if not same_labels or (len(a.genuine), len(a.impostor)) != (len(b.genuine), len(b.impostor)):
        raise FaceValError(f"{SAME_PAIRS}, in the same order, but the labels in {a.name} and {b.name} differ.")
    scored_a, scored_b = (~np.isnan(np.append(own.genuine, own.impostor)) for own in (a, b))
    genuine, impostor = np.split(scored_a & scored_b, [len(a.genuine)])
    first, second = (
        Scores(genuine=own.genuine[genuine], impostor=own.impostor[impostor], name=own.name) for own in (a, b)
    )
    return first, second, (int((scored_a & ~scored_b).sum()), int((scored_b & ~scored_a).sum()))
