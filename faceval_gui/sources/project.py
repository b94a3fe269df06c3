"""A project: the data of one or more systems, and every choice that the user made about it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from faceval_gui.core.edits import Edit
from faceval_gui.core.errors import FaceValError
from faceval_gui.core.pipeline import Pipeline
from faceval_gui.core.target import Target
from faceval_gui.core.units import COSINE, UNITS
from faceval_gui.sources.embeddings import Embeddings
from faceval_gui.sources.groups import GroupTable
from faceval_gui.sources.inputs import Input
from faceval_gui.sources.pairs import PairList
from faceval_gui.sources.scores import Scores
from faceval_gui.stats.evaluation import Evaluation
from faceval_gui.stats.rejection.gate import Gate
from faceval_gui.stats.risk import Usage
from faceval_gui.stats.rules import Rule

Data = Embeddings | Scores | Evaluation


def same_faces(first: Data, second: Data) -> bool:
    if not (isinstance(first, Embeddings) and isinstance(second, Embeddings)) or first.skipped != second.skipped:
        return False
    return np.array_equal(first.names, second.names) and np.allclose(first.vectors, second.vectors, atol=1e-5)


@dataclass(frozen=True)
class Marker:
    """A named threshold. It is fixed, or else follows the data by a `rule` or by another scenario's `target`."""

    name: str
    threshold: float | None = None
    rule: Rule | None = None
    target: Target | None = None


@dataclass(frozen=True)
class ReportOptions:
    title: str = ""
    notes: str = ""
    paper: str = "a4"

    def __post_init__(self) -> None:
        if self.paper not in ("a4", "letter"):
            raise FaceValError(f"The paper must be a4 or letter; it is '{self.paper}'.")
        if len(self.title) > 200 or len(self.notes) > 20_000:
            raise FaceValError("A report's title may have 200 letters, and its notes 20,000.")


@dataclass(frozen=True)
class System:
    """Thresholds and the test set belong to a system, since each has its own scale."""

    data: Data
    photos: Path | None = None  # the folder that its paths start from, if that is known
    threshold: float | None = None  # the user's own, or None to follow the rule
    markers: tuple[Marker, ...] = ()
    gate: Gate | None = None
    test: Data | None = None  # other people, whom the threshold must also hold for
    given: Input | None = None  # the manifest or the choices that its photos were read by, if any

    @property
    def origin(self) -> Input | None:
        """What to read for the same photos again."""
        return self.given or (Input(self.photos) if self.photos else None)

    @property
    def name(self) -> str:
        return self.data.provenance.name if isinstance(self.data, Evaluation) else self.data.name

    @property
    def pipeline(self) -> Pipeline | None:
        return self.data.pipeline if isinstance(self.data, Embeddings) else None

    @property
    def title(self) -> str:
        return f"{self.name} ({self.pipeline.weights_name})" if self.pipeline else self.name


@dataclass(frozen=True)
class Project:
    """Edits, the pair list and the groups apply to every system."""

    systems: tuple[System, ...]
    active: int = 0
    edits: tuple[Edit, ...] = ()
    keep_duplicates: bool = False
    pairs: PairList | None = None
    groups: GroupTable | None = None
    target: Target | None = None  # None for the default preset
    rule: Rule | None = None  # None for the target's own
    unit: str = COSINE
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    folds: int = 5
    report: ReportOptions = ReportOptions()

    def __post_init__(self) -> None:
        if not 0 <= self.active < len(self.systems):
            raise FaceValError(f"A project with {len(self.systems)} systems cannot show number {self.active + 1}.")
        if self.unit not in UNITS:
            raise FaceValError(f"There is no unit '{self.unit}'. Choose from: {', '.join(UNITS)}.")

    @property
    def system(self) -> System:
        return self.systems[self.active]

    def with_system(self, **changes: Any) -> "Project":
        """With changes to the active system."""
        changed = replace(self.system, **changes)
        return replace(self, systems=(*self.systems[: self.active], changed, *self.systems[self.active + 1 :]))
