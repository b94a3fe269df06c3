"""Two sources, lined up pair for pair, to a comparison."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.edits import joined
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.target import Target
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.project import Project, System
from faceval_gui.sources.projectfile import is_project
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.contest import Comparison, contest
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.evaluate import evaluated, project_of
from faceval_gui.workflows.load import Source, load, sole
from faceval_gui.workflows.roster import Roster, edited
from faceval_gui.workflows.scoring import of_faces

SAME_PAIRS = "Two systems must be compared on the same pairs"


def compare(
    a: Source,
    b: Source,
    *,
    preset: str | Path | Target | None = None,
    fmr: float | str | None = None,
    pairs: str | Path | None = None,
    keep_duplicates: bool = False,
    model: str | Path | None = None,
    model_b: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Comparison:
    """Is system `a` better than system `b`, at the FMR of a `preset` or at `fmr`?

    Photos are matched by path, and scores by row. What only one system could score is left out of both. The edits of
    a project apply to both, and its gate to neither.
    """
    if not (target := choose_target(preset, fmr, None).fmr):
        raise FaceValError("Systems are compared at a target FMR, and this scenario sets none.")
    with (progress or Progress.current()).active():
        project = project_of(a, ModelOptions(model, device, cache), pairs, keep_duplicates=keep_duplicates)
        rival = sole(load(b, ModelOptions(model_b or model, device, cache), project.pairs), b)
        if model_b and (is_project(b) or not rival.system.photos):
            raise FaceValError("A second model needs system B to be a folder of photos.")
        first, second, edits = project.system.data, rival.system.data, joined(project.edits, rival.edits)
        if isinstance(first, Embeddings) and isinstance(second, Embeddings):
            whole = edited(first, edits), edited(second, edits)
            shared = _same_photos(*whole)
            if not np.array_equal(np.asarray(shared[0].probes), np.asarray(shared[1].probes)):
                raise FaceValError(f"{SAME_PAIRS}, but {first.name} and {second.name} have different probes.")
            sizes, both = [len(each.rows) for each in whole], len(shared[0].rows)
            left_out, original = (sizes[0] - both, sizes[1] - both), None
            if not project.keep_duplicates:  # what is a copy to either system is a copy to both
                ours, theirs = (each.copies.original for each in shared)
                original = np.where(ours != np.arange(both), ours, theirs)
            evaluations = [of_faces(each, project.pairs, original) for each in shared]
        elif isinstance(first, Scores) and isinstance(second, Scores):
            sizes = [int(np.isfinite(each.genuine).sum()) for each in (first, second)]
            first, second, left_out = _same_rows(first, second)
            both = len(first.genuine)
            evaluations = [evaluated(Project((System(each),), pairs=project.pairs)) for each in (first, second)]
        else:
            raise FaceValError(f"{SAME_PAIRS}: two score tables, or two sets of photos or embeddings.")
        either = max(1, sum(sizes) - both)
        failed = (sizes[1] - both) / either, (sizes[0] - both) / either
        return replace(contest(evaluations[0], evaluations[1], target, failed), left_out=left_out)


def _same_photos(a: Roster, b: Roster) -> tuple[Roster, Roster]:
    names = f"{a.faces.name} and {b.faces.name}"
    if a.paths is None or b.paths is None:
        if not np.array_equal(a.identities, b.identities):
            raise FaceValError(f"{SAME_PAIRS}. Without 'paths' in both, {names} need the same identities, row for row.")
        return a, b
    for roster in (a, b):
        if roster.faces.names is not roster.faces.paths:
            raise FaceValError(f"{roster.faces.name} repeats a path, so its photos cannot be matched up.")
    paths, in_a, in_b = np.intersect1d(a.paths, b.paths, return_indices=True)
    if not len(paths):
        raise FaceValError(f"{SAME_PAIRS}, but {names} have no photo's path in common.")
    ours, theirs = a.identities[in_a].tolist(), b.identities[in_b].tolist()
    if not len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True))):
        raise FaceValError(f"{names} disagree about who is in the photos that they share.")
    failed = (file.path for each in (a, b) for file in each.provenance.skipped if file.failure)
    tried = {*a.paths.tolist(), *b.paths.tolist(), *failed}
    skipped = tuple(Skipped(path, "not scored by both systems") for path in sorted(tried - set(paths.tolist())))
    first, second = (
        replace(own, identities=a.identities[in_a], provenance=replace(own.provenance, skipped=skipped))
        for own in (a.only(in_a), b.only(in_b))
    )
    return first, second


def _same_rows(a: Scores, b: Scores) -> tuple[Scores, Scores, tuple[int, int]]:
    same_labels = a.labels is None or b.labels is None or np.array_equal(a.labels, b.labels)
    if not same_labels or (len(a.genuine), len(a.impostor)) != (len(b.genuine), len(b.impostor)):
        raise FaceValError(f"{SAME_PAIRS}, in the same order, but the labels in {a.name} and {b.name} differ.")
    scored_a, scored_b = (~np.isnan(np.append(own.genuine, own.impostor)) for own in (a, b))
    genuine, impostor = np.split(scored_a & scored_b, [len(a.genuine)])
    first, second = (own.only(genuine, impostor) for own in (a, b))
    first.who = second.who = first.who or second.who
    return first, second, (int((scored_a & ~scored_b).sum()), int((scored_b & ~scored_a).sum()))
