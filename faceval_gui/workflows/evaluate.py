"""Any source to an `Evaluation`, and a project's choices to a `Calibration`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceval_gui.core.edits import Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.progress import Progress
from faceval_gui.core.provenance import REFUSED
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import GroupTable, read_groups
from faceval_gui.sources.pairs import read_pairs
from faceval_gui.sources.project import Data, Marker, Project, System
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.calibration import Calibration
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.validation import TestSet, Validation
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.load import Source, load, sole
from faceval_gui.workflows.roster import edited, gated
from faceval_gui.workflows.scoring import of_faces, of_scores


def evaluate(
    source: Source,
    *,
    pairs: str | Path | None = None,
    groups: str | Path | None = None,
    group_by: str | None = None,
    edits: Sequence[Edit] = (),
    keep_duplicates: bool = False,
    gate: Gate | None = None,
    model: str | Path | None = None,
    device: str = "auto",
    cache: bool = True,
    progress: Progress | None = None,
) -> Evaluation:
    """Evaluate a folder of photos, embeddings, scores, a project, a file of any of those, or `"sample"`.

    All pairs are compared, unless `pairs` names a list. `groups` names a table of attributes, and
    `group_by` its column. Copies of a photo are left out, unless `keep_duplicates`. `edits` follow a project's own.
    Photos that the `gate` refuses count as failed captures.
    """
    with (progress or Progress.current()).active():
        options = ModelOptions(model, device, cache)
        project = project_of(source, options, pairs, groups, group_by, edits, keep_duplicates)
        return evaluated(project.with_system(gate=gate) if gate else project)


def project_of(
    source: Source,
    options: ModelOptions,
    pairs: str | Path | None = None,
    groups: str | Path | None = None,
    group_by: str | None = None,
    edits: Sequence[Edit] = (),
    keep_duplicates: bool = False,
) -> Project:
    """What is given here overrides what a project has."""
    pair_list = None if pairs is None else read_pairs(Path(pairs).expanduser())
    table = None if groups is None else read_groups(Path(groups).expanduser(), group_by)
    project = sole(load(source, options, pair_list), source)
    project = replace(
        project,
        pairs=pair_list or project.pairs,
        groups=table or project.groups,
        edits=(*project.edits, *edits),
        keep_duplicates=keep_duplicates or project.keep_duplicates,
    )
    if edits:
        faces = project.system.data
        applied = edited(faces, project.edits).provenance.edits if isinstance(faces, Embeddings) else ()
        if stray := [edit for edit in edits if edit not in {each.edit for each in applied}]:
            raise FaceValError(f"{project.system.name} has no '{stray[0].subject}' to {stray[0].action}.")
    return project


def evaluated(project: Project, partial: bool = False) -> Evaluation:
    """The active system. With `partial`, its photos are still being read."""
    data, gate = project.system.data, project.system.gate
    if gate and not isinstance(data, Embeddings):
        raise FaceValError(f"A gate judges photos, and {project.system.name} has only scores.")
    if isinstance(data, Embeddings):
        roster = edited(data, project.edits)
        if gate:
            gate.check_usable()
            roster = gated(roster, gate)
        original = None if project.keep_duplicates else roster.copies.original
        evaluation = of_faces(roster, project.pairs, original, partial)
        if gate:
            refused = evaluation.provenance.skipped_by_reason.get(REFUSED, 0)
            evaluation = replace(
                evaluation, gate=gate, refused=refused / (refused + (evaluation.provenance.photos or 0))
            )
    elif project.pairs:
        raise FaceValError("A pair list needs photos or embeddings to pair up, and this source has only scores.")
    else:
        evaluation = of_scores(data) if isinstance(data, Scores) else data
    return _with_groups(evaluation, project.groups) if project.groups and not partial else evaluation


def calibrated(project: Project, evaluation: Evaluation, marker: Marker | None = None) -> Calibration:
    """The project's own threshold, or a marker's, judged on this data alone."""
    chosen = marker or Marker("", project.system.threshold, project.rule)
    rule = chosen.rule if chosen.threshold is None else None
    threshold = None if chosen.threshold is None else evaluation.unit.of(chosen.threshold)
    return evaluation.calibrate(preset=chosen.target or project.target, rule=rule, threshold=threshold)


def calibration_of(project: Project) -> tuple[Calibration, Validation | None]:
    evaluation = evaluated(project)
    return tested(calibrated(project, evaluation), test_set(project, evaluation))


def as_edited(project: Project) -> Data:
    """The active system's data, with the edits made for good."""
    if not (project.edits and isinstance(faces := project.system.data, Embeddings)):
        return project.system.data
    roster = edited(faces, project.edits)
    return faces.only(roster.rows, roster.identities, roster.provenance.skipped)


def test_set(project: Project, evaluation: Evaluation) -> TestSet | None:
    if (data := project.system.test) is None:
        return None
    other = Project((System(data, gate=project.system.gate),), keep_duplicates=project.keep_duplicates)
    return TestSet.apart_from(evaluation, evaluated(other))


def tested(calibration: Calibration, test: TestSet | None) -> tuple[Calibration, Validation | None]:
    """The calibration to show and export, which a failed test turns to `not_met`."""
    found = test.judge(calibration) if test else None
    return found.overall if found else calibration, found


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
    failed = [file.path if table.by_photo else file.person for file in evaluation.skipped if file.failure]
    return evaluation.grouped(table.attribute, labels, Counter(table.labels(failed)))
