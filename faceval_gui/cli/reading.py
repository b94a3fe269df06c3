"""The options that say how a source is read."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from faceval_gui.core.errors import FaceValError
from faceval_gui.sources.inputs import Input

Choices = dict[str, Any]

OPTIONS: dict[str, Any] = {
    "score_column": Annotated[
        list[str] | None, Option(metavar="COLUMN", help="By title or number. Repeat it for several systems.")
    ],
    "label_column": Annotated[str | None, Option(metavar="COLUMN", help="The truth of a pair, or a row's person.")],
    "genuine_label": Annotated[str | None, Option(metavar="VALUE", help="The label that means the same person.")],
    "id_columns": Annotated[str | None, Option(metavar="A,B", help="The columns with a pair's two people.")],
    "distances": Annotated[
        bool | None, Option("--distances/--similarities", help="Which way the scores run. Default: by the data.")
    ],
    "impostors": Annotated[Path | None, Option(metavar="FILE", help="Impostor scores, if SOURCE has the genuine.")],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="Of a workbook with several.")],
    "labels": Annotated[Path | None, Option(metavar="FILE", help="Who is in each row of an .npy.")],
    "metric": Annotated[str | None, Option(metavar="NAME", help="For embeddings: cosine (the default) or l2.")],
    "probes": Annotated[Path | None, Option(metavar="FOLDER", help="Photos to compare with the gallery in SOURCE.")],
    "person_level": Annotated[int | None, Option(metavar="N", help="How deep the people's folders lie, from 1.")],
}


def with_choices(*only: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """The command gains these options, or all of them, and is given those that were used as `choices`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def run(**given: Any) -> None:
            choices = {name: value for name in only or OPTIONS if (value := given.pop(name)) not in (None, [])}
            command(**given, choices=choices)

        kind = inspect.Parameter.KEYWORD_ONLY
        own = [each for each in inspect.signature(command).parameters.values() if each.name != "choices"]
        added = [inspect.Parameter(name, kind, default=None, annotation=OPTIONS[name]) for name in only or OPTIONS]
        run.__dict__["__signature__"] = inspect.Signature(own + added)
        run.__annotations__ = {each.name: each.annotation for each in own + added}
        return run

    return decorate


def as_input(source: str | Path | None, choices: Choices) -> Input:
    if source is None:
        raise FaceValError(f"--{next(iter(choices)).replace('_', '-')} needs a source to apply to.")
    tidied: dict[str, Callable[[str], Any]] = {"id_columns": lambda text: text.split(","), "metric": str.lower}
    return Input(source, **{name: tidied[name](value) if name in tidied else value for name, value in choices.items()})
