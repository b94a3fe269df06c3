"""`faceval evaluate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from faceval_gui.cli import options
from faceval_gui.cli.terminal import NOT_MET, progress_bar, say, say_json, say_rows, say_skipped
from faceval_gui.core.files import check_outputs
from faceval_gui.core.presets import DEFAULT_PRESET, choose_target
from faceval_gui.core.words import number
from faceval_gui.outputs import text
from faceval_gui.outputs.policy import export_policy
from faceval_gui.outputs.report import export_report
from faceval_gui.outputs.summary import summary
from faceval_gui.stats.evaluation import Calibration
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows import evaluate as workflow


def evaluate(
    source: Annotated[str, typer.Argument(help=options.SOURCE_HELP)],
    preset: Annotated[
        str | None, Option(metavar="NAME", help=f"A scenario or its .toml file. Default: {DEFAULT_PRESET}.")
    ] = None,
    fmr: Annotated[str | None, Option(metavar="RATE", help="Your own target for strangers accepted.")] = None,
    fnmr: Annotated[str | None, Option(metavar="RATE", help="Your own target for genuine tries rejected.")] = None,
    threshold: Annotated[float | None, Option(metavar="T", help="Judge this threshold against the target.")] = None,
    pairs: options.PairsFile = None,
    export: Annotated[Path | None, Option(metavar="FILE", help="Write the policy, as JSON.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write the report, as PDF.")] = None,
    check: Annotated[bool, Option("--check", help=f"Exit with {NOT_MET} unless the target is met.")] = False,
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Measure the error rates, and choose or judge a threshold."""
    target = choose_target(preset, fmr, fnmr)
    check_outputs([export, report], [source, pairs, model, preset])
    with progress_bar():
        evaluation = workflow.evaluate(source, pairs=pairs, model=model, device=device, cache=not no_cache)
        calibration = evaluation.calibrate(preset=target, threshold=threshold)
    if export:
        export_policy(calibration, export)
    if report:
        export_report(calibration, report)
    if as_json:
        say_json(summary(calibration))
    else:
        _describe(calibration)
        for path in filter(None, (export, report)):
            say(f"Wrote {path}")
    if check and calibration.verdict != Verdict.MET:
        raise typer.Exit(NOT_MET)


def _describe(calibration: Calibration) -> None:
    evaluation = calibration.evaluation
    matches = f"{calibration.false_matches:,} of {calibration.impostor_pairs:,} impostor pairs"
    non_matches = f"{calibration.false_non_matches:,} of {calibration.genuine_pairs:,} genuine pairs"
    say_rows(
        [
            ("Source", evaluation.provenance.name),
            *text.data_rows(evaluation),
            *text.overall_rows(evaluation),
            ("", ""),
            ("Scenario", f"{calibration.target.title}: {calibration.target}"),
            ("Threshold", f"accept when {text.metric_name(evaluation)} >= {number(calibration.threshold)}"),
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
    say_skipped(evaluation.skipped)
