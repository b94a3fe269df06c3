"""Gathers every analysis that the data allows into the PDF report."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from faceval_gui.core.errors import FaceValError
from faceval_gui.core.face import Failure
from faceval_gui.core.presets import load_preset, preset_files
from faceval_gui.core.progress import Progress
from faceval_gui.outputs import chapters
from faceval_gui.outputs.charts import Pin
from faceval_gui.outputs.report import Chapter, write_report
from faceval_gui.outputs.sections import comparison, groups, rejection, risk, validation
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.project import Project, ReportOptions, System
from faceval_gui.stats.calibration import Calibration
from faceval_gui.workflows import evaluate
from faceval_gui.workflows.album import Album
from faceval_gui.workflows.compare import compare
from faceval_gui.workflows.rejection import outline, ungated

WORST_SHOWN = 6


def export_report(
    calibration: Calibration,
    path: str | Path,
    *,
    project: Project | None = None,
    title: str | None = None,
    notes: str | None = None,
    paper: str | None = None,
    faces: bool = False,
) -> None:
    """It shows no faces and names no people, unless `faces`.

    The `project` that the calibration came from adds its usage, markers, test set, gate and other systems.
    """
    project = project or Project((System(calibration.evaluation),))
    given = {"title": title, "notes": notes, "paper": paper and paper.lower()}
    options: ReportOptions = replace(
        project.report, **{key: value for key, value in given.items() if value is not None}
    )
    project = replace(project, target=calibration.target)
    Progress.current().report("Writing the report")
    with Progress.current().silent().active():
        parts = [*chapters.data(calibration, faces), chapters.charts(calibration)]
        parts += [chapters.scenarios(list(_scenarios(project, calibration))), chapters.confusion(calibration)]
        for more in (_validation, _groups, _rejection, _comparisons, *[_worst_pairs] * faces):
            parts += more(project, calibration)
        parts += [*chapters.speed(calibration), chapters.method(calibration), chapters.reproducing(calibration)]
        front = chapters.front(calibration, risk.section(calibration, project.usage)) | vars(options)
    write_report(front, parts, Path(path).expanduser())


def _scenarios(project: Project, calibration: Calibration) -> Iterator[tuple[str, Calibration]]:
    yield f"This report: {calibration.target.title}", calibration
    for name in preset_files():
        with suppress(FaceValError):  # a preset that the user has broken is reported wherever it is chosen
            if (target := load_preset(name)) != calibration.target or not calibration.rule:
                yield target.title, calibration.evaluation.calibrate(preset=target)
    for marker in project.system.markers:
        if not marker.target:
            yield f"Pinned: {marker.name}", evaluate.calibrated(project, calibration.evaluation, marker)


def _validation(project: Project, calibration: Calibration) -> Iterator[Chapter]:
    with suppress(FaceValError):  # there are no identities, or too few
        yield Chapter.of(validation.folds_section(calibration, project.folds, calibration.evaluation.unit))
    if test := evaluate.test_set(project, calibration.evaluation):
        yield Chapter.of(validation.other_set_section(test.judge(calibration)))


def _groups(project: Project, calibration: Calibration) -> Iterator[Chapter]:
    if calibration.evaluation.groups:
        yield Chapter.of(groups.section(calibration))


def _rejection(project: Project, calibration: Calibration) -> Iterator[Chapter]:
    gate, faces = project.system.gate, project.system.data
    if gate and isinstance(faces, Embeddings) and gate.fitted_on == faces.fingerprint:
        study = outline(project)
        chart = replace(rejection.distributions(study, gate.method), pins=(Pin("The gate", gate.limit),))
        note = rejection.cost(ungated(project, study), calibration) + " No photo is scored by a model that saw it."
        yield Chapter(
            "Rejection",
            rejection.effect(study, gate),
            note=note,
            charts=[chart, rejection.discards(study, gate).charts[0]],
        )


def _comparisons(project: Project, calibration: Calibration) -> Iterator[Chapter]:
    for place, system in enumerate(project.systems):
        if place != project.active:
            title = f"Comparison with {system.name}"
            try:
                yield replace(
                    Chapter.of(comparison.section(compare(project, system.data, preset=calibration.target))),
                    title=title,
                )
            except FaceValError as error:
                yield Chapter(title, note=f"It could not be made. {error}")


def _worst_pairs(project: Project, calibration: Calibration) -> Iterator[Chapter]:
    evaluation, system = calibration.evaluation, project.system
    if not (isinstance(system.data, Embeddings) and system.photos and evaluation.names is not None):
        raise FaceValError(f"A report with faces needs the photos, which {system.name} does not lead to.")
    album, unit, comparisons = Album(system.data, system.photos), evaluation.unit, evaluation.comparisons
    album.check()
    for kind, pairs, count in (
        ("accepts", comparisons.ranked_tail, calibration.false_matches),
        ("rejects", comparisons.ranked_genuine, calibration.false_non_matches),
    ):
        worst, shown = pairs[: min(count, WORST_SHOWN)], []
        for score, names in zip(worst.scores.tolist(), evaluation.names[worst.photos].T.tolist(), strict=True):
            pictures = [each.pixels for name in names if not isinstance(each := album.face(name, 160), Failure)]
            shown.append((pictures, "\n".join([*names, f"{unit.title} {score:.3f}"])))
        if shown:
            yield Chapter(f"The worst false {kind}", faces=shown)
