"""`faceval verify`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.terminal import REJECTED, progress_bar, say, say_json
from faceval_gui.core.words import number
from faceval_gui.outputs import text
from faceval_gui.workflows.verify import Verifier


def verify(
    policy: options.PolicyFile,
    first: Annotated[Path, typer.Argument(help="A photo.")],
    second: Annotated[Path, typer.Argument(help="Another photo.")],
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Say whether two photos show one person. Exit with 0 to accept, and 1 to reject or refuse. Nothing is cached."""
    with progress_bar():
        found = (verifier := Verifier(policy, model=model, device=device)).verify(first, second)
    for caveat in text.caveats(verifier.policy):
        say(f"Note: {caveat}", err=True)
    if as_json:
        say_json(asdict(found))
    elif found.score is None:
        say(f"Refused. {found.reason}.")
    else:
        side = "at or above" if found else "below"
        say(f"{found.decision.title()}: {found.score:.7g} is {side} {number(found.threshold)}.")
    raise typer.Exit(0 if found else REJECTED)
