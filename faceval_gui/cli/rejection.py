"""`faceval rejection`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from typer import Option

from faceval_gui.cli import options
from faceval_gui.cli.results import Outputs, describe
from faceval_gui.cli.terminal import progress_bar, say, say_json, say_list, say_section
from faceval_gui.core.presets import choose_target
from faceval_gui.outputs.sections import rejection as sections
from faceval_gui.outputs.summary import summary
from faceval_gui.stats.rejection.gate import SCORERS
from faceval_gui.stats.rejection.judging import black_holes
from faceval_gui.workflows import evaluate
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.rejection import Request, study, ungated


def rejection(
    photos: Annotated[str, typer.Argument(help="A folder with one subfolder per person, its .npz, or a project.")],
    ood: Annotated[Path | None, Option(metavar="FOLDER", help="Non-faces to test on. Default: corruptions.")] = None,
    method: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Only these scorers, the first as the gate: {', '.join(SCORERS)}."),
    ] = None,
    ratings: Annotated[Path | None, Option(metavar="FILE", help="Learn from a table like: path,rating")] = None,
    scores: Annotated[
        Path | None, Option(metavar="FILE", help="Your own, like: path,uncertainty or path,quality")
    ] = None,
    limit: Annotated[float | None, Option(metavar="SCORE", help="Refuse above this, in place of the default.")] = None,
    seed: Annotated[int, Option(metavar="N", help="For the folds, the copies and the training.")] = 0,
    preset: options.Preset = None,
    fmr: options.Fmr = None,
    fnmr: options.Fnmr = None,
    save: options.Save = None,
    export: options.Export = None,
    acknowledge: options.Acknowledge = False,
    report: options.Report = None,
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Fit and rank scorers for non-faces and uncertain photos, and calibrate the threshold behind a gate."""
    target = None if (preset, fmr, fnmr) == (None, None, None) else choose_target(preset, fmr, fnmr)
    request, reading = (
        Request(method or (), ood, ratings, scores, True, seed),
        ModelOptions(model, device, not no_cache),
    )
    (outputs := Outputs(export, report, save, acknowledge)).check([photos, ratings, scores, model, preset])
    with progress_bar():
        request.non_faces()  # a wrong folder should fail before the photos are read
        project = evaluate.project_of(photos, reading)
        found = study(project, request, reading)
        gate = found.gate(next((name for name in method or () if not SCORERS[name].barred), None))
        gate = gate if limit is None else replace(gate, limit=limit)
        if outputs.wanted:
            gate.check_usable()
        project = replace(project, target=choose_target(target or project.target, None, None))
        project = project.with_system(threshold=None if target else project.system.threshold)
        before = ungated(project, found)
        project = project.with_system(gate=None if SCORERS[gate.method].barred else gate)
        result = evaluate.calibration_of(project)[0]
        ranking = replace(sections.ranking(found), lead=sections.effect(found, gate))
        holes, matched = black_holes(found.evaluation.comparisons, before.cut)
    outputs.write(project, result)

    names, refused = np.asarray(found.evaluation.names)[holes].tolist(), gate.refuses(found.scores(gate.method)[holes])
    listed = [
        {"path": name, "people_matched": count, "refused": out}
        for name, count, out in zip(names, matched.tolist(), refused.tolist(), strict=True)
    ]
    if as_json:
        without = {"threshold": before.cut, "far": before.far, "frr": before.frr}
        say_json(summary(result) | ranking.values | {"without_gate": without, "black_holes": listed})
    else:
        say_section(ranking)
        say()
        describe(result)
        say(f"\n{sections.cost(before, result)}")
        lines = [f"{each['path']}: {each['people_matched']} people{', refused' * each['refused']}" for each in listed]
        say_list("Black holes, which match unusually many people:", lines)
    outputs.finish(as_json)
