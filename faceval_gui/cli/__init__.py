"""The `faceval` command."""

import gc
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from faceval_gui.cli.compare import compare
from faceval_gui.cli.detection import detection
from faceval_gui.cli.doctor import doctor
from faceval_gui.cli.embed import embed
from faceval_gui.cli.evaluate import evaluate
from faceval_gui.cli.health import health
from faceval_gui.cli.lfw import lfw
from faceval_gui.cli.live import live
from faceval_gui.cli.monitor import monitor
from faceval_gui.cli.presets import presets
from faceval_gui.cli.privacy import erase, stored
from faceval_gui.cli.rejection import rejection
from faceval_gui.cli.speed import speed
from faceval_gui.cli.terminal import BAD_INPUT, say
from faceval_gui.cli.verify import verify
from faceval_gui.cli.window import window
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.version import VERSION

COMMANDS = {
    command.__name__: command
    for command in (
        *(window, embed, evaluate, health, rejection, compare, verify, live, monitor),
        *(detection, speed, lfw, presets, stored, erase, doctor),
    )
}

# A traceback's local variables could hold names and embeddings.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for _command in COMMANDS.values():
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"FaceVal {VERSION}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _faceval(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Choose a face-verification threshold, and defend it.

    With no command, `faceval [PROJECT | SOURCE]` opens the window.
    """


def tune_collector() -> None:
    """Importing torch makes very many lasting objects. By default, Python keeps stopping every thread to scan them."""
    gc.set_threshold(50_000, 20)


def main(arguments: Sequence[str] | None = None) -> None:
    tune_collector()
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or words[0] not in (*COMMANDS, "-h", "--help", "--version"):
        words.insert(0, "window")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(words, prog_name="faceval")
    except FaceValError as error:
        say(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
