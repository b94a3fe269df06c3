"""Printing a calibration, and writing its files."""

from collections.abc import Iterable
from pathlib import Path

from faceval_gui.cli.terminal import say, say_list, say_rows, say_skipped
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import check_outputs
from faceval_gui.core.words import number
from faceval_gui.outputs import text
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.report import export_report
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import SUFFIX, is_project, save_project
from faceval_gui.stats.calibration import Calibration


class Outputs:
    """Checked when it is made, so that a wrong name fails before a long run rather than after it."""

    def __init__(
        self, policy: Path | None, report: Path | None, project: Path | None, inputs: Iterable[str | Path | None]
    ) -> None:
        self._policy, self._report, self._project = policy, report, project
        self.wanted = [path for path in (policy, report, project) if path]
        if project and not is_project(project):
            raise FaceValError(f"A project's name must end in {SUFFIX}; it is '{project}'.")
        check_outputs(self.wanted, inputs)

    def write(self, project: Project, calibration: Calibration) -> None:
        if self._project:
            save_project(project, self._project)
        if self._report:
            export_report(calibration, self._report)
        if self._policy:
            export_policy(calibration, self._policy)

    def announce(self) -> None:
        for path in self.wanted:
            say(f"Wrote {path}")


def describe(calibration: Calibration) -> None:
    evaluation = calibration.evaluation
    matches = f"{calibration.false_matches:,} of {calibration.impostor_pairs:,} impostor pairs"
    non_matches = f"{calibration.false_non_matches:,} of {calibration.genuine_pairs:,} genuine pairs"
    non_matches += ", plus failed captures" if calibration.fta else ""
    say_rows(
        [
            ("Source", evaluation.provenance.name),
            *text.data_rows(evaluation),
            *text.overall_rows(evaluation),
            ("", ""),
            ("Scenario", f"{calibration.target.title}: {calibration.target}"),
            *[("", calibration.target.citation)] * bool(calibration.target.source),
            ("Threshold", f"accept when {text.own_unit(evaluation).title} >= {number(calibration.threshold)}"),
            ("Set by", text.origin(calibration)),
            ("Strangers", f"{text.strangers(calibration)} ({matches})"),
            ("Genuine users", f"{text.genuine_users(calibration)} ({non_matches})"),
            ("Rates", ", ".join(f"{name} {value}" for name, value in text.rate_rows(calibration))),
            ("Bounds", text.bounds(calibration)),
            ("Without a margin", text.without_margin(calibration)),
            ("", ""),
            (calibration.verdict.heading, calibration.sentence),
            *[("Note", text.SAMPLE_NOTE)] * evaluation.provenance.is_sample,
        ]
    )
    say_list("Edits:", [str(each.edit) for each in evaluation.provenance.edits])
    say_list(
        "Duplicates, left out:", [f"{each.photo}, of {each.original}" for each in evaluation.provenance.duplicates]
    )
    say_skipped(evaluation.skipped)
    if evaluation.names is not None:
        say("\nWrong labels move the threshold. To look for them, run: faceval health SOURCE")
