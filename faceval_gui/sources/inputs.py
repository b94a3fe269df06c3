"""A file or folder, with the choices that settle how it is read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal

from faceval_gui.core.errors import FaceValError

Metric = Literal["cosine", "l2"]

SCORE_CHOICES = ("sheet", "score_column", "label_column", "genuine_label", "id_columns", "distances", "impostors")


@dataclass(frozen=True)
class Input:
    """Whatever is left out is settled from the data. A column goes by its title, or by its number from 1."""

    path: str | Path
    score_column: str | Sequence[str] = ()  # several are several systems
    label_column: str | None = None
    genuine_label: str | None = None  # the label that means "the same person"
    id_columns: Sequence[str] = ()  # the two people of a pair
    distances: bool | None = None
    impostors: str | Path | None = None  # a list of impostor scores, beside the genuine ones in `path`
    sheet: str | None = None
    labels: str | Path | None = None  # who is in each row of an `.npy`
    metric: Metric | None = None
    probes: str | Path | None = None  # photos to compare with the gallery in `path`
    person_level: int | None = None  # how deep the people's folders lie: 1 is directly inside

    def __post_init__(self) -> None:
        if isinstance(self.score_column, str):
            object.__setattr__(self, "score_column", (self.score_column,))
        if self.metric not in (None, "cosine", "l2"):
            raise FaceValError(f"The metric must be cosine or l2; it is '{self.metric}'.")
        if self.id_columns and (isinstance(self.id_columns, str) or len(set(self.id_columns)) != 2):
            raise FaceValError("Name two different identity columns, as in: --id-columns probe,reference")
        if self.person_level is not None and self.person_level < 1:
            raise FaceValError("The person level counts folders from 1.")

    @property
    def given(self) -> list[str]:
        return [field.name for field in fields(self)[1:] if getattr(self, field.name) not in (None, (), [])]

    def anchored(self) -> "Input":
        """With whole paths, as text."""
        paths = {name: getattr(self, name) for name in ("path", "impostors", "labels", "probes")}
        whole: dict[str, Any] = {name: str(Path(each).expanduser().absolute()) for name, each in paths.items() if each}
        return replace(self, **whole)

    def allow(self, kind: str, *choices: str) -> None:
        """A choice that would be ignored is refused."""
        if stray := [name for name in self.given if name not in choices]:
            option = "distances or --similarities" if stray[0] == "distances" else stray[0].replace("_", "-")
            raise FaceValError(f"--{option} does not apply to {self.path}, which is {kind}.")
