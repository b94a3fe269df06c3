"""`faceval compare`."""

from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.terminal import progress_bar, say_json, say_section
from faceval_gui.outputs.sections import comparison
from faceval_gui.workflows import compare as workflow


def compare(
    source_a: Annotated[str, typer.Argument(help="A folder of photos, an .npz of embeddings or a label,score table.")],
    source_b: Annotated[str, typer.Argument(help="The same photos or pairs, from the other system.")],
    preset: options.Preset = None,
    fmr: options.Fmr = None,
    pairs: options.PairsFile = None,
    keep_duplicates: options.KeepDuplicates = False,
    model: options.Model = None,
    model_b: Annotated[str | None, typer.Option(metavar="NAME_OR_FILE", help="Another model for B's photos.")] = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
) -> None:
    """Say whether system A is better or worse than system B, on the same pairs."""
    with progress_bar():
        found = workflow.compare(
            source_a,
            source_b,
            preset=preset,
            fmr=fmr,
            pairs=pairs,
            keep_duplicates=keep_duplicates,
            model=model,
            model_b=model_b,
            device=device,
            cache=not no_cache,
        )
    section = comparison.section(found)
    if as_json:
        say_json(section.values)
    else:
        say_section(section)
