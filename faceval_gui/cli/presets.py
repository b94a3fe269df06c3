"""`faceval presets`."""

from faceval_gui.cli.terminal import say, say_rows
from faceval_gui.core.presets import load_preset, preset_files, user_folder


def presets() -> None:
    """List the scenarios, and say where your own go."""
    say_rows([(name, str(load_preset(name))) for name in preset_files()])
    say(f"\nYour own .toml files go in {user_folder()}")
