"""Where a set of scores came from, and what was left out on the way."""

from collections import Counter
from dataclasses import dataclass

from faceval_gui.core.edits import Applied
from faceval_gui.core.pipeline import Pipeline

REFUSED = "refused by the gate"


@dataclass(frozen=True)
class Skipped:
    """A file that gave no embedding. It is a `failure` to acquire unless it was nobody's photo to begin with."""

    path: str
    reason: str
    failure: bool = True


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

    @property
    def skipped_by_reason(self) -> dict[str, int]:
        reasons = (REFUSED if file.reason.startswith(REFUSED) else file.reason for file in self.skipped)
        return dict(Counter(reasons).most_common())
