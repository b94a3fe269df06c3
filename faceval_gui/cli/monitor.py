"""`faceval monitor`."""

from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.terminal import NOT_MET, progress_bar, say, say_json, say_section
from faceval_gui.outputs.sections import drift
from faceval_gui.sources.policy import load_policy
from faceval_gui.workflows import monitor as workflow


def monitor(
    policy: options.PolicyFile,
    source: Annotated[str, typer.Argument(help="New photos, an .npz of embeddings, or a table with a score column.")],
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Compare new data with the data that a policy was calibrated on. Exit with 3 if it has drifted."""
    applied = load_policy(policy)
    with progress_bar():
        found = workflow.monitor(applied, source, model=model, device=device, cache=not no_cache)
    section = drift.section(found, applied.unit)
    if as_json:
        say_json(section.values)
    else:
        say_section(section)
        if found.drift:
            say("Mend the cause, or recalibrate on new, labelled data: faceval evaluate SOURCE --export NEW.json")
    raise typer.Exit(NOT_MET if found.drift else 0)
