"""`faceval stored` and `faceval erase`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from faceval_gui.cli import options
from faceval_gui.cli.terminal import say, say_json, say_list, say_rows
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.words import counted, printable
from faceval_gui.workflows import storage
from faceval_gui.workflows.erase import UNTOUCHED, plan_erasure, whom
from faceval_gui.workflows.removal import amount


def stored(
    source: Annotated[Path | None, Argument(help="Also list the people in this project or .npz.")] = None,
    as_json: options.Json = False,
) -> None:
    """Show what FaceVal keeps on this machine."""
    kinds, people = storage.stored(), storage.people_stored(source) if source else None
    if as_json:
        say_json({"stored": list(map(_values, kinds))} | ({} if people is None else {"people": people}))
        return
    say_rows(_rows(kinds))
    if people is not None:
        lines = [f"{name}: {amount(own['embeddings'], own['scores'], 'embedding')}" for name, own in people.items()]
        say_list(f"{source} names {counted(len(people), 'person', 'people')}:", lines)
        if not people:
            say(f"\n{source} names nobody.")


def erase(
    source: Annotated[Path | None, Argument(help="A project, an .npz from FaceVal, or photos.")] = None,
    person: Annotated[str | None, Option(metavar="NAME", help="Erase them from SOURCE and the cache.")] = None,
    everything: Annotated[bool, Option("--everything", help="Erase all that `faceval stored` lists.")] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    as_json: options.Json = False,
) -> None:
    """Erase one person, or everything that FaceVal keeps."""
    if everything and source is None and person is None:
        if not yes:
            kinds = "\n".join(f"  {name}: {words}" for name, words in _rows(storage.stored()))
            _ask(f"This erases:\n{kinds}\n{storage.KEPT}")
        gone = storage.erase_everything()
        values: dict[str, Any] = {"erased": list(map(_values, gone))}
        words = f"Erased {counted(sum(len(kind.files) for kind in gone), 'file')}. {storage.KEPT}"
    elif source and person is not None and not everything:
        plan = plan_erasure(source, person)
        if not yes:
            who = whom(person, plan.names, len(plan.photos), plan.removal.scores if plan.removal else 0)
            where = f"{source}, the cache" if plan.removal else "the cache"
            _ask(
                f"This erases {who} from {where} and recovery copies.\n"
                "Close any window that has them open first, or it will save them again."
            )
        erased = plan.carry_out()
        values, words = asdict(erased), f"{erased}\n{UNTOUCHED}"
    else:
        raise FaceValError("Give either SOURCE --person NAME, or --everything.")
    if as_json:
        say_json(values)
    else:
        say(words)


def _ask(what: str) -> None:
    if not sys.stdin.isatty():
        raise FaceValError("Nothing was erased, since there is no terminal to ask on. Add --yes to go ahead.")
    typer.confirm(printable(f"{what}\nIt cannot be undone. Go ahead?"), abort=True, err=True)


def _rows(kinds: list[storage.Stored]) -> list[tuple[str, str]]:
    return [(kind.name, f"{kind.holds}. {kind.amount} in {kind.folder}" if kind.files else "Nothing") for kind in kinds]


def _values(kind: storage.Stored) -> dict[str, Any]:
    return asdict(kind) | {"folder": str(kind.folder), "files": list(map(str, kind.files))}
