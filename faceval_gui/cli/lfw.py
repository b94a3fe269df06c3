"""`faceval lfw`."""

from pathlib import Path
from typing import Annotated

import typer

from faceval_gui.cli.terminal import progress_bar, say
from faceval_gui.sources.lfw import ABOUT, download_lfw


def lfw(folder: Annotated[Path, typer.Argument(help="Where to make the folder 'lfw'.")]) -> None:
    """Download Labeled Faces in the Wild, to try FaceVal on real photos."""
    say(ABOUT)
    with progress_bar():
        photos = download_lfw(folder)
    say(f'Wrote {photos}. Next: faceval evaluate "{photos}"')
