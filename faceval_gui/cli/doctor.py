"""`faceval doctor`."""

import pkgutil
from dataclasses import asdict

import typer

from faceval_gui.cli import options
from faceval_gui.cli.terminal import progress_bar, say, say_json
from faceval_gui.core.words import counted
from faceval_gui.workflows import doctor as workflow
from faceval_gui.workflows.doctor.desktop import TryQt
from faceval_gui.workflows.embed import ModelOptions

UNWELL = 1


def doctor(model: options.Model = None, device: options.Device = "auto", as_json: options.Json = False) -> None:
    """Embed a built-in face, try the exports, cameras and window, and give each fault's cure. Uses no network."""
    with progress_bar() as progress:
        checks = workflow.examine(ModelOptions(model, device), try_qt, progress)
    problems = sum(check.status == "problem" for check in checks.values())
    if as_json:
        listed = {name: asdict(check) for name, check in checks.items()}
        say_json({"ok": not problems, "installation": workflow.installation(), "checks": listed})
    else:
        say(f"{workflow.installation()}\n")
        for name, check in checks.items():  # not wrapped, so that a path or a command can be copied
            say(f"{name.title():11}{check.status:9}{check.found}")
            if check.cure:
                say(f"{'':11}{'cure':9}{check.cure}")
        say(f"\n{counted(problems, 'problem') if problems else 'No problems'} found.")
    raise typer.Exit(UNWELL if problems else 0)


def try_qt(platform: str | None) -> tuple[str, str, bool]:
    """Runs in another process: the command's own never imports `gui`."""
    probe: TryQt = pkgutil.resolve_name("faceval_gui.gui.probe:try_qt")
    return probe(platform)
