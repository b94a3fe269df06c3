"""The units that a cosine threshold is quoted in. Inside, it is always a similarity that accepts at or above itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

COSINE = "cosine_similarity"


@dataclass(frozen=True)
class Unit:
    """`of` turns a similarity, or an array of them, into this unit, and `score` turns it back."""

    name: str
    title: str
    of: Callable[[Any], Any] = lambda score: score
    score: Callable[[Any], Any] = lambda value: value
    is_distance: bool = False

    def threshold(self, typed: float) -> float:
        """The similarity that a typed value means, without the last-digit error that 1 - 0.7 has."""
        return round(float(self.score(typed)), 14) if self.is_derived else float(self.score(typed))

    @property
    def is_derived(self) -> bool:
        return self.is_distance and self.name in UNITS

    @property
    def operator(self) -> str:
        return "\u2264" if self.is_distance else "\u2265"

    @property
    def plain_operator(self) -> str:
        return "<=" if self.is_distance else ">="


def _root(value: Any) -> Any:
    """With its sign, so that a threshold above every possible similarity is below every possible distance."""
    return np.sign(value) * np.sqrt(np.abs(value))


SCORE = Unit("score", "score")
DISTANCE = Unit("distance", "distance", lambda s: 0.0 - s, lambda d: 0.0 - d, True)  # another system's own
UNITS = {
    unit.name: unit
    for unit in (
        Unit(COSINE, "cosine similarity"),
        Unit("cosine_distance", "cosine distance", lambda s: 1 - s, lambda d: 1 - d, True),
        Unit("l2", "L2 distance", lambda s: _root(2 - 2 * s), lambda d: 1 - d * abs(d) / 2, True),
        Unit("squared_l2", "squared L2", lambda s: 2 - 2 * s, lambda d: 1 - d / 2, True),
    )
}


def unit_for(metric: str, wanted: str = COSINE) -> Unit:
    """Another system's scores have no other unit."""
    return UNITS[wanted] if metric == COSINE else DISTANCE if metric == DISTANCE.name else SCORE
