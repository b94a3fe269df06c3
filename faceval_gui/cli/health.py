"""`faceval health`."""

from itertools import groupby
from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.reading import Choices, as_input, with_choices
from faceval_gui.cli.terminal import progress_bar, say, say_json, say_list
from faceval_gui.workflows import health as workflow


@with_choices("label_column", "sheet", "labels", "metric", "probes", "person_level")
def health(
    source: Annotated[str, typer.Argument(help="A folder of photos, an .npz of embeddings, or a project.")],
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
    *,
    choices: Choices,
) -> None:
    """Find duplicates, wrong labels, a dominant person and skipped photos."""
    with progress_bar():
        found = workflow.health(as_input(source, choices), model=model, device=device, cache=not no_cache)
    if as_json:
        say_json({"findings": [finding.values for finding in found]})
        return
    say(workflow.outline(found))
    for kind, some in groupby(found, lambda finding: finding.kind):
        lines, (heading, why) = [finding.description for finding in some], workflow.KINDS[kind]
        say_list(f"{heading} ({len(lines):,})\n{why}", lines)
    if any(finding.kind in workflow.TO_REVIEW for finding in found):
        say("\nTo see the faces and mend these, open the same source in the window, and go to Health.")
