"""Corrections to a data set. They change what is counted, and never the user's files."""

from dataclasses import dataclass
from typing import Any, Literal

from faceval_gui.core.errors import FaceValError

PHOTOS_THAT_COUNT = 10

Action = Literal["exclude", "keep", "relabel", "exclude_person", "merge", "separate", "limit"]

ACTIONS: dict[Action, tuple[str, str, str]] = {  # what `subject` and `to` name, and the words
    "exclude": ("photo", "", "Excluded {}"),
    "keep": ("photo", "", "Checked {}, and kept it as it is"),
    "relabel": ("photo", "person", "Relabelled {} as {}"),
    "exclude_person": ("person", "", "Excluded every photo of {}"),
    "merge": ("person", "person", "Merged {} into {}"),
    "separate": ("person", "person", "Checked that {} and {} are different people"),
    "limit": ("", "", f"Used at most {PHOTOS_THAT_COUNT} photos of each person"),
}


@dataclass(frozen=True)
class Edit:
    """A photo goes by its path or, where there are none, by its person and row, as "Ann/row 0"."""

    action: Action
    subject: str = ""
    to: str = ""

    def __post_init__(self) -> None:
        if self.action not in ACTIONS:
            raise FaceValError(f"There is no edit '{self.action}'. Choose from: {', '.join(ACTIONS)}.")
        kinds = ACTIONS[self.action][:2]
        for name in ("subject", "to"):
            object.__setattr__(self, name, str(getattr(self, name)))
        if [bool(self.subject.strip()), bool(self.to.strip())] != [bool(kind) for kind in kinds]:
            wanted = " and ".join(f"a {kind}" for kind in kinds if kind) or "nothing else"
            raise FaceValError(f"The edit '{self.action}' takes {wanted}.")

    def __str__(self) -> str:
        return ACTIONS[self.action][2].format(self.subject, self.to)


def joined(first: tuple[Edit, ...], second: tuple[Edit, ...]) -> tuple[Edit, ...]:
    return *first, *(edit for edit in second if edit not in first)


@dataclass(frozen=True)
class Applied:
    """An edit that took effect. Exports name nobody, so they give the `numbers` of its subject and its `to`."""

    edit: Edit
    numbers: tuple[int, ...]
    photos: int  # how many it moved or left out

    @property
    def anonymous(self) -> str:
        *kinds, words = ACTIONS[self.edit.action]
        return words.format(*(f"{kind} {number}" for kind, number in zip(kinds, self.numbers, strict=False)))

    @property
    def values(self) -> dict[str, Any]:
        return {"action": self.edit.action, "description": self.anonymous, "photos": self.photos}
