"""`faceval speed`."""

from pathlib import Path
from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.terminal import progress_bar, say_json, say_section
from faceval_gui.outputs.sections.speed import section
from faceval_gui.workflows import speed as workflow


def speed(
    photos: Annotated[Path, typer.Argument(help="A folder with some photos of faces.")],
    model: Annotated[list[str] | None, typer.Option(metavar="NAME_OR_FILE", help="A model to add. Repeatable.")] = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Time each stage of each model on this machine, and give its size."""
    with progress_bar():
        found = section(workflow.speed(photos, models=model or (), device=device))
    if as_json:
        say_json(found.values)
    else:
        say_section(found)
