"""`faceval [PROJECT | SOURCE]`."""

import os
import sys
from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.reading import Choices, as_input, with_choices
from faceval_gui.core.errors import FaceValError
from faceval_gui.workflows.embed import ModelOptions
from faceval_gui.workflows.load import SAMPLE, existing


@with_choices()
def window(
    source: Annotated[str | None, typer.Argument(help=options.SOURCE_HELP)] = None,
    pairs: options.PairsFile = None,
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    *,
    choices: Choices,
) -> None:
    """Open the window. This is the default command."""
    if source not in (None, SAMPLE):
        existing(str(source))
    if pairs and not source:
        raise FaceValError("--pairs needs the photos or embeddings that it lists: faceval SOURCE --pairs FILE.")
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        headless = f"faceval evaluate {source or SAMPLE}"
        raise FaceValError(f"There is no display to open the window on. Without one, run: {headless}")
    from faceval_gui.gui.app import run

    raise typer.Exit(
        run(as_input(source, choices) if choices else source, pairs, ModelOptions(model, device, not no_cache))
    )
