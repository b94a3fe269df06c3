"""Printing a calibration, and writing its files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import typer

from faceval_gui.cli.terminal import NOT_MET, say, say_list, say_rows, say_skipped
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import check_outputs
from faceval_gui.core.words import number
from faceval_gui.outputs import text
from faceval_gui.outputs.policy import Unacknowledged, check_acknowledged, export_policy
from faceval_gui.outputs.systems import Setting, system_setting
from faceval_gui.outputs.tables import export_curve, export_errors
from faceval_gui.sources.project import Project
from faceval_gui.sources.projectfile import SUFFIX, is_project, save_project
from faceval_gui.stats.calibration import Calibration
from faceval_gui.workflows.report import export_report


@dataclass
class Outputs:
    """The files that a run was asked for."""

    export: list[Path] | None = None
    report: Path | None = None
    save: Path | None = None
    acknowledge: bool = False
    curve: Path | None = None
    errors: Path | None = None
    system: str | None = None
    faces: bool = False
    _withheld: Unacknowledged | None = None

    @property
    def wanted(self) -> list[Path]:
        return [path for path in (*(self.export or ()), self.report, self.save, self.curve, self.errors) if path]

    def check(self, inputs: Iterable[str | Path | None]) -> None:
        """So that a wrong name fails before a long run, rather than after it."""
        if self.save and not is_project(self.save):
            raise FaceValError(f"A project's name must end in {SUFFIX}; it is '{self.save}'.")
        check_outputs(self.wanted, inputs)
        if wrong := [path for path in self.export or () if path.suffix.lower() in (".pdf", ".csv")]:
            raise FaceValError(f"--export writes a policy, and not {wrong[0]}. Use --report, --curve or --errors.")

    def write(self, project: Project, calibration: Calibration) -> Setting | None:
        """A threshold that needs acknowledging is withheld. The evidence for that is still written."""
        setting = system_setting(calibration, self.system) if self.system else None
        if self.save:
            save_project(project, self.save)
        if self.report:
            export_report(calibration, self.report, project=project, faces=self.faces)
        for path, write in ((self.curve, export_curve), (self.errors, export_errors)):
            if path:
                write(calibration, path)
        try:
            check_acknowledged(calibration, self.acknowledge or not (self.export or setting))
        except Unacknowledged as error:
            self._withheld, self.export, setting = error, None, None
        for path in sorted(self.export or (), key=lambda path: path.suffix != ".py"):  # it alone may be refused
            export_policy(calibration, path, acknowledge=self.acknowledge, system=self.system)
        return setting

    def finish(self, quietly: bool) -> None:
        for path in () if quietly else self.wanted:
            say(f"Wrote {path}")
        if self._withheld:
            say(str(self._withheld), err=True)
            raise typer.Exit(NOT_MET)


def describe(calibration: Calibration) -> None:
    evaluation, unit = calibration.evaluation, calibration.evaluation.unit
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
            ("Threshold", f"accept when {unit.title} {unit.plain_operator} {number(unit.of(calibration.cut))}"),
            ("Set by", text.origin(calibration)),
            ("Strangers", f"{text.strangers(calibration)} ({matches})"),
            ("Genuine users", f"{text.genuine_users(calibration)} ({non_matches})"),
            ("Rates", ", ".join(f"{name} {value}" for name, value in text.rate_rows(calibration))),
            *text.custom_rows(calibration),
            ("Bounds", text.bounds(calibration)),
            ("Without a margin", text.without_margin(calibration, unit)),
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
