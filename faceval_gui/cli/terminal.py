"""Printing, progress bars and exit codes."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from faceval_gui.core.progress import Progress, Update
from faceval_gui.core.provenance import Skipped
from faceval_gui.core.words import printable
from faceval_gui.outputs.sections import Section

REJECTED = 1
BAD_INPUT = 2
NOT_MET = 3
LINES_SHOWN = 20


def say(text: str = "", err: bool = False) -> None:
    typer.echo(printable(text), err=err)


def say_json(values: dict[str, Any]) -> None:
    typer.echo(json.dumps(values, indent=2, allow_nan=False))


def say_rows(rows: Sequence[tuple[str, str]]) -> None:
    indent = max((len(key) for key, _ in rows), default=0) + 2
    width = max(_width(), indent + 40)
    for key, value in rows:
        say(textwrap.fill(value, width, initial_indent=key.ljust(indent), subsequent_indent=" " * indent) or key)


def say_section(section: Section) -> None:
    say(f"{section.title}\n{'-' * len(section.title)}")
    widths = [max(map(len, cells)) for cells in zip(*section.table, strict=True)]
    for first, *rest in section.table:
        say("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())
    for words in (section.note, section.lead):
        say(f"\n{textwrap.fill(words, _width())}")


def _width() -> int:
    return max(shutil.get_terminal_size().columns, 60) if sys.stdout.isatty() else sys.maxsize


def say_skipped(skipped: Sequence[Skipped]) -> None:
    say_list("Skipped:", [f"{file.path}: {file.reason}" for file in skipped])


def say_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n".join(["", *(textwrap.fill(line, _width()) for line in heading.splitlines())]))
    for line in lines[:LINES_SHOWN]:
        say(f"  {line}")
    if len(lines) > LINES_SHOWN:
        say(f"  and {len(lines) - LINES_SHOWN:,} more; --json lists them all")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Drawn on stderr, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield Progress()
        return
    from rich import progress as bars
    from rich.console import Console

    step, detail = (bars.TextColumn(field, markup=False) for field in ("{task.description}", "{task.fields[detail]}"))
    with bars.Progress(step, bars.BarColumn(20), detail, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None, detail="")

        def show(update: Update) -> None:
            bar.update(
                task,
                description=printable(update.step),
                completed=update.done,
                total=update.total or 1,
                detail=update.detail,
            )

        with (progress := Progress(show)).active():
            yield progress
