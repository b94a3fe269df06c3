"""`faceval embed`."""

from pathlib import Path
from typing import Annotated

import typer

from faceval_gui.cli import options
from faceval_gui.cli.reading import Choices, as_input, with_choices
from faceval_gui.cli.terminal import progress_bar, say, say_json, say_skipped
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.files import check_outputs
from faceval_gui.core.words import counted
from faceval_gui.workflows import load as workflow


@with_choices("label_column", "sheet", "probes", "person_level")
def embed(
    photos: Annotated[Path, typer.Argument(help="A folder with one subfolder per person, or a manifest.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .npz file to write.")],
    model: options.Model = None,
    device: options.Device = "auto",
    no_cache: options.NoCache = False,
    as_json: options.Json = False,
    *,
    choices: Choices,
) -> None:
    """Save the embedding of each photo's main face."""
    if output.suffix.lower() != ".npz":
        raise FaceValError(f"The output file's name must end in .npz; it is '{output}'.")
    check_outputs([output])
    with progress_bar() as progress:
        faces = workflow.embed(
            as_input(photos, choices), model=model, device=device, cache=not no_cache, progress=progress
        )
    faces.save(output)
    people, several = len(set(faces.identities)), faces.provenance.several_faces
    if as_json:
        skipped = [file.values for file in faces.skipped]
        say_json({"photos": len(faces), "people": people, "skipped": skipped, "several_faces": several})
        return
    say(f"Wrote {counted(len(faces), 'face')} of {counted(people, 'person', 'people')} to {output}.")
    if several:
        say(f"Several faces in {counted(len(several), 'photo')}; the main one was used.")
    say_skipped(faces.skipped)
