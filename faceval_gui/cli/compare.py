"""`faceval compare`."""

from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.reading import Choices, as_input, with_choices
from faceval_gui.cli.terminal import progress_bar, say_json, say_section
from faceval_gui.core.errors import FaceValError
from faceval_gui.outputs.sections import comparison
from faceval_gui.workflows import compare as workflow


@with_choices("score_column", "label_column", "genuine_label", "id_columns", "sheet", "labels", "metric", "probes")
def compare(
    source_a: Annotated[str, typer.Argument(help="A folder of photos, embeddings, or a table of scores.")],
    source_b: Annotated[
        str | None, typer.Argument(help="The same photos or pairs, from the other system. Default: SOURCE_A.")
    ] = None,
    preset: options.Preset = None,
    fmr: options.Fmr = None,
    pairs: options.PairsFile = None,
    keep_duplicates: options.KeepDuplicates = False,
    model: options.Model = None,
    model_b: Annotated[str | None, typer.Option(metavar="NAME_OR_FILE", help="Another model for B's photos.")] = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
    *,
    choices: Choices,
) -> None:
    """Say whether system A is better or worse than system B, on the same pairs."""
    columns = choices.pop("score_column", [])
    if len(columns) > 2 or not (source_b or model_b or len(columns) == 2):
        raise FaceValError("Name two systems: two sources, --score-column twice, or --model-b.")
    with progress_bar():
        found = workflow.compare(
            as_input(source_a, choices | {"score_column": columns[:1]}),
            as_input(source_b or source_a, choices | {"score_column": columns[-1:]}),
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
