"""`faceval presets`."""

from dataclasses import replace
from typing import Annotated

from typer import Option

from faceval_gui.cli import options
from faceval_gui.cli.terminal import say, say_rows
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.presets import choose_target, load_preset, preset_files, save_preset, user_folder


def presets(
    save: Annotated[str | None, Option(metavar="NAME", help="Keep these targets as a preset of your own.")] = None,
    fmr: options.Fmr = None,
    fnmr: options.Fnmr = None,
    every_group: options.EveryGroup = False,
) -> None:
    """List the scenarios, or save your own."""
    if (save is None) != (fmr is None and fnmr is None):
        raise FaceValError("To save a preset, give --save NAME with --fmr, --fnmr or both.")
    if save is not None:
        saved = save_preset(save, replace(choose_target(None, fmr, fnmr), every_group=every_group))
        say(f"Saved '{saved.name}' in {user_folder()}: {saved}")
        return
    say_rows([(name, _described(name)) for name in preset_files()])
    say(f"\nYour own .toml files go in {user_folder()}")


def _described(name: str) -> str:
    try:
        target = load_preset(name)
    except FaceValError as error:
        return str(error)
    return f"{target}. {target.citation}".strip()
