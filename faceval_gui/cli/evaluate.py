"""`faceval evaluate`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from faceval_gui.cli import options
from faceval_gui.cli.reading import Choices, as_input, with_choices
from faceval_gui.cli.results import Outputs, describe
from faceval_gui.cli.terminal import NOT_MET, progress_bar, say, say_json, say_section
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target
from faceval_gui.core.target import parse_rate
from faceval_gui.core.units import COSINE, UNITS
from faceval_gui.outputs.sections import Section, identification, likelihood, risk, validation
from faceval_gui.outputs.sections import groups as groups_view
from faceval_gui.outputs.sections import measures as measures_view
from faceval_gui.outputs.summary import summary
from faceval_gui.outputs.systems import SYSTEMS
from faceval_gui.sources.project import Project, ReportOptions
from faceval_gui.sources.projectfile import is_project
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.risk import Usage
from faceval_gui.stats.rules import RULES, Rule
from faceval_gui.stats.verdict import Verdict
from faceval_gui.workflows import evaluate as workflow
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.load import load, sole
from faceval_gui.workflows.rejection import fit_gate

OWN_FILES = ("impostors", "labels", "probes", "sheet")


@with_choices()
def evaluate(
    source: Annotated[str, typer.Argument(help=options.SOURCE_HELP)],
    preset: options.Preset = None,
    fmr: options.Fmr = None,
    fnmr: options.Fnmr = None,
    threshold: Annotated[float | None, Option(metavar="T", help="Judge this threshold against the target.")] = None,
    unit: Annotated[str | None, Option(metavar="NAME", help=f"Of a cosine --threshold: {', '.join(UNITS)}.")] = None,
    rule: Annotated[str | None, Option(metavar="NAME", help=f"Choose by: {', '.join(RULES)}. Default: fmr.")] = None,
    beta: Annotated[float | None, Option(metavar="B", help="For the rule f-beta. Default: 1.")] = None,
    false_accept_cost: Annotated[float | None, Option(metavar="COST", help="For the rule cost. Default: 1.")] = None,
    false_reject_cost: Annotated[float | None, Option(metavar="COST", help="For the rule cost. Default: 1.")] = None,
    impostor_prior: Annotated[
        str | None, Option(metavar="RATE", help="For the rule cost: strangers' share of attempts. Default: 0.5.")
    ] = None,
    pairs: options.PairsFile = None,
    groups: Annotated[Path | None, Option(metavar="FILE", help="Show each group in a table like: identity,sex")] = None,
    group_by: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of groups, if there are several.")
    ] = None,
    every_group: options.EveryGroup = False,
    measures: Annotated[
        bool, Option("--measures", help="Add intervals, further measures and an extrapolation.")
    ] = False,
    ratios: Annotated[bool, Option("--likelihood-ratios", help="Add maps from scores to ratios, with Cllr.")] = False,
    folds: Annotated[int | None, Option(metavar="K", help="Cross-validate, split by person.")] = None,
    test: Annotated[str | None, Option(metavar="SOURCE", help="Also judge the threshold on other people.")] = None,
    one_to_many: Annotated[bool, Option("--one-to-many", help="Add CMC, and FPIR and FNIR by gallery size.")] = False,
    attempts_per_day: Annotated[float | None, Option(metavar="N", help="Add the yearly risk. Default: 100.")] = None,
    strangers_per_day: Annotated[float | None, Option(metavar="N", help="For the yearly risk. Default: 1.")] = None,
    gallery: Annotated[int | None, Option(metavar="N", help="For the yearly risk: faces searched. Default: 1.")] = None,
    tries: Annotated[int | None, Option(metavar="N", help="For the yearly risk: tries allowed. Default: 1.")] = None,
    keep_duplicates: options.KeepDuplicates = False,
    gate: Annotated[
        bool, Option("--gate", help="Fit the default gate, and refuse non-faces and uncertain photos.")
    ] = False,
    save: options.Save = None,
    export: options.Export = None,
    acknowledge: options.Acknowledge = False,
    system: Annotated[str | None, Option(metavar="NAME", help=f"Give the setting of: {', '.join(SYSTEMS)}.")] = None,
    curve: Annotated[Path | None, Option(metavar="FILE", help="Write the rates at each threshold, as CSV.")] = None,
    errors: Annotated[Path | None, Option(metavar="FILE", help="Write every error, with names, as CSV.")] = None,
    report: options.Report = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The report's title.")] = None,
    notes: Annotated[str | None, Option(metavar="TEXT", help="Your notes, for the report.")] = None,
    paper: Annotated[str | None, Option(metavar="SIZE", help="a4 or letter. Default: a4.")] = None,
    report_faces: Annotated[bool, Option("--report-faces", help="Show faces and names in the report.")] = False,
    check: Annotated[bool, Option("--check", help=f"Exit with {NOT_MET} unless the target is met.")] = False,
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
    *,
    choices: Choices,
) -> None:
    """Measure the error rates, and choose or judge a threshold."""
    target = choose_target(preset, fmr, fnmr) if _given(preset=preset, fmr=fmr, fnmr=fnmr) else None
    prior = None if impostor_prior is None else parse_rate(impostor_prior, "The impostor prior")
    costs = {"false_accept_cost": false_accept_cost, "false_reject_cost": false_reject_cost, "impostor_prior": prior}
    chosen_rule = _rule(rule, _given(beta=beta, **costs))
    daily = _given(attempts_per_day=attempts_per_day, strangers_per_day=strangers_per_day, gallery=gallery, tries=tries)
    usage = Usage(**daily) if daily else None
    if not groups and (group_by or (every_group and not is_project(source))):
        raise FaceValError("--every-group and --group-by need a table of groups: add --groups FILE.")
    if threshold is not None and chosen_rule:
        raise FaceValError("Give a rule or a threshold of your own, not both.")
    if unit and unit.replace("-", "_") not in UNITS:
        raise FaceValError(f"There is no unit '{unit}'. Choose from: {', '.join(UNITS)}.")
    worded = _given(title=title, notes=notes, paper=paper and paper.lower())
    ReportOptions(**worded)
    outputs = Outputs(export, report, save, acknowledge, curve, errors, system, report_faces)
    outputs.check([source, pairs, groups, test, model, preset, choices.get("impostors"), choices.get("labels")])

    with progress_bar():
        reading = ModelOptions(model, device, not no_cache)
        project = workflow.project_of(
            as_input(source, choices), reading, pairs, groups, group_by, keep_duplicates=keep_duplicates
        )
        if target or chosen_rule or threshold is not None:  # as in the window, these replace a project's own threshold
            project = project.with_system(threshold=None if threshold is None else _score(project, threshold, unit))
        target = choose_target(target or project.target, None, None)
        target = replace(target, every_group=True) if every_group else target
        project = replace(project, **_given(target=target, rule=chosen_rule, usage=usage, folds=folds))
        project = replace(project, report=replace(project.report, **worded))
        project = project.with_system(test=workflow.as_edited(_test_set(test, choices, reading))) if test else project
        project = project.with_system(gate=fit_gate(project)) if gate else project
        result, tested = workflow.calibration_of(project)
        flagged = {
            likelihood: ratios,
            groups_view: project.groups,
            identification: one_to_many,
        }
        own = result.evaluation.unit
        sections: list[Section] = [measures_view.section(result, own)] if measures else []
        sections += [module.section(result) for module, wanted in flagged.items() if wanted]
        if folds is not None:
            sections.append(validation.folds_section(result, folds, own))
        if tested:
            sections.append(validation.other_set_section(tested))
        if usage:
            sections.append(risk.section(result, usage))
        setting = outputs.write(project, result)

    if as_json:
        added = {key: value for section in sections for key, value in section.values.items()}
        say_json(summary(result) | added | _given(setting=setting and asdict(setting)))
    else:
        describe(result)
        for section in sections:
            say()
            say_section(section)
        if setting:
            say(f"\n{setting}")
    outputs.finish(as_json)
    if check and result.verdict != Verdict.MET:
        raise typer.Exit(NOT_MET)


def _test_set(source: str, choices: Choices, options: ModelOptions) -> Project:
    """It is read by the same columns and metric."""
    given = as_input(source, {name: value for name, value in choices.items() if name not in OWN_FILES})
    return sole(load(given, options), given)


def _score(project: Project, threshold: float, unit: str | None) -> float:
    """A threshold is typed in the source's own unit, unless that is cosine and another is named."""
    data = project.system.data
    if isinstance(data, Scores) or data.provenance.metric != COSINE:
        if unit:
            raise FaceValError("--unit is for cosine similarities. This threshold is in the source's own unit.")
        return threshold if isinstance(data, Scores) and not data.distances else -threshold
    return UNITS[(unit or COSINE).replace("-", "_")].threshold(threshold)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _rule(name: str | None, settings: dict[str, float]) -> Rule | None:
    """A setting that the rule would ignore is refused."""
    rule = Rule(name.lower(), **settings) if name else None
    if unused := sorted(set(settings) - set(rule.settings if rule else ())):
        raise FaceValError(
            f"--{unused[0].replace('_', '-')} needs --rule {'f-beta' if unused[0] == 'beta' else 'cost'}."
        )
    return rule
