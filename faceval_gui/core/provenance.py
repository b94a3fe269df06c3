"""Where a set of scores came from, and what was left out on the way."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from faceval_gui.core.edits import Applied
from faceval_gui.core.pipeline import Pipeline

REFUSED = "refused by the gate"


@dataclass(frozen=True)
class Skipped:
    """A file that gave no embedding. It is a `failure` to acquire unless it was nobody's photo to begin with."""

    path: str
    reason: str
    failure: bool = True
    owner: str = ""  # where the path's top folder does not name the person
    count: int = 1  # the lines that it stands for, in a table with very many

    @property
    def person(self) -> str:
        return self.owner or self.path.partition("/")[0]

    @property
    def values(self) -> dict[str, Any]:
        return {"path": self.path, "reason": self.reason, "failure": self.failure}


@dataclass(frozen=True)
class Duplicate:
    photo: str
    original: str


@dataclass(frozen=True)
class Timing:
    photos: int
    seconds: float
    device: str


@dataclass(frozen=True)
class Speed:
    """One model on this machine. `seconds` are by stage, for one photo at a time."""

    model: str
    device: str
    seconds: dict[str, float]
    photos_per_second: float  # in batches
    photos: int
    parameters: int
    flops: int

    @property
    def frames_per_second(self) -> float:
        return 1 / sum(self.seconds.values())


@dataclass(frozen=True)
class Provenance:
    name: str = "data"
    metric: str = "score"
    pipeline: Pipeline | None = None
    photos: int | None = None  # those that count
    skipped: tuple[Skipped, ...] = ()
    several_faces: tuple[str, ...] = ()
    is_sample: bool = False
    duplicates: tuple[Duplicate, ...] = ()  # left out
    edits: tuple[Applied, ...] = ()
    timing: Timing | None = None  # of embedding, unless the cache did much of it
    reading: str = ""  # how the source was understood, where there was a choice
    raw_l2: bool = False  # the distances are between embeddings, and FaceVal worked them out

    @property
    def skipped_by_reason(self) -> dict[str, int]:
        counts = Counter[str]()
        for file in self.skipped:
            counts[REFUSED if file.reason.startswith(REFUSED) else file.reason] += file.count
        return dict(counts.most_common())
